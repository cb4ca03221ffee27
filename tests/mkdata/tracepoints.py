# SPDX-License-Identifier: GPL-2.0-or-later
"""Tracepoints of several kernels: their layouts, format texts and payloads."""
from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping

from . import gfp
from .machine import Machine

KERNELS = ("6.18", "6.12", "5.10", "3.x")
STRING = "__data_loc char[]"
SIZES = {"unsigned char": 1, "bool": 1, "unsigned short": 2, "int": 4, "unsigned int": 4,
         "gfp_t": 4, STRING: 4}  # any other type is as wide as a long
OLD_NAMES = {"mm_page_free": "mm_page_free_direct", "mm_page_free_batched": "mm_pagevec_free"}
LOAD_CALLS = [f"sys_{end}_{call}_module" for end in ("enter", "exit") for call in ("init", "finit")]


# Events with only an address and perhaps a size: the per-CPU allocator's, and kmperf's own.
AREAS = {"percpu_alloc_percpu": "percpu", "vmalloc": "kmperf"}
RELEASES = {"percpu_free_percpu": "percpu", "vfree": "kmperf", "slab_free": "kmperf",
            "kfree_rcu": "kmperf", "pool_free": "kmperf"}
# The probes at the entry and the return of a pool's allocating function.
POOL_CALLS = {"pool_request": ["size_t size", "const void * ptr"],
              "pool_alloc": ["unsigned long __probe_ret_ip", "const void * ptr"]}


def system_of(name: str) -> str:
    if name in POOL_CALLS:
        return "kmperf"
    if name in AREAS or name in RELEASES:
        return {**AREAS, **RELEASES}[name]
    return "syscalls" if name in LOAD_CALLS else "module" if name == "module_load" else "kmem"


@dataclass(frozen=True)
class Field:
    type: str
    name: str
    offset: int
    size: int

    def describe(self) -> str:
        return (f"\tfield:{self.type} {self.name};\toffset:{self.offset};\tsize:{self.size};"
                f"\tsigned:{int(self.type == 'int')};\n")

    def printed(self, kernel: str) -> tuple[str, str]:
        """The conversion and the argument that print this field."""
        if self.name == "gfp_flags":
            return "%s", gfp.print_flags(kernel)
        if self.type == STRING:
            return "%s", f"__get_str({self.name})"
        conversions = {"unsigned long": "0x%lx", "size_t": "%zu"}
        return "%p" if "*" in self.type else conversions.get(self.type, "%d"), f"REC->{self.name}"


def declarations(kernel: str) -> dict[str, list[str]]:
    """Each event's own fields, as C declarations."""
    new = kernel.startswith("6.")
    flags = "unsigned long gfp_flags" if new else "gfp_t gfp_flags"
    head = ["unsigned long call_site", "const void * ptr"]
    sizes = ["size_t bytes_req", "size_t bytes_alloc", flags]
    name = [f"{STRING} name"]
    page = "struct page * page" if kernel == "3.x" else "unsigned long pfn"
    if new:
        events = {
            "kmalloc": head + sizes + ["int node"],
            "kmem_cache_alloc": (head + (name if kernel == "6.18" else []) + sizes
                                 + ["int node", "bool accounted"]),
        }
    else:
        events = {}
        for event in ("kmalloc", "kmem_cache_alloc"):
            events[event] = head + sizes
            events[event + "_node"] = head + sizes + ["int node"]
    return {
        **events,
        "kfree": head,
        "kmem_cache_free": head + (name if new else []),
        "mm_page_alloc": [page, "unsigned int order", flags, "int migratetype"],
        "mm_page_free": [page, "unsigned int order"],
        "mm_page_free_batched": [page] + (["int cold"] if kernel == "3.x" else []),
        **{event: head + ["size_t size"] for event in AREAS},
        **{event: head for event in RELEASES},
        "module_load": ["unsigned int taints"] + name,
        **{call: ["int __syscall_nr"] for call in LOAD_CALLS},
        **POOL_CALLS,
    }


class Tracepoint:
    def __init__(self, machine: Machine, name: str, event_id: int, own: list[str]) -> None:
        old = machine.kernel == "3.x"
        common = ["unsigned short common_type", "unsigned char common_flags",
                  "unsigned char common_preempt_count", "int common_pid"]
        self.machine = machine
        self.name = OLD_NAMES.get(name, name) if old else name
        self.id = event_id
        self.fields: list[Field] = []
        self.size = 0
        self.text = ""
        for declaration in common + (["int common_padding"] if old else []) + own:
            ctype, field = declaration.rsplit(" ", 1)
            size = SIZES.get(ctype, machine.long)
            self.size += -self.size % size
            self.fields.append(Field(ctype, field, self.size, size))
            self.size += size
        self.size += -self.size % machine.long

    def adopt(self, folder: Path) -> None:
        """Takes the layout of a real kernel, if its tracefs folder has this event."""
        for path in folder.glob(f"{self.name}/format"):
            self.text = re.sub(r"ID: \d+", f"ID: {self.id}", path.read_text())
            found = re.findall(r"field:(.*) (\w+);\s+offset:(\d+);\s+size:(\d+)", self.text)
            self.fields = [Field(kind, name, int(at), int(size)) for kind, name, at, size in found]
            self.size = max(field.offset + field.size for field in self.fields)

    def format_text(self, unparsable: bool) -> str:
        if self.text:
            return self.text
        common = [field for field in self.fields if field.name.startswith("common_")]
        own = self.fields[len(common):]
        printed = [field.printed(self.machine.kernel) for field in own]
        template = " ".join(f"{field.name}={how}" for field, (how, _) in zip(own, printed))
        arguments = [argument for _, argument in printed]
        if unparsable:
            arguments[0] = "({ __builtin_constant_p(REC) ? 0 : 1; })"
        return (f"name: {self.name}\nID: {self.id}\nformat:\n"
                + "".join(field.describe() for field in common) + "\n"
                + "".join(field.describe() for field in own)
                + f'\nprint fmt: "{template}", {", ".join(arguments)}\n')

    def payload(self, values: Mapping[str, int], name: bytes) -> bytes:
        """Gaps between fields hold junk, so that a read of the wrong width shows."""
        data = bytearray(b"\xa5" * self.size)
        for field in self.fields:
            value = self.id if field.name == "common_type" else values.get(field.name, 0)
            if field.type == STRING:
                value = (len(name) + 1) << 16 | len(data)
                data += name + b"\0"
            data[field.offset:field.offset + field.size] = self.machine.integer(value, field.size)
        return bytes(data)


def tracepoints(machine: Machine, first_id: int) -> dict[str, Tracepoint]:
    """The machine's events, by the names that today's kernels give them."""
    return {name: Tracepoint(machine, name, first_id + i, own)
            for i, (name, own) in enumerate(declarations(machine.kernel).items())}


def tracing_data(machine: Machine, formats: list[str]) -> bytes:
    systems: dict[str, list[str]] = {"kmem": []}
    for text in formats:
        systems.setdefault(system_of(text.split()[1]), []).append(text)
    start = 8 + machine.long
    page = [Field("u64", "timestamp", 0, 8), Field("local_t", "commit", 8, machine.long),
            Field("char", "data", start, machine.page_size - start)]
    return b"".join([
        b"\x17\x08\x44tracing0.6\0",
        machine.pack("BBI", machine.order == "big", machine.long, machine.page_size),
        b"header_page\0", machine.sized("".join(field.describe() for field in page)),
        b"header_event\0", machine.sized("# not used by perf events\n"),
        machine.pack("II", 0, len(systems)),
        *(system.encode() + b"\0" + machine.pack("I", len(own)) + b"".join(map(machine.sized, own))
          for system, own in systems.items()),
        machine.pack("IIQ", 0, 0, 0),  # no kallsyms, printk formats or saved command lines
    ])
