# SPDX-License-Identifier: GPL-2.0-or-later
"""hostile.py KIND: appends costly records to the pipe-format recording on standard input.

The recording is le64, and ends with a kmalloc that has no call chain.
"""
import struct
import sys
from typing import Callable

import zstandard

FORK, SAMPLE, MMAP, ROUND, COMPRESSED = 7, 9, 1, 68, 81
KERNEL, USER = 1, 2
TIME_AT = 32


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def last_sample(data: bytes) -> bytes:
    for size in range(TIME_AT, 256, 8):
        if struct.unpack_from("<I2xH", data, len(data) - size) == (SAMPLE, size):
            return data[-size:]
    sys.exit("the recording does not end with a sample")


def trailer(sample: bytes) -> bytes:
    """Task, time, CPU and identifier."""
    return sample[24:48] + sample[8:16]


def tiny(_: bytes) -> bytes:
    return record(200) * 4_000_000


def rounds(_: bytes) -> bytes:
    return record(ROUND) * 4_000_000


def descending(sample: bytes) -> bytes:
    return b"".join(sample[:TIME_AT] + struct.pack("<Q", 10**12 - i) + sample[TIME_AT + 8:]
                    for i in range(300_000))


def maps(sample: bytes, pid: int, start: int, misc: int, count: int) -> bytes:
    return b"".join(record(MMAP, struct.pack("<ii3Q16s", pid, pid, start - i * 8192, 4096, 0,
                                             b"[m%d]" % i) + trailer(sample), misc)
                    for i in range(count))


def modules(sample: bytes) -> bytes:
    return maps(sample, -1, 0xfffffffff0000000, KERNEL, 100_000) + sample


def forks(sample: bytes) -> bytes:
    """Each child inherits every map."""
    return maps(sample, 100, 2**40, USER, 50_000) + b"".join(
        record(FORK, struct.pack("<4IQ", child, 100, child, 100, 0) + trailer(sample))
        for child in range(1000, 51_000)) + sample


def bomb(sample: bytes) -> bytes:
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    block = sample * 10_000
    packed = b"".join(packer.compress(block) for _ in range(2000)) + packer.flush()
    return b"".join(record(COMPRESSED, packed[at:at + 60_000])
                    for at in range(0, len(packed), 60_000))


def huge_count(sample: bytes) -> bytes:
    """In the size of the raw data."""
    return sample[:56] + b"\xff" * (len(sample) - 56)


KINDS: dict[str, Callable[[bytes], bytes]] = {
    kind.__name__: kind for kind in (tiny, rounds, descending, modules, forks, bomb, huge_count)}

if __name__ == "__main__":
    start = sys.stdin.buffer.read()
    sys.stdout.buffer.write(start + KINDS[sys.argv[1]](last_sample(start)))
