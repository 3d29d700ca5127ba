"""spec/container.md and pipes-and-directories.md: where attrs, features and records lie."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import damage
from .capture import Capture, verdict_of
from .cursor import Cursor, Fault
from .events import attr_size, read_event, read_ids
from .features import DIR_FORMAT, HOSTNAME, LAST_FEATURE, add_feature, dialect_of
from .records import SAMPLE
from .stream import Stream

OLD_MAGICS = (b"PERFFILE", b"ELIFFREP")
LINES_BEFORE_MAGIC = re.compile(rb"(?:[\t\r\x1b\x20-\x7e\x80-\xff]*\n)*?(?=PERFILE2|2ELIFREP)")
TEXT = re.compile(rb"[\t\n\r\x20-\x7e]{16}")
# gzip, xz, zstd, bzip2, lz4, zip, ELF and tar.
FOREIGN = re.compile(rb"\x1f\x8b|\xfd7zXZ\0|\x28\xb5\x2f\xfd|BZh|\x04\x22\x4d\x18|PK\x03\x04"
                     rb"|\x7fELF|.{257}ustar", re.DOTALL)


@dataclass(frozen=True)
class Section:
    offset: int
    size: int

    @property
    def end(self) -> int:
        return self.offset + self.size

    def overlaps(self, other: "Section") -> bool:
        return max(self.offset, other.offset) < min(self.end, other.end)


def _section(c: Cursor) -> Section:
    return Section(c.number(8), c.number(8))


def _bits(c: Cursor, word_size: int) -> set[int]:
    words = c.numbers(word_size, c.left // word_size)
    return {8 * word_size * n + bit for n, word in enumerate(words)
            for bit in range(word.bit_length()) if word >> bit & 1}


class _File:
    """A capture in file mode."""

    def __init__(self, capture: Capture, data: bytes, header_size: int) -> None:
        self._capture = capture
        self._data = data
        header = Cursor(data[:header_size], capture.order, 16)
        if not any(header.data[16:]):
            raise Fault("HEADER-EMPTY")
        if damage.RECODED_SIZE.match(data, 16):
            raise Fault("FILE-RECODED")
        self._entry_size = header.number(8)
        self._attrs, self._records, self._event_types = (_section(header) for _ in range(3))
        capture.feature_bits = self._feature_bits(header.take(header.left))
        if (header_size == self._records.offset <= self._attrs.offset < self._attrs.end
                < self._records.end):
            capture.errors.append("DATA-UNDER-ATTRS")
        self._sections = [Section(0, header_size)]
        self._place(self._records, may_be_far=True)
        self._place(self._event_types)

    def _feature_bits(self, bitmap: bytes) -> set[int]:
        wide, narrow = (_bits(Cursor(bitmap, self._capture.order), size) for size in (8, 4))
        unknown = {0, *range(LAST_FEATURE + 1, 64)}
        is_narrow = HOSTNAME in narrow and (HOSTNAME not in wide
                                            or len(wide & unknown) > len(narrow & unknown))
        return narrow if is_narrow else wide

    def _is_cut(self, section: Section) -> bool:
        return section.size > 0 and section.end > len(self._data)

    def _place(self, section: Section, may_be_far: bool = False) -> bytes:
        """Checks where a section lies, and returns as much of it as the file has."""
        if section.size:
            is_far = section.offset > len(self._data) + 4096 and not may_be_far and not any(
                self._is_cut(other) and other.offset < section.offset for other in self._sections)
            if section.end > 2**63 or is_far:
                raise Fault("SECTION-RANGE")
            if any(map(section.overlaps, self._sections)):
                raise Fault("SECTION-OVERLAP")
            self._sections.append(section)
        return self._data[section.offset:section.end]

    def _entries(self) -> list[bytes]:
        size, step, start = self._attrs.size, self._entry_size, self._attrs.offset
        first = self._data[start:start + 8]
        if step < 64:
            raise Fault("ATTR-TABLE")
        if size and len(first) == 8 and step == attr_size(first, self._capture.order):
            # ATTR-ENTRY-SIZE: the producer forgot the ids, and perhaps in the section's size too.
            self._capture.dialect = "gramine-akaros"
            step += 16
            if size % step and not size % self._entry_size:
                size = size // self._entry_size * step
        table = self._place(Section(start, size))
        if size % step:
            raise Fault("ATTR-TABLE")
        if len(table) < size:
            raise Fault("ATTR-CUT")
        return [table[at:at + step] for at in range(0, size, step)]

    def _read_events(self) -> None:
        order = self._capture.order
        for entry in self._entries():
            if not any(entry):
                raise Fault("DATA-ZEROS")
            event = read_event(entry[:-16], order)
            place = entry[-16:] if any(entry[-16:]) else entry[len(event.stored):]
            section = _section(Cursor(place, order))
            ids = self._place(section)
            if self._is_cut(section):
                raise Fault("ATTR-CUT")
            self._capture.add_event(event, read_ids(ids, order))

    def _table(self) -> tuple[Section, list[Section]]:
        table = Section(self._records.end, 16 * len(self._capture.feature_bits))
        c = Cursor(self._data[table.offset:table.end], self._capture.order)
        return table, [_section(c) for _ in range(c.left // 16)]

    def _is_unfinished(self) -> bool:
        """DATA-EMPTY tells a finished file without records by its sound feature table."""
        table, entries = self._table()
        return self._records.size == 0 and not (entries and not self._is_cut(table) and all(
            table.end <= entry.offset and entry.end <= len(self._data) for entry in entries))

    def _read_features(self) -> None:
        table, entries = self._table()
        self._place(table, may_be_far=True)
        if table.size and self._data[table.offset:table.end] == bytes(table.size):
            self._capture.errors.append("DATA-ZEROS")
            return
        faults = ["FEATURE-CUT"] * self._is_cut(table)
        for bit, section in zip(sorted(self._capture.feature_bits), entries):
            try:
                content = self._place(section)
                if self._is_cut(section):
                    raise Fault("FEATURE-CUT")
                add_feature(self._capture, bit, content)
            except Fault as fault:
                faults.append(fault.rule)
        # A cut gives one finding, for the first thing that it cuts.
        self._capture.errors += [rule for rule in faults
                                 if rule != "FEATURE-CUT" or not self._capture.has_lost_attrs]

    def read(self) -> None:
        capture = self._capture
        capture.dialect = dialect_of(capture.feature_bits) or "perf"
        try:
            self._read_events()
        except Fault as fault:
            if fault.rule != "ATTR-CUT":
                raise
            capture.has_lost_attrs = True
        is_cut_earlier = self._is_cut(self._records) and self._records.offset < self._attrs.offset
        capture.errors += ["ATTR-CUT"] * (capture.has_lost_attrs and not is_cut_earlier)
        is_unfinished = self._is_unfinished()
        if not is_unfinished and not self._is_cut(self._records):
            self._read_features()
            if damage.CAPTURE.match(self._data, max(section.end for section in self._sections)):
                capture.errors.append("FILE-JOINED")
        if list(filter(self._is_cut, self._sections)) == [self._event_types]:
            capture.errors.append("ATTR-CUT")
        if capture.features.get(DIR_FORMAT, {}).get("version", 1) != 1:
            raise Fault("DIR-VERSION")
        capture.errors += ["DATA-UNFINISHED"] * is_unfinished
        try:
            Stream(capture, self._data).read(self._records.offset,
                                             None if is_unfinished else self._records.end)
        except Fault as fault:
            is_known_cut = is_unfinished or capture.has_lost_attrs and not is_cut_earlier
            if not is_known_cut or verdict_of(fault.rule) != "truncated":
                raise


def _what_else(data: bytes) -> str:
    """The rule that an input breaks which does not start as a capture does."""
    if damage.starts_with_attr_record(data):
        return "PIPE-NO-HEADER"
    if FOREIGN.match(data):
        return "FILE-FOREIGN"
    if damage.ENCODED_MAGIC.match(data):
        return "FILE-RECODED"
    if damage.CAPTURE.search(data, 0, 64 * 1024):
        return "FILE-PREFIX"
    if data.startswith(damage.LFS_POINTER):
        return "FILE-LFS-POINTER"
    return "FILE-FOREIGN" if TEXT.match(data) else "FILE-MAGIC"


def _check_alone(capture: Capture, data: bytes) -> Capture:
    trial = Capture(capture.limits)
    try:
        _read_first_file(trial, data)
    except Fault as fault:
        trial.errors.append(fault.rule)
    return trial


def _is_crlf(capture: Capture, data: bytes) -> bool:
    if not damage.CAPTURE.match(data) or 16 in data[8:16] or not damage.may_be_crlf(data):
        return False
    as_it_is = _check_alone(capture, data)
    undone = _check_alone(capture, data.replace(b"\r\n", b"\n"))
    return as_it_is.verdict != "valid" and (
        undone.verdict == "valid"
        or undone.verdict == "truncated" and len(undone.records) > len(as_it_is.records))


def _read_first_file(capture: Capture, data: bytes) -> None:
    lines = LINES_BEFORE_MAGIC.match(data)
    start = lines.end() if lines else 0
    magic = data[start:start + 8]
    if magic in OLD_MAGICS:
        raise Fault("FILE-VERSION-1")
    if not any(known.startswith(magic) for known in (*damage.MAGICS, *OLD_MAGICS)):
        raise Fault(_what_else(data))
    if len(data) < start + 16:
        raise Fault("HEADER-CUT")
    capture.order = "little" if magic == damage.MAGICS[0] else "big"
    size = Cursor(data, capture.order, start + 8).number(8)
    if size == 16:
        capture.is_pipe = True
        Stream(capture, data).read(start + 16)
    elif start or size not in (72, 104):
        raise Fault(_what_else(data) if start else "HEADER-SIZE")
    elif len(data) < size:
        raise Fault("HEADER-CUT")
    else:
        _File(capture, data, size).read()


def _members(directory: Path) -> list[Path]:
    def rank(path: Path) -> tuple[bool, int, str]:
        number = re.fullmatch(r"data\.([0-9]+)", path.name)
        return not number, int(number[1]) if number else 0, path.name

    return sorted((path for path in directory.iterdir()
                   if path.name.startswith("data.") and path.is_file()), key=rank)


def read_capture(capture: Capture, path: Path) -> None:
    first, members = (path / "data", _members(path)) if path.is_dir() else (path, [])
    if path.is_dir() and not first.is_file():
        raise Fault("DIR-NO-DATA")
    if first == path and _is_crlf(capture, path.read_bytes()):
        raise Fault("FILE-CRLF")
    for number, file in enumerate([first, *members]):
        try:
            if number:
                Stream(capture, file.read_bytes(), number).read(0)
            else:
                _read_first_file(capture, file.read_bytes())
        except Fault as fault:
            if not capture.events or verdict_of(fault.rule) not in ("invalid", "truncated"):
                raise
            capture.errors.append(fault.rule)
    if DIR_FORMAT in capture.feature_bits and not capture.is_pipe and not members and not any(
            record.type == SAMPLE for record in capture.records):
        raise Fault("DIR-FILES-MISSING")
