# SPDX-License-Identifier: GPL-2.0-or-later
"""The header's features."""
from __future__ import annotations

from .machine import Machine, pad
from .recording import MISC_KERNEL, Recording
from .tracepoints import tracing_data

TRACING_DATA, BUILD_ID, HOSTNAME, OSRELEASE, VERSION, ARCH, NRCPUS = range(1, 8)
CMDLINE, EVENT_DESC, NUMA_TOPOLOGY, DIR_FORMAT, COMPRESSED = 11, 12, 14, 24, 27
HEADER_BUILD_ID, MISC_BUILD_ID_SIZE = 67, 1 << 15


def counted(machine: Machine, items: list[bytes]) -> bytes:
    return machine.pack("I", len(items)) + b"".join(items)


def build_ids(recording: Recording) -> bytes:
    if recording.options.maps == "mmap2":
        return b""
    machine, symbols = recording.machine, recording.symbols
    images = {b"[kernel.kallsyms]": symbols.kernel,
              **{recording.module_path(name): image for name, image in symbols.modules.items()}}
    return b"".join(
        machine.record(HEADER_BUILD_ID,
                       machine.pack("i", -1) + image.build_id.ljust(20, b"\0")
                       + bytes([len(image.build_id), 0, 0, 0]) + pad(path + b"\0", 8) + bytes(4),
                       MISC_KERNEL | MISC_BUILD_ID_SIZE)
        for path, image in images.items() if image.build_id)


def event_descriptions(recording: Recording) -> bytes:
    machine, size = recording.machine, recording.options.attr_size
    return machine.pack("II", len(recording.events), size) + b"".join(
        event.attr(size) + machine.pack("I", len(event.ids)) + machine.string(event.name)
        + event.packed_ids() for event in recording.events.values())


def features(recording: Recording) -> dict[int, bytes]:
    """The body of each feature that the recording has, by ascending bit."""
    machine, options = recording.machine, recording.options
    formats = [event.tracepoint.format_text(options.unparsable_print_fmt)
               for event in recording.events.values() if event.tracepoint]
    nodes = [machine.pack("IQQ", node, 1 << 20, 1 << 19) + machine.string(cpus)
             for node, cpus in enumerate(machine.nodes)]
    bodies = {
        TRACING_DATA: tracing_data(machine, formats) if formats else b"",
        BUILD_ID: build_ids(recording),
        HOSTNAME: machine.string("mkdata"),
        OSRELEASE: machine.string(f"{machine.kernel}-mkdata"),
        VERSION: machine.string("mkdata"),
        ARCH: machine.string(machine.arch),
        NRCPUS: machine.pack("II", machine.cpus, machine.cpus),
        CMDLINE: counted(machine, [machine.string(word) for word in options.cmdline.split()]),
        EVENT_DESC: event_descriptions(recording),
        NUMA_TOPOLOGY: counted(machine, nodes) if nodes else b"",
        DIR_FORMAT: machine.pack("Q", 1) if options.container == "directory" else b"",
        COMPRESSED: machine.pack("5I", 0, 1, 1, 1, 1 << 20) if options.zstd else b"",
    }
    return {bit: body for bit, body in bodies.items()
            if body and str(bit) not in options.omit_feature}
