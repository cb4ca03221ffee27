# SPDX-License-Identifier: GPL-2.0-or-later
"""Splits a script into lines of a verb and its keys."""
from __future__ import annotations

import re
import shlex
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Iterator

from .machine import ScriptError

STEPPED = ("ptr", "pfn")


@dataclass
class Line:
    """Values are bytes held as Latin-1. Reading a key marks it as understood."""
    number: int
    verb: str
    keys: dict[str, str]
    inherited: dict[str, str]
    used: set[str] = field(default_factory=set)

    def has(self, key: str) -> bool:
        return key in self.keys or key in self.inherited

    def text(self, key: str, default: str | None = None) -> str:
        self.used.add(key)
        value = self.keys.get(key, self.inherited.get(key, default))
        if value is None:
            raise ScriptError(f"{self.verb} needs {key}=")
        return value

    def data(self, key: str, default: str | None = None) -> bytes:
        return self.text(key, default).encode("latin-1")

    def integer(self, key: str, default: int | None = None) -> int:
        return int(self.text(key, None if default is None else str(default)), 0)

    def nanoseconds(self, key: str, default: int) -> int:
        value = self.text(key, str(default))
        return int(Decimal(value) * 10**9) if "." in value else int(value, 0)

    def check_understood(self) -> None:
        for key in sorted(self.keys.keys() - self.used):
            raise ScriptError(f"{self.verb} takes no {key}=")


def unescape(text: str) -> str:
    return re.sub(r"\\x([0-9a-f]{2})", lambda match: chr(int(match[1], 16)), text)


def split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.escape = ""
    return list(lexer)


def repeated(keys: dict[str, str]) -> Iterator[dict[str, str]]:
    count, step = int(keys.pop("repeat", "1"), 0), int(keys.pop("step", "0"), 0)
    for i in range(count):
        yield {key: str(int(value, 0) + i * step) if step and key in STEPPED else value
               for key, value in keys.items()}


def parse(script: str) -> Iterator[Line]:
    inherited: dict[str, str] = {}
    for number, text in enumerate(script.split("\n"), 1):
        words = split(text)
        if not words:
            continue
        verbs = [word for word in words if "=" not in word]
        if len(verbs) != 1:
            raise ScriptError(f"line {number}: wants one verb, has {len(verbs)}")
        pairs = (word.split("=", 1) for word in words if "=" in word)
        keys = {key: unescape(value) for key, value in pairs}
        if verbs[0] == "set":
            inherited = {**inherited, **keys}
        else:
            yield from (Line(number, verbs[0], each, inherited) for each in repeated(keys))
