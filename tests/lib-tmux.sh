# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For tests that drive a screen. Source it after lib.sh and lib-record.sh.

command -v tmux >/dev/null && test_set_prereq TMUX

# The test's own server. A socket's path is short, so it is relative.
own_tmux() {
	tmux -u -f /dev/null -S tmux.socket "$@"
}

# open_screen COMMAND: runs it at 80x24. When it ends, its status is in the file status, and the
# terminal's settings from before and after it are in stty.before and stty.after.
open_screen() {
	rm -f status tmux.socket
	test_when_finished close_screen
	LC_ALL=C.UTF-8 own_tmux new-session -d -x 80 -y 24 bash -c \
		"trap : INT; stty -g >stty.before; $1; s=\$?; stty -g >stty.after; echo \$s >status; sleep 60"
}

# The program goes first: LeakSanitizer can hang if its terminal goes while it checks.
close_screen() {
	if [ ! -s status ] && press C-c 2>/dev/null; then
		eventually test -s status
	fi
	own_tmux kill-server 2>/dev/null || :
}

press() {
	own_tmux send-keys "$@"
}

# look: saves the screen in the file screen.
look() {
	own_tmux capture-pane -p >screen
}

on_screen() {
	look && grep -qE -- "$1" screen
}

off_screen() {
	look && ! grep -qE -- "$1" screen
}

# shows REGEX, hides REGEX: soon, some line of the screen matches; or none does.
shows() {
	eventually on_screen "$1" || has screen "$1"
}

hides() {
	eventually off_screen "$1" || lacks screen "$1"
}

# left_cleanly: the command succeeded, and the terminal is as it was.
left_cleanly() {
	eventually test -s status && is "$(cat status)" 0 && test_cmp stty.before stty.after &&
		is "$(own_tmux display -p '#{alternate_on}')" 0
}
