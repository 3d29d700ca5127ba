#!/usr/bin/env python3
"""Rewrite the annotated hex in spec/examples.md from the corpus files that it names.

It knows only the records and features that the examples hold.
"""

import re
from pathlib import Path
from typing import Callable

from builder.events import S
from builder.features import F
from builder.fields import Order
from builder.records import Type

CORPUS = Path(__file__).resolve().parent
PAGE = CORPUS.parent / "spec" / "examples.md"
BLOCK = re.compile(r"(<!-- hex: (\S+) -->\n```text\n).*?(```\n)", re.DOTALL)
FLAGS = {8: "mmap", 9: "comm", 18: "sample_id_all"}

Describe = Callable[[int], str]


def _bits(value: int) -> list[int]:
    return [bit for bit in range(value.bit_length()) if value >> bit & 1]


def _sample_type(value: int) -> str:
    return " | ".join(str(S(1 << bit).name) for bit in _bits(value))


def _feature_bits(value: int) -> str:
    return ", ".join(f"{bit} {F(bit).name}" for bit in _bits(value))


class Listing:
    """A line for each field: its offset, its bytes, its name and its value."""

    def __init__(self, data: bytes) -> None:
        self.lines: list[str] = []
        self._data = data
        self._offset = 0
        self._order: Order = "little" if data.startswith(b"PERF") else "big"
        self._unpacked = 0
        self._heading("header")
        self._note(8, f'magic "{data[:8].decode()}"')
        if self._number(8, "size") == 16:
            self._records(len(data))
        else:
            self._file()

    def _heading(self, title: str) -> None:
        self.lines.append(f"# {title}")

    def _note(self, size: int, note: str) -> None:
        end = self._offset + size
        for start in range(self._offset, end, 8):
            row = self._data[start:min(start + 8, end)].hex(" ")
            self.lines.append(f"{start:04x}  {row:23}  {note}".rstrip())
            note = ""
        self._offset = end

    def _number(self, size: int, name: str, describe: Describe = str) -> int:
        value = int.from_bytes(self._data[self._offset:][:size], self._order)
        self._note(size, f"{name} = {describe(value)}")
        return value

    def _section(self, name: str) -> tuple[int, int]:
        return self._number(8, f"{name}.offset", hex), self._number(8, f"{name}.size")

    def _file(self) -> None:
        self._number(8, "attr_size")
        self._section("attrs")
        data = self._section("data")
        self._note(16, "event_types: unused")
        features = _bits(self._number(8, "features", _feature_bits))
        self._note(24, "features 64 to 255: none")
        self._heading("ids")
        self._number(8, "id")
        self._heading("attrs: one entry")
        self._attr()
        self._section("ids")
        self._records(sum(data))
        self._heading("feature table")
        for bit in features:
            self._section(F(bit).name)
        for bit in features:
            self._heading(f"feature {F(bit).name}")
            self._feature(bit)

    def _attr(self) -> None:
        self._number(4, "type", "{} (software)".format)
        self._number(4, "size")
        self._number(8, "config", "{} (cpu-clock)".format)
        self._number(8, "sample_period")
        self._number(8, "sample_type", _sample_type)
        self._number(8, "read_format", "{} (ID)".format)
        self._number(8, "flags", lambda word: ", ".join(FLAGS[bit] for bit in sorted(
            bit if self._order == "little" else 63 - bit for bit in _bits(word))))
        self._note(16, "wakeup_events, bp_type, config1: 0")

    def _feature(self, bit: int) -> None:
        if bit == F.HOSTNAME:
            length = self._number(4, "len")
            name = self._data[self._offset:][:length].decode().strip("\0")
            self._note(length, f'"{name}"')
            return
        for name in (("nr_cpus_available", "nr_cpus_online") if bit == F.NRCPUS else
                     ("version", "type", "level", "ratio", "mmap_len")):
            self._number(4, name)

    def _records(self, end: int) -> None:
        while self._offset < end:
            start = self._offset
            kind = Type(int.from_bytes(self._data[start:start + 4], self._order))
            size = int.from_bytes(self._data[start + 6:start + 8], self._order)
            misc = int.from_bytes(self._data[start + 4:start + 6], self._order)
            self._heading(f"record {kind.name}")
            self._note(8, f"type = {kind:d}, misc = {misc}, size = {size}")
            self._body(kind, start + size)

    def _body(self, kind: Type, end: int) -> None:
        if kind == Type.SAMPLE:
            self._number(8, "ip", hex)
            self._number(4, "pid")
            self._number(4, "tid")
            self._number(8, "time")
        elif kind == Type.HEADER_ATTR:
            self._attr()
            self._number(8, "id")
        elif kind == Type.HEADER_FEATURE and end - self._offset == 8:
            self._number(8, "feat_id", "{}, and no body: the end mark".format)
        elif kind == Type.HEADER_FEATURE:
            self._feature(self._number(8, "feat_id", lambda bit: f"{bit} {F(bit).name}"))
        elif kind in (Type.COMPRESSED, Type.COMPRESSED2):
            if kind == Type.COMPRESSED2:
                self._number(8, "data_size")
            self._zstd()
            self._note(end - self._offset, "padding")

    def _zstd(self) -> None:
        """One raw block of 32-byte samples, after a frame header if it is the first."""
        if not self._unpacked:
            self._note(4, "zstd: magic")
            self._note(1, "zstd: no content size, checksum or dictionary")
            self._note(1, f"zstd: window = {2**(self._data[self._offset] >> 3)} KiB")
        size = int.from_bytes(self._data[self._offset:][:3], "little") >> 3
        self._note(3, f"zstd: raw block of {size} bytes, not the last")
        for position in range(self._unpacked, self._unpacked + size, 8):
            field = ("header: SAMPLE, 32 bytes", "ip", "pid, tid", "time")[position % 32 // 8]
            self._note(8, f"  +{position:#04x}, inner record {position // 32}: {field}")
        self._unpacked += size


def updated(page: str) -> str:
    def block(match: re.Match[str]) -> str:
        lines = Listing((CORPUS / f"{match[2]}.data").read_bytes()).lines
        return match[1] + "\n".join(lines) + "\n" + match[3]

    return BLOCK.sub(block, page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
