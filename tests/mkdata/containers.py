# SPDX-License-Identifier: GPL-2.0-or-later
"""The ways in which perf stores records: file, pipe, directory, and compressed or not."""
from __future__ import annotations

from itertools import groupby

from .features import BUILD_ID, TRACING_DATA, features
from .machine import Machine, pad
from .recording import ROUND, Record, Recording

MAGIC = int.from_bytes(b"PERFILE2", "little")
HEADER_SIZE = 104
HEADER_ATTR, HEADER_TRACING_DATA, HEADER_FEATURE, COMPRESSED = 64, 66, 80, 81
LAST_FEATURE = 32


def compress(machine: Machine, records: list[Record], kind: int, chunk: int) -> bytes:
    """One unended zstd stream over what the rings held, flushed every `chunk` bytes."""
    import zstandard  # slow to load, and few tests need it

    encoder = zstandard.ZstdCompressor(level=1).compressobj()
    out = []
    for from_ring, group in groupby(records, lambda record: record.cpu is not None):
        data = b"".join(record.data for record in group)
        if not from_ring:
            out.append(data)
            continue
        for start in range(0, len(data), chunk):
            body = encoder.compress(data[start:start + chunk])
            body += encoder.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
            if kind != COMPRESSED:
                body = machine.pack("Q", len(body)) + pad(body, 8)
            out.append(machine.record(kind, body))
    return b"".join(out)


def stream(recording: Recording, records: list[Record]) -> bytes:
    options = recording.options
    if options.zstd:
        return compress(recording.machine, records, options.zstd, options.zstd_chunk)
    return b"".join(record.data for record in records)


def ring(recording: Recording, cpu: int | None) -> list[Record]:
    return [record for record in recording.records if record.cpu == cpu and not record.is_round]


def feature_bitmap(machine: Machine, bits: list[int]) -> bytes:
    bitmap = sum(1 << bit for bit in bits)
    return b"".join(machine.integer(bitmap >> start, machine.long)
                    for start in range(0, 256, 8 * machine.long))


def file_of(recording: Recording, records: list[Record], finished: bool = True) -> bytes:
    machine, options = recording.machine, recording.options
    ids = attrs = b""
    for event in recording.events.values():
        attrs += event.attr(options.attr_size)
        attrs += machine.pack("QQ", HEADER_SIZE + len(ids), 8 * len(event.ids))
        ids += event.packed_ids()
    data, bodies = stream(recording, records), features(recording)
    attrs_at = HEADER_SIZE + len(ids)
    data_at = attrs_at + len(attrs)
    table, body_at = b"", data_at + len(data) + 16 * len(bodies)
    for body in bodies.values():
        table += machine.pack("QQ", body_at, len(body))
        body_at += len(body)
    return b"".join([
        b"PERFFILE" if options.legacy_magic else machine.pack("Q", MAGIC),
        machine.pack("8Q", HEADER_SIZE, options.attr_size + 16, attrs_at, len(attrs),
                     data_at, len(data) if finished else 0, 0, 0),
        feature_bitmap(machine, list(bodies)), ids, attrs, data,
        *([table, *bodies.values()] if finished else []),
    ])


def pipe_of(recording: Recording) -> bytes:
    machine, bodies = recording.machine, features(recording)
    tracing, build_ids = pad(bodies.pop(TRACING_DATA, b""), 8), bodies.pop(BUILD_ID, b"")
    out = [machine.pack("QQ", MAGIC, 16)]
    out += [machine.record(HEADER_ATTR, event.attr(recording.options.attr_size)
                           + event.packed_ids()) for event in recording.events.values()]
    out += [machine.record(HEADER_FEATURE, machine.pack("Q", bit) + body)
            for bit, body in {**bodies, LAST_FEATURE: b""}.items()]
    if tracing:
        out += [machine.record(HEADER_TRACING_DATA, machine.pack("II", len(tracing), 0)), tracing]
    return b"".join([*out, build_ids, stream(recording, recording.records)])


def directory_of(recording: Recording) -> dict[str, bytes]:
    return {"data": file_of(recording, ring(recording, None)),
            **{f"data.{cpu}": stream(recording, ring(recording, cpu))
               for cpu in range(recording.machine.cpus)}}


def single_file(recording: Recording) -> bytes:
    container = recording.options.container
    if container == "pipe":
        return pipe_of(recording)
    if container == "backward":
        newest_first = [record for cpu in range(recording.machine.cpus)
                        for record in reversed(ring(recording, cpu))]
        end = Record(recording.machine.record(ROUND), is_round=True)
        return file_of(recording, newest_first + [end] + ring(recording, None))
    return file_of(recording, recording.records, finished=container != "killed")
