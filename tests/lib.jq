# SPDX-License-Identifier: GPL-2.0-or-later

# The input without the object members that $want lacks, at any depth.
def shaped_like($want):
	. as $got
	| if type == "object" and ($want | type) == "object" then
		with_entries(.key as $key | select($want | has($key)) | .value |= shaped_like($want[$key]))
	elif type == "array" and ($want | type) == "array" then
		[range(length) as $i | $got[$i] | shaped_like($want[$i])]
	else . end;

# Caller rows as an object by function name, their figures summed.
def by_function:
	map(select(.function != null))
	| group_by(.function)
	| map({
		key: .[0].function,
		value: (reduce (.[] | to_entries[] | select(.value | type == "number")) as $figure
			({}; .[$figure.key] += $figure.value))
	})
	| from_entries;
