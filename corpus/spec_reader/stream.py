"""One file's records: framing them, plain or compressed, and delivering those that are sound."""

import re
from typing import Optional

from . import damage
from .capture import Capture, Record
from .cursor import Cursor, Fault, Fields, align8
from .events import attr_size, read_event, read_ids
from .features import add_feature
from .records import HEADER_ATTR, HEADER_FEATURE, LAST_KERNEL_TYPE, kernel_record
from .user_records import (AUXTRACE, EVENT_TYPE, EVENT_UPDATE, ID_INDEX, TRACING_DATA, USER_BODIES,
                           simpleperf_event_id)
from .zstd import Decoder

COMPRESSED, COMPRESSED2, LAST_USER_TYPE = 81, 83, 86
SIMPLEPERF_TYPES, SPLIT, SPLIT_END, EVENT_ID = 32768, 32772, 32773, 32774
LARGEST_DATA = 65519  # of a type 83 in a run whose size wrapped
TEXT = re.compile(rb"[\t\n\r\x1b\x20-\x7e\x80-\xff]{4,}")


class Stream:
    """A Fault that leaves a method is one at which the reader stops."""

    def __init__(self, capture: Capture, data: bytes, file: int = 0) -> None:
        self._capture = capture
        self._data = data
        self._file = file
        self._decoder: Optional[Decoder] = None
        self._inner = b""  # the start of an inner record
        self._has_record = self._has_aio_defect = False
        self._split: Optional[bytes] = None  # simpleperf's pieces so far
        self._event_types = self._highest_feature = 0

    def read(self, at: int, end: Optional[int] = None) -> None:
        """`end` is that of a data section. Without one, records run to the end of the input."""
        while at != (len(self._data) if end is None else end):
            if at >= len(self._data):
                raise Fault("DATA-CUT")
            at += self._text_at(at) or self._outer_record(at, end)
        if self._capture.is_pipe and not self._file and not self._has_record:
            raise Fault("PIPE-EMPTY")
        if self._decoder and not self._decoder.ends_cleanly:
            raise Fault("ZSTD-BLOCK-CUT")
        if self._inner:
            raise Fault("ZSTD-INNER-CUT")
        if self._split is not None:
            raise Fault("DIALECT-SPLIT")

    def _text_at(self, at: int) -> int:
        """PIPE-TEXT: how many bytes to pass over."""
        found = TEXT.match(self._data, at) if self._capture.is_pipe else None
        if not found or found[0].startswith(damage.MAGICS):
            return 0
        run, following = found[0], self._data[found.end():found.end() + 1]
        if self._capture.order == "little" and following == b"\0" and (
                run[-2:-1] == b"\n" or self._starts_known_record(found.end() - 1)):
            return len(run) - 1
        if run.endswith(b"\n") or not following or self._starts_known_record(found.end()):
            return len(run)
        later = damage.CAPTURE.search(self._data, at, found.end() + 8)
        return later.start() - at if later else 0

    def _starts_known_record(self, at: int) -> bool:
        if at + 8 > len(self._data):
            return False
        record_type, size = self._header(self._data, at)
        return size >= 8 and (1 <= record_type <= LAST_KERNEL_TYPE
                              or HEADER_ATTR <= record_type <= LAST_USER_TYPE)

    def _leads_on(self, at: int, size: int, end: Optional[int]) -> bool:
        for _ in range(32):
            after = at + size
            if size < 8 or any(self._starts_known_record(inside)
                               and self._header(self._data, inside)[1] == after - inside
                               for inside in range(at + 16, min(after, len(self._data)))):
                return False
            if after in (end, len(self._data)) or self._starts_known_record(after):
                return True
            if after + 8 > len(self._data):
                return False
            at, size = after, self._header(self._data, after)[1]
        return False

    def _name_damage(self, at: int, size: int, end: Optional[int]) -> None:
        """Stops if something other than a record stands at `at`."""
        if damage.CAPTURE.match(self._data, at):
            raise Fault("FILE-JOINED")
        if damage.is_prose(self._data, at) and not self._leads_on(at, size, end):
            raise Fault("DATA-TEXT")
        if self._data.startswith(bytes(64), at):
            self._capture.errors.append("DATA-ZEROS")
        is_first_attr = self._capture.is_pipe and not self._capture.records and self._header(
            self._data, at)[0] == HEADER_ATTR
        if is_first_attr and damage.RECODED_SIZE.match(self._data, at + 6):
            raise Fault("FILE-RECODED")

    def _header(self, data: bytes, at: int) -> tuple[int, int]:
        c = Cursor(data, self._capture.order, at)
        record_type, misc, size = c.number(4), c.number(2), c.number(2)
        if self._capture.dialect == "simpleperf" and record_type >= SIMPLEPERF_TYPES:
            size += misc << 16
        return record_type, size

    def _payload_size(self, record_type: int, stored: bytes) -> int:
        if record_type == TRACING_DATA and self._capture.dialect != "simpleperf":
            return Cursor(stored, self._capture.order, 8).number(4)
        return Cursor(stored, self._capture.order, 8).number(8) if record_type == AUXTRACE else 0

    def _outer_record(self, at: int, end: Optional[int]) -> int:
        """Returns how many bytes it takes."""
        def is_cut(size: int) -> bool:
            if end is not None and at + size > end:
                raise Fault("RECORD-OVERRUN")
            return at + size > len(self._data)

        if is_cut(8):
            raise Fault("RECORD-CUT")
        record_type, size = self._header(self._data, at)
        self._name_damage(at, size, end)
        self._has_record = True
        wrapped = self._wrapped_size(at, size) if record_type == COMPRESSED2 else 0
        size = wrapped or size
        if size < 8:
            raise Fault("RECORD-SIZE-MIN")
        cut, stored = is_cut(size), self._data[at:at + size]
        if record_type == COMPRESSED:
            self._unpack(stored[8:])
        elif wrapped:
            self._capture.errors.append("ZSTD-SIZE-WRAPPED")
            self._unpack_run(stored)
        elif record_type == COMPRESSED2 and (len(stored) >= 16 or not cut):
            self._unpack(self._data_of_83(stored, size))
        elif not cut:
            size += self._payload_size(record_type, stored)
            cut = is_cut(size)
            self._plain_record(record_type, stored, self._data[at + len(stored):at + size])
        if cut:
            raise Fault("RECORD-CUT")
        return size

    def _wrapped_size(self, at: int, size: int) -> int:
        """ZSTD-SIZE-WRAPPED: the length of the run, or 0."""
        data_size = int.from_bytes(self._data[at + 8:at + 16], self._capture.order)
        is_wrapped = 65513 <= data_size < 2**32 and size == align8(data_size + 16) % 65536
        return data_size + 16 if is_wrapped and at + 16 <= len(self._data) else 0

    def _unpack_run(self, run: bytes) -> None:
        at, size = 0, 16 + LARGEST_DATA
        while size >= 16:
            self._unpack(run[at + 16:at + size])
            at += size
            size = self._header(run, at)[1] if at + 16 <= len(run) else 0

    def _data_of_83(self, stored: bytes, size: int) -> bytes:
        data_size, rest = Cursor(stored, self._capture.order, 8).number(8), stored[16:]
        if data_size == 0 and (len(rest) >= 8 or any(rest)) or data_size >= 2**32 and size % 8:
            self._has_aio_defect = True
            self._capture.errors.append("ZSTD-AIO-DEFECT")
        if self._has_aio_defect:
            return rest
        if data_size > size - 16:
            raise Fault("ZSTD-DATA-SIZE")
        return rest[:data_size]

    def _unpack(self, data: bytes) -> None:
        capture = self._capture
        self._decoder = self._decoder or Decoder(capture.limits.max_window)
        for output in self._decoder.feed(data):
            capture.unpacked += len(output)
            if capture.unpacked > capture.limits.max_unpacked:
                raise Fault("LIMIT-UNPACKED")
            self._inner = self._inner_records(self._inner + output)

    def _inner_records(self, data: bytes) -> bytes:
        """Delivers the whole records, and returns what is left."""
        at = 0
        while len(data) - at >= 8:
            record_type, size = self._header(data, at)
            if size < 8:
                raise Fault("RECORD-SIZE-MIN")
            if at + size > len(data):
                break
            stored, at = data[at:at + size], at + size
            if self._payload_size(record_type, stored):
                raise Fault("ZSTD-INNER-PAYLOAD")
            if record_type in (COMPRESSED, COMPRESSED2):
                self._capture.errors.append("ZSTD-NESTED")
            else:
                self._deliver(record_type, stored)
        return data[at:]

    def _plain_record(self, record_type: int, stored: bytes, payload: bytes) -> None:
        capture = self._capture
        if capture.is_pipe and record_type == HEADER_ATTR:
            event = read_event(stored[8:], capture.order)
            capture.add_event(event, read_ids(stored[8 + len(event.stored):], capture.order))
        if capture.is_pipe and record_type == ID_INDEX and not capture.records:
            length = int.from_bytes(stored[8:12], capture.order)
            if length == len(stored) - 12 and b"\0" in stored[12:] and any(stored[12:]):
                raise Fault("DIALECT-GOOGLE-PIPE")
        self._deliver(record_type, stored, payload, is_header=capture.is_pipe)

    def _deliver(self, record_type: int, stored: bytes, payload: bytes = b"",
                 is_header: bool = False) -> None:
        """`is_header` is true where HEADER_FEATURE has a meaning."""
        try:
            fields = self._decode(record_type, stored)
            if is_header and record_type == HEADER_FEATURE:
                self._take_feature(fields["feat_id"], stored[16:])
        except Fault as fault:
            if fault.rule in ("SAMPLE-REGS-ABI", "LIMIT-IDS"):
                raise
            self._capture.errors.append(fault.rule)
        else:
            self._capture.records.append(Record(record_type, stored + payload, fields, self._file))

    def _decode(self, record_type: int, stored: bytes) -> Fields:
        capture, c = self._capture, Cursor(stored, self._capture.order, 8)
        if capture.dialect == "simpleperf":
            self._simpleperf(record_type, c)
        if 1 <= record_type <= LAST_KERNEL_TYPE and not capture.has_lost_attrs:
            return kernel_record(capture, record_type, stored)
        if record_type == HEADER_ATTR:
            c.take(attr_size(stored[8:], capture.order) if c.left >= 8 else 64)
        fields = USER_BODIES[record_type](c) if record_type in USER_BODIES else {}
        if record_type == EVENT_UPDATE and fields["id"] in capture.owners:
            capture.name_event(capture.owners[fields["id"]][0].index, fields.get("name"))
        if record_type == EVENT_TYPE:
            for event in capture.events[self._event_types:][:1]:
                if event.attr["config"] == fields["event_id"]:
                    capture.name_event(event.index, fields["name"])
            self._event_types += 1
        return fields

    def _take_feature(self, bit: int, content: bytes) -> None:
        is_end_mark = not content and (bit >= 32 or bit >= 20 and bit > self._highest_feature)
        if not is_end_mark and 1 <= bit <= 255 and bit not in self._capture.feature_bits:
            add_feature(self._capture, bit, content)
            self._highest_feature = max(self._highest_feature, bit)

    def _simpleperf(self, record_type: int, c: Cursor) -> None:
        joined, self._split = self._split, None
        if record_type == SPLIT:
            self._split = (joined or b"") + c.data[8:]
        elif record_type == SPLIT_END:
            if not joined or len(joined) < 8 or self._header(joined, 0)[1] != len(joined):
                raise Fault("DIALECT-SPLIT")
        elif joined is not None:
            self._capture.errors.append("DIALECT-SPLIT")
        if record_type == TRACING_DATA:
            Cursor(c.data[12:], c.order).counted(Cursor(c.data, c.order, 8).number(4))
        if record_type == EVENT_ID:
            for entry in simpleperf_event_id(c)["ids"]:
                for event in self._capture.events[entry["attr_index"]:][:1]:
                    self._capture.add_ids(event, [entry["id"]])
