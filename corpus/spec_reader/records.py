"""spec/records.md and kernel-records.md: finding a record's event, and decoding its body."""

from typing import Callable, Optional

from .capture import Capture
from .cursor import Cursor, Fault, Fields, align8
from .events import Event
from .samples import TRAILER_FIELDS, counters, sample, selected

MMAP, COMM, EXIT, FORK, READ, SAMPLE, MMAP2 = 1, 3, 4, 7, 8, 9, 10
KSYMBOL, BPF_EVENT, TEXT_POKE, LAST_KERNEL_TYPE = 17, 18, 20, 22
HEADER_ATTR, FINISHED_ROUND, HEADER_FEATURE = 64, 68, 80
GROUP_DESC = 17
MISC_HAS_BUILD_ID = 1 << 14
ATTR_BUILD_ID = 1 << 34


def misc_of(c: Cursor) -> int:
    return Cursor(c.data, c.order, 4).number(2)


def _mapping(c: Cursor) -> Fields:
    return {**c.fields(4, "pid tid"), **c.fields(8, "addr len pgoff")}


def _is_device(c: Cursor) -> bool:
    """RECORD-FALSE-BUILD-ID"""
    ahead = Cursor(c.data, c.order, c.at)
    raw = c.data[c.at:c.at + 24]
    if len(raw) < 24 or 1 <= raw[0] <= 20 and not any(raw[1:4] + raw[4 + raw[0]:]):
        return False
    return ahead.number(4) < 2**12 and ahead.number(4) < 2**20 and ahead.number(8) != 0


def _lacks_prot(c: Cursor) -> bool:
    """RECORD-NO-PROT"""
    raw = c.data[c.at:c.at + 8]
    if c.left <= 8:
        return c.left == 8 and raw[0] in b"/[" and 0 in raw
    return raw[0] < 128 and all(byte >= 32 for byte in raw)


def _mmap2(c: Cursor, asks_for_build_ids: bool) -> Fields:
    fields = _mapping(c)
    announced = misc_of(c) & MISC_HAS_BUILD_ID
    if announced and (asks_for_build_ids or not _is_device(c)):
        size = c.take(4)[0]
        if size > 20:
            raise Fault("RECORD-VALUE")
        fields.update(build_id_size=size, build_id=c.take(20)[:size].hex())
    else:
        fields.update(c.fields(4, "maj min"), **c.fields(8, "ino ino_generation"))
    if announced or not _lacks_prot(c):
        fields.update(c.fields(4, "prot flags"))
    return {**fields, "filename": c.cstring()}


def _task(c: Cursor) -> Fields:
    return {**c.fields(4, "pid ppid tid ptid"), "time": c.number(8)}


def _namespaces(c: Cursor) -> Fields:
    fields = {**c.fields(4, "pid tid"), "nr_namespaces": c.number(8)}
    return {**fields,
            "namespaces": c.each(fields["nr_namespaces"], lambda: c.fields(8, "dev inode"))}


def _text_poke(c: Cursor) -> Fields:
    fields = {"addr": c.number(8), **c.fields(2, "old_len new_len")}
    return {**fields, "old_bytes": c.counted(fields["old_len"]).hex(),
            "new_bytes": c.counted(fields["new_len"]).hex()}


def _callchain_deferred(c: Cursor) -> Fields:
    fields = c.fields(8, "cookie nr")
    return {**fields, "ips": c.numbers(8, fields["nr"])}


BODIES: dict[int, Callable[[Cursor], Fields]] = {
    MMAP: lambda c: {**_mapping(c), "filename": c.cstring()},
    2: lambda c: c.fields(8, "id lost"),
    COMM: lambda c: {**c.fields(4, "pid tid"), "comm": c.cstring()},
    EXIT: _task,
    5: lambda c: c.fields(8, "time id stream_id"),
    6: lambda c: c.fields(8, "time id stream_id"),
    FORK: _task,
    READ: lambda c: c.fields(4, "pid tid"),
    11: lambda c: c.fields(8, "aux_offset aux_size flags"),
    12: lambda c: c.fields(4, "pid tid"),
    13: lambda c: c.fields(8, "lost"),
    14: lambda c: {},
    15: lambda c: c.fields(4, "next_prev_pid next_prev_tid"),
    16: _namespaces,
    KSYMBOL: lambda c: {"addr": c.number(8), "len": c.number(4), **c.fields(2, "ksym_type flags"),
                        "name": c.cstring()},
    BPF_EVENT: lambda c: {**c.fields(2, "bpf_type flags"), "id": c.number(4),
                          "tag": c.take(8).hex()},
    19: lambda c: {"id": c.number(8), "path": c.cstring()},
    TEXT_POKE: _text_poke,
    21: lambda c: c.fields(8, "hw_id"),
    22: _callchain_deferred,
}


def _id_at(capture: Capture, stored: bytes, offset: int) -> int:
    if offset < 8:
        raise Fault("RECORD-SHORT")
    return Cursor(stored, capture.order, offset).number(8)


def _event_by_id(capture: Capture, event_id: int) -> Optional[Event]:
    """The event that an id names without doubt."""
    if event_id == 0:
        return capture.events[0]
    owners = capture.owners.get(event_id, [])
    return owners[0] if len({owner.stored for owner in owners}) == 1 else None


def _find_event(capture: Capture, record_type: int, stored: bytes) -> Event:
    events = capture.events
    if not events:
        raise Fault("RECORD-NO-EVENT")
    if len(events) == 1:
        return events[0]
    trailers_differ = len({event.trailer for event in events}) > 1
    place, *others = {event.id_in_sample if record_type == SAMPLE else event.id_in_trailer
                      for event in events}
    if place is None or others:
        if record_type == SAMPLE or trailers_differ:
            raise Fault("RECORD-ID-AMBIGUOUS")
        return events[0]
    event_id = _id_at(capture, stored, place if record_type == SAMPLE else len(stored) - place)
    if event := _event_by_id(capture, event_id):
        return event
    if record_type in (SAMPLE, READ) or trailers_differ:
        raise Fault("RECORD-ID-AMBIGUOUS" if event_id in capture.owners else "RECORD-ID-UNKNOWN")
    return events[0]


def _body_end(capture: Capture, record_type: int, stored: bytes) -> Optional[int]:
    """For the types that RECORD-JUNK-TAIL names."""
    if record_type == KSYMBOL and b"\0" in stored[24:]:
        return align8(stored.index(b"\0", 24) + 1)
    if record_type == TEXT_POKE and len(stored) >= 20:
        return align8(20 + sum(Cursor(stored, capture.order, 16).numbers(2, 2)))
    return 24 if record_type == BPF_EVENT else None


def _without_junk(capture: Capture, record_type: int, stored: bytes) -> bytes:
    body_end = _body_end(capture, record_type, stored)
    if body_end is None:
        return stored
    trailers = {event.trailer for event in capture.events}
    for event in sorted(capture.events, key=lambda event: -event.trailer_size):
        end, place = body_end + event.trailer_size, event.id_in_trailer
        if end <= len(stored) and (
                len(trailers) == 1
                or place and _event_by_id(capture, _id_at(capture, stored, end - place)) is event):
            return stored[:end]
    return stored


def _group_of(capture: Capture, event: Event) -> list[Event]:
    for group in capture.features.get(GROUP_DESC, {}).get("groups", []):
        if 0 <= event.index - group["leader_idx"] < group["nr_members"]:
            return capture.events[group["leader_idx"]:][:group["nr_members"]]
    return []


def kernel_record(capture: Capture, record_type: int, stored: bytes) -> Fields:
    stored = _without_junk(capture, record_type, stored)
    event = _find_event(capture, record_type, stored)
    c = Cursor(stored, capture.order, 8)
    fields = {"event": event.index, "misc": misc_of(c)}
    if record_type == SAMPLE:
        return {**fields, **sample(c, event, _group_of(capture, event))}
    body_end = len(stored) - event.trailer_size
    if body_end < 8:
        raise Fault("RECORD-SHORT")
    body = Cursor(stored[:body_end], capture.order, 8)
    fields.update(_mmap2(body, bool(event.attr["flags"] & ATTR_BUILD_ID)) if record_type == MMAP2
                  else BODIES[record_type](body))
    read = {"read": counters(body, event.attr["read_format"])} if record_type == READ else {}
    trailer = selected(Cursor(stored, capture.order, body_end), TRAILER_FIELDS, event.trailer)
    return {**fields, **read, "sample_id": trailer}
