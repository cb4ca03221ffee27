#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
test_description='random recordings against a naive model; SEEDS="1 2 ..." picks others'
. "$(dirname "$0")/lib.sh"
. "$TESTS/lib-kmem.sh"

abis=(le64 be64 le32 be32)
kernels=(6.18 6.12 5.10)

# agrees SEED ties|distinct [MKDATA-OPTION...]
agrees() {
	"$PYTHON" "$TESTS/model.py" "$1" "$2" script expected &&
		abi=${abis[$1 % 4]} generate --kernel "${kernels[$1 % 3]}" --node 0-1 --node 2-3 \
			"${@:3}" <script &&
		kmem_stat --slab --page --caller --format json &&
		json_has out '(.slab.callers, .page.callers) |= sort_by(.function, .order)' \
			"$(cat expected)"
}

for seed in ${SEEDS:-$(seq 12)}; do
	test_expect_success "seed $seed, with equal times" '
		agrees $seed ties
	'
done

seed=100
for options in "--container pipe" "--container directory" "--container backward" "--zstd 81"; do
	seed=$((seed + 1))
	test_expect_success "seed $seed, $options" '
		agrees $seed distinct $options
	'
done

test_done
