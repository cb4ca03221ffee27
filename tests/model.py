# SPDX-License-Identifier: GPL-2.0-or-later
"""model.py SEED ties|distinct SCRIPT EXPECTED

Writes a random mkdata script for 4 CPUs in 2 nodes, and the JSON that it should give. The model
is naive on purpose: it sorts all events, and keeps one dictionary entry for each base page.
"""
from __future__ import annotations

import json
import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

CPUS, CPUS_PER_NODE, PAGE_SIZE, EVENTS = 4, 2, 4096, 2000
SLAB_ROW = ("allocations", "bytes_requested", "bytes_allocated", "unseen_frees", "pingpong",
            "cross_node", "outstanding_bytes", "peak_bytes")
SLAB_SUMMARY = SLAB_ROW + ("failed", "frees", "bytes_freed", "unmatched_frees")
PAGE_ROW = ("allocations", "failed", "bytes_allocated", "outstanding_bytes", "peak_bytes")


@dataclass
class Event:
    verb: str
    time: int
    cpu: int
    address: int | None  # a pointer or a pfn; None if the allocation failed
    site: str = ""
    size: int = 0
    node: int = -1
    order: int = 0
    doubled: bool = False

    def lines(self, gap: int) -> list[str]:
        head = f"{self.verb} cpu={self.cpu} time={self.time}"
        if self.verb.startswith("mm_"):
            pfn = "none" if self.address is None else self.address
            stack = f" stack=__alloc_pages,{self.site}" if self.site else ""
            return [f"{head} pfn={pfn} order={self.order}{stack}"]
        head += f" ptr={self.address or 0}"
        if not self.site:
            return [head]
        head += f" req={self.size - 3} bytes={self.size} node={self.node}"
        inner = [f"{head} time={self.time - gap} site=inner"] if self.doubled else []
        return inner + [f"{head} site={self.site}"]


def random_event(rng: random.Random, time: int, serial: int, crowd: int) -> Event:
    """`crowd` bounds the addresses: the smaller it is, the more often events meet."""
    cpu, site, fails = rng.randrange(CPUS), f"f{rng.randrange(8)}", rng.random() < 0.03
    pointer = 0xc0000000 + 64 * rng.randrange(crowd)
    order = rng.choice((0, 0, 0, 1, 2, 3, 5, 7))
    pfn = rng.randrange(4 * crowd) >> order << order
    verb = rng.choice(("kmalloc", "kmem_cache_alloc", "kfree", "kmem_cache_free",
                       "mm_page_alloc", "mm_page_free"))
    if verb == "mm_page_alloc":
        return Event(verb, time, cpu, None if fails else pfn, site, order=order)
    if verb == "mm_page_free":
        return Event(verb, time, cpu, pfn, order=order)
    if verb.endswith("free"):
        return Event(verb, time, cpu, rng.choice((0, 16)) if fails else pointer)
    # Each large size is unique, so that only the intended pairs look like one allocation.
    large = verb == "kmalloc" and not fails and rng.random() < 0.1
    size = 3 * PAGE_SIZE + 8 * serial if large else 8 << rng.randrange(8)
    return Event(verb, time, cpu, None if fails else pointer, site, size,
                 rng.choice((-1, -1, 0, 1)), doubled=large and rng.random() < 0.5)


def random_rounds(rng: random.Random, ties: bool) -> list[list[Event]]:
    """Drains the rings as a recorder does: each once a round, at any moment within it."""
    crowd, span = rng.choice((8, 64, 1024)), rng.choice((50, 500, 5000))
    rings: list[list[Event]] = [[] for _ in range(CPUS)]
    time = 10
    for serial in range(EVENTS):
        time += 0 if ties and rng.random() < 0.5 else 10
        event = random_event(rng, time, serial, crowd)
        rings[event.cpu].append(event)
    rounds: list[list[Event]] = []
    while any(rings):
        drained = []
        for ring in rng.sample(rings, CPUS):
            moment = len(rounds) * span + rng.randrange(span)
            while ring and ring[0].time <= moment:
                drained.append(ring.pop(0))
        rounds.append(drained)
    return rounds


def pick(figures: Counter[str], keys: tuple[str, ...]) -> dict[str, object]:
    return {key: figures[key] for key in keys}


class Books:
    """The figures of one allocator, by (function, order) and in all."""

    def __init__(self) -> None:
        self.summary: Counter[str] = Counter()
        self.rows: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)

    def add(self, owner: Event, **amounts: int) -> None:
        for figures in self.summary, self.rows[owner.site, owner.order]:
            figures.update(amounts)
            figures["peak_bytes"] = max(figures["peak_bytes"], figures["outstanding_bytes"])

    def report(self, summary: tuple[str, ...], row: tuple[str, ...]) -> dict[str, object]:
        callers = [dict(pick(figures, row), function=site)
                   for (site, _), figures in sorted(self.rows.items())]
        return {"summary": pick(self.summary, summary), "callers": callers}


def slab_books(events: list[Event]) -> Books:
    books = Books()
    live: dict[int, Event] = {}
    for event in events:
        if event.address is None:
            books.add(event, failed=1)
        elif event.site:
            if old := live.get(event.address):
                books.add(old, unseen_frees=1, outstanding_bytes=-old.size)
            live[event.address] = event
            books.add(event, allocations=1, bytes_requested=event.size - 3,
                      bytes_allocated=event.size, outstanding_bytes=event.size,
                      cross_node=int(event.node not in (-1, event.cpu // CPUS_PER_NODE)))
        elif old := live.pop(event.address, None):
            books.add(old, frees=1, bytes_freed=old.size, outstanding_bytes=-old.size,
                      pingpong=int(old.cpu != event.cpu))
        elif event.address > 16:
            books.summary["unmatched_frees"] += 1
    return books


def page_books(events: list[Event]) -> Books:
    books = Books()
    live: dict[int, Event] = {}
    for event in events:
        if event.address is None:
            books.add(event, failed=1)
            continue
        pfns = range(event.address, event.address + (1 << event.order))
        for pfn in pfns:
            if old := live.pop(pfn, None):
                books.add(old, outstanding_bytes=-PAGE_SIZE)
        if event.site:
            live.update(dict.fromkeys(pfns, event))
            size = len(pfns) * PAGE_SIZE
            books.add(event, allocations=1, bytes_allocated=size, outstanding_bytes=size)
    return books


def main(seed: str, times: str, script: str, expected: str) -> None:
    ties = times == "ties"
    rounds = random_rounds(random.Random(int(seed)), ties)
    lines = []
    for drained in rounds:
        lines += [line for event in drained for line in event.lines(0 if ties else 1)] + ["round"]
    Path(script).write_text("\n".join(lines))

    events = sorted((event for drained in rounds for event in drained), key=lambda e: e.time)
    slab = slab_books([event for event in events if not event.verb.startswith("mm_")])
    page = page_books([event for event in events if event.verb.startswith("mm_")])
    Path(expected).write_text(json.dumps({
        "samples": len(lines) - len(rounds),
        "slab": slab.report(SLAB_SUMMARY, SLAB_ROW),
        "page": page.report(PAGE_ROW, PAGE_ROW),
    }))


if __name__ == "__main__":
    main(*sys.argv[1:])
