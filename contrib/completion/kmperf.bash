# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion of kmperf for bash. The words come from the program: see util/cli/words.h.

# _kmperf_offer WORDS: those that begin with $cur.
_kmperf_offer() {
	local word

	for word in $1; do
		[[ $word != "$cur"* ]] || COMPREPLY+=("$kept$word")
	done
}

# _kmperf_files -f|-d
_kmperf_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$1" -- "$cur")
}

# _kmperf_value VALUE CHOICES
_kmperf_value() {
	case $1 in
	*FILE* | PATH) _kmperf_files -f ;;
	DIR) _kmperf_files -d ;;
	*)
		[[ $cur != *,* ]] || kept=${cur%,*}, cur=${cur##*,}
		if [[ $1 == EVENTS ]]; then
			_kmperf_events
		else
			_kmperf_offer "$2"
		fi
		;;
	esac
}

# Readline breaks a word at a colon, and replaces only what follows that.
_kmperf_events() {
	_kmperf_offer "$("${program[0]}" list 2>/dev/null | awk '{ print $1 }')"
	[[ $COMP_WORDBREAKS != *:* || $kept$cur != *:* ]] || COMPREPLY=("${COMPREPLY[@]##*:}")
}

_kmperf() {
	local -a typed program
	local cur kept='' option='' table word value choices help offers='' asks_help=''

	read -ra typed <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || typed+=('')
	cur=${typed[-1]}
	program=("${typed[0]/#\~\//$HOME/}")
	COMPREPLY=()
	table=$("${program[@]}" --list-words 2>/dev/null)
	for word in "${typed[@]:1:${#typed[@]}-2}"; do
		option=$word
		if [[ $word == -- ]]; then
			compopt -o default 2>/dev/null
			[[ ${typed[-2]} != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$cur")
			return
		elif [[ $word == help && ${#program[@]} == 1 ]]; then
			asks_help=yes
		elif [[ $word != -* && $'\n'$table == *$'\n'"$word;"* ]] &&
			[[ ${#program[@]} == 1 || ${program[-1]} == kmem ]]; then
			program+=("$word")
			table=$("${program[@]}" --list-words 2>/dev/null)
		fi
	done
	[[ $cur != --*=* ]] || option=${cur%%=*}=
	while IFS=';' read -r word value choices help; do
		if [[ $option == "$word=" || ($option == "$word" && $value == [!\[]*) ]]; then
			[[ $option != *= ]] || cur=${cur#*=}
			_kmperf_value "$value" "$choices"
			return
		fi
		if [[ $help && (($word == -* && $cur == -*) || ($word != -* && $cur != -*)) ]]; then
			offers+=" $word"
		fi
	done <<<"$table"
	_kmperf_offer "$offers"
	[[ $offers || $asks_help ]] || _kmperf_files -f
}

complete -F _kmperf kmperf
