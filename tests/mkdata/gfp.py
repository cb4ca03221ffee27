# SPDX-License-Identifier: GPL-2.0-or-later
"""GFP flags: their values in old and new kernels, and the table that a print format holds."""
from __future__ import annotations

from .machine import ScriptError

SHARED_BITS = {"DMA": 0, "HIGHMEM": 1, "DMA32": 2, "MOVABLE": 3, "HIGH": 5, "IO": 6, "FS": 7}
NEW_BITS = {"RECLAIMABLE": 4, "ZERO": 8, "DIRECT_RECLAIM": 10, "KSWAPD_RECLAIM": 11, "NOWARN": 13,
            "RETRY_MAYFAIL": 14, "NOFAIL": 15, "NORETRY": 16, "COMP": 18, "HARDWALL": 20,
            "ACCOUNT": 22, "ZEROTAGS": 23}
OLD_BITS = {"WAIT": 4, "NOWARN": 9, "NOFAIL": 11, "NORETRY": 12, "COMP": 14, "ZERO": 15,
            "HARDWALL": 17, "RECLAIMABLE": 19}


def flag_table(kernel: str) -> dict[str, list[int]]:
    """The bits of each name, composite names first."""
    old = kernel == "3.x"
    bits = {**SHARED_BITS, **(OLD_BITS if old else NEW_BITS)}
    wait = "WAIT" if old else "DIRECT_RECLAIM KSWAPD_RECLAIM"
    names = {
        "GFP_HIGHUSER_MOVABLE": f"{wait} IO FS HARDWALL HIGHMEM MOVABLE",
        "GFP_HIGHUSER": f"{wait} IO FS HARDWALL HIGHMEM",
        "GFP_USER": f"{wait} IO FS HARDWALL",
        **({} if old else {"GFP_KERNEL_ACCOUNT": f"{wait} IO FS ACCOUNT"}),
        "GFP_KERNEL": f"{wait} IO FS",
        "GFP_NOFS": f"{wait} IO",
        "GFP_ATOMIC": "HIGH" if old else "HIGH KSWAPD_RECLAIM",
        "GFP_NOIO": wait,
        **({} if old else {"__GFP_RECLAIM": wait}),
        **{("GFP_" if bit.startswith("DMA") else "__GFP_") + bit: bit for bit in bits},
    }
    return {name: [bits[bit] for bit in parts.split()] for name, parts in names.items()}


def parse(text: str, kernel: str) -> int:
    """The value of names and numbers joined by '|'."""
    table = flag_table(kernel)
    value = 0
    for word in text.split("|"):
        if word[:1].isdigit():
            value |= int(word, 0)
        elif word in table:
            value |= sum(1 << bit for bit in table[word])
        else:
            raise ScriptError(f"no GFP flag '{word}' in kernel {kernel}")
    return value


def print_flags(kernel: str) -> str:
    """The C expression that prints gfp_flags; from 6.12 on, the bits are shifts."""
    def constant(bit: int) -> str:
        value = f"((1UL) << ({bit}))" if kernel.startswith("6.") else f"{1 << bit:#x}u"
        return f"(( gfp_t){value})"

    rows = ", ".join('{(unsigned long)(%s), "%s"}' % (" | ".join(map(constant, bits)), name)
                     for name, bits in flag_table(kernel).items())
    return f'(REC->gfp_flags) ? __print_flags(REC->gfp_flags, "|", {rows}) : "none"'
