# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel's and the modules' functions, laid out as the script names them."""
from __future__ import annotations

from dataclasses import dataclass, field

from .machine import Machine, ScriptError

FUNCTION_SIZE = 0x400


@dataclass
class Image:
    """The kernel's text or a module. `start` is where kallsyms has it."""
    start: int
    size: int
    build_id: bytes = b""
    mapped: bool = True
    functions: dict[str, int] = field(default_factory=dict)

    def address(self, function: str) -> int:
        address = self.functions.setdefault(
            function, self.start + FUNCTION_SIZE * (len(self.functions) + 1))
        if address >= self.start + self.size:
            raise ScriptError(f"no room for function '{function}'")
        return address


class Symbols:
    def __init__(self, machine: Machine, kaslr: int, build_id: bytes) -> None:
        wide = machine.long == 8
        self.digits = 2 * machine.long
        self.kaslr = kaslr
        self.kernel = Image(0xffffffff81000000 if wide else 0xc0000000, 0x1000000, build_id)
        self.module_area = 0xffffffffc0000000 if wide else 0xbf000000
        self.modules: dict[str, Image] = {}

    def module(self, name: str) -> Image:
        start = self.module_area + 0x20000 * len(self.modules)
        return self.modules.setdefault(name, Image(start, 0x10000))

    def address(self, text: str) -> int:
        """The run-time address of NUMBER or [MODULE:]FUNCTION[+OFFSET]."""
        if text[:1].isdigit():
            return int(text, 0)
        name, plus, offset = text.rpartition("+")
        if not plus or not offset[:1].isdigit():
            name, offset = text, "0"
        module, _, function = name.rpartition(":")
        if module:
            return self.module(module).address(function) + int(offset, 0)
        return self.kernel.address(function) + self.kaslr + int(offset, 0)

    def kallsyms(self) -> bytes:
        kernel = self.kernel
        rows = [(kernel.start, "T _text"), (kernel.start, "T _stext")]
        rows += [(address, f"T {name}") for name, address in kernel.functions.items()]
        rows.append((kernel.start + kernel.size, "T _etext"))
        rows += [(address, f"t {name}\t[{module}]") for module, image in self.modules.items()
                 for name, address in image.functions.items()]
        return "".join(f"{address:0{self.digits}x} {rest}\n"
                       for address, rest in rows).encode("latin-1")
