# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For tests and benchmarks of the HTML report.

# browse FILE: prints the page as it stands once it has loaded. The browser stays off the network.
browse() {
	local sandbox=

	[ "$(id -u)" != 0 ] || sandbox=--no-sandbox
	timeout 60 chromium --headless $sandbox --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/browser" \
		--window-size=1280,900 --dump-dom "file://$PWD/$1" 2>browser.log
}

# in_page FILE <SCRIPT: runs the script after the page's own, in a copy. What it stores in the
# object `seen`, and any error as seen.errors, is left as JSON in the file seen.
in_page() {
	{
		sed '/^<title>/,$d' "$1"
		echo '<script>const seen = {}; onerror = text => { (seen.errors ??= []).push(text); };</script>'
		sed -n '/^<title>/,$p' "$1"
		cat <<-'END'
			<script>
			const all = selector => [...document.querySelectorAll('main:not([hidden]) ' + selector)];
			const texts = selector => all(selector).map(found => found.textContent);
			const named = (selector, text) => all(selector).find(found => found.firstChild?.textContent === text);
			const press = (...keys) => keys.forEach(key =>
				document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true })));
			const enter = (selector, value) =>
				Object.assign(all(selector)[0], { value }).dispatchEvent(new Event('input'));
			const widths = () => Object.fromEntries(all('.frame').filter(box => box.firstChild).map(box =>
				[box.firstChild.textContent, Math.round(100 * box.offsetWidth / box.parentNode.offsetWidth)]));
			const hint = () => document.getElementById('tip').innerText.split('\n');
			</script><script>
		END
		cat
		echo '</script><script>document.documentElement.textContent ='
		echo 'btoa(unescape(encodeURIComponent(JSON.stringify(seen))))</script>'
	} >copy.html
	browse copy.html | sed -n 's/^<html[^>]*>\([^<]*\).*/\1/p' | base64 -d >seen
	jq -e 'has("errors") | not' seen >/dev/null || { cat seen browser.log >&2 && false; }
}
