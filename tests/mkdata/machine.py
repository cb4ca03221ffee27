# SPDX-License-Identifier: GPL-2.0-or-later
"""The pretended machine, and how it encodes numbers and strings."""
from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Literal

# Name: byte order, size of a long, what uname calls it.
ABIS: dict[str, tuple[Literal["little", "big"], int, str]] = {
    "le64": ("little", 8, "x86_64"),
    "be64": ("big", 8, "s390x"),
    "le32": ("little", 4, "armv7l"),
    "be32": ("big", 4, "ppc"),
}


class ScriptError(Exception):
    """The script or the options ask for something that cannot be generated."""


def pad(data: bytes, multiple: int) -> bytes:
    return data + bytes(-len(data) % multiple)


@dataclass(frozen=True)
class Machine:
    order: Literal["little", "big"]
    long: int
    arch: str
    kernel: str
    page_size: int
    cpus: int
    nodes: list[str]

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(("<" if self.order == "little" else ">") + layout, *values)

    def integer(self, value: int, size: int) -> bytes:
        """Truncates as C does, so that -1 is all ones at any width."""
        return (value % (1 << 8 * size)).to_bytes(size, self.order)

    def string(self, text: str) -> bytes:
        """A string of a header feature."""
        data = pad(text.encode() + b"\0", 64)
        return self.pack("I", len(data)) + data

    def sized(self, text: str) -> bytes:
        """A text of the tracing data."""
        return self.pack("Q", len(text.encode())) + text.encode()

    def record(self, kind: int, body: bytes = b"", misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body
