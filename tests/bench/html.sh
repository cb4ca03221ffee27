# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# How long the HTML report of 100,000 stacks takes to open, beside that of 100.
. "$(dirname "$0")/../lib-browser.sh"
. "$(dirname "$0")/lib.sh"

command -v chromium >/dev/null || die "chromium is missing: run 'make deps-dev'"
for stacks in 100 100000; do
	mkbig 1000000 200000 "$stacks" 2 64 >big.data
	kmperf kmem report -i big.data -o page.html
	in_page page.html <<-'END'
		document.body.getBoundingClientRect();
		seen.open = performance.now();
		seen.paths = report.sections[0].tables.find(table => table.name === 'paths').rows.length;
		enter('.flame input', '1');
		document.body.getBoundingClientRect();
		seen.search = performance.now() - seen.open;
	END
	jq -r --argjson bytes "$(wc -c <page.html)" '"\(.paths) paths, \($bytes / 1e5 | round / 10) MB: " +
		"laid out after \(.open | round) ms; a search takes \(.search | round) ms"' seen
done
