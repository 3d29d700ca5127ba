"""Records, and the user types: those that perf writes itself."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Optional

from .fields import Data, Order, filler, fixed, pack, padded, size_of, u8, u16, u32, u64

PID = 100

Type = IntEnum("Type", {
    "MMAP": 1, "LOST": 2, "COMM": 3, "EXIT": 4, "THROTTLE": 5, "UNTHROTTLE": 6, "FORK": 7,
    "READ": 8, "SAMPLE": 9, "MMAP2": 10, "AUX": 11, "ITRACE_START": 12, "LOST_SAMPLES": 13,
    "SWITCH": 14, "SWITCH_CPU_WIDE": 15, "NAMESPACES": 16, "KSYMBOL": 17, "BPF_EVENT": 18,
    "CGROUP": 19, "TEXT_POKE": 20, "AUX_OUTPUT_HW_ID": 21, "CALLCHAIN_DEFERRED": 22,
    "HEADER_ATTR": 64, "HEADER_EVENT_TYPE": 65, "HEADER_TRACING_DATA": 66, "HEADER_BUILD_ID": 67,
    "FINISHED_ROUND": 68, "ID_INDEX": 69, "AUXTRACE_INFO": 70, "AUXTRACE": 71,
    "AUXTRACE_ERROR": 72, "THREAD_MAP": 73, "CPU_MAP": 74, "STAT_CONFIG": 75, "STAT": 76,
    "STAT_ROUND": 77, "EVENT_UPDATE": 78, "TIME_CONV": 79, "HEADER_FEATURE": 80, "COMPRESSED": 81,
    "FINISHED_INIT": 82, "COMPRESSED2": 83, "BPF_METADATA": 84, "SCHEDSTAT_CPU": 85,
    "SCHEDSTAT_DOMAIN": 86,
})


@dataclass(frozen=True)
class Record:
    type: int
    body: Data = b""
    misc: int = 0
    size: Optional[int] = None  # what the header says, if that is not the truth
    payload: Data = b""  # follows the record, outside its size
    keep: Optional[int] = None  # store only this many bytes
    label: Optional[str] = None  # the name by which an expectation refers to its place
    sound: bool = True

    def __len__(self) -> int:
        return len(self.stored("little"))

    def fields(self) -> Data:
        size = 8 + size_of(self.body) if self.size is None else self.size
        return [u32(self.type), u16(self.misc, size), self.body, self.payload]

    def stored(self, order: Order) -> bytes:
        return pack(self.fields(), order)[:self.keep]

    def longer(self, extra: bytes) -> "Record":
        return replace(self, body=[self.body, extra])

    def shorter(self, by: int) -> "Record":
        size = 8 + size_of(self.body) - by
        return replace(self, size=size, keep=size)


def odd(record: Record) -> Record:
    """The finding is at this record, which is delivered all the same."""
    return replace(record, label="mark")


def bad(record: Record) -> Record:
    """The finding is at this record, which is not delivered."""
    return replace(record, label="mark", sound=False)


ROUND = Record(Type.FINISHED_ROUND)
BUILD_ID = filler(20)


def feature_record(bit: int, content: Data = b"") -> Record:
    return Record(Type.HEADER_FEATURE, [u64(bit), content])


def build_id(filename: Data, length: int = 20, record_type: int = Type.HEADER_BUILD_ID) -> Record:
    body = [u32(-1), BUILD_ID, u8(length, 0, 0, 0), filename]
    return Record(record_type, body, misc=0x8002)


def tracing_data(content: Data, pad: bytes = bytes(4)) -> Record:
    payload = padded(content)
    return Record(Type.HEADER_TRACING_DATA, [u32(size_of(payload)), pad], payload=payload)


def auxtrace(size: int) -> Record:
    return Record(Type.AUXTRACE, [u64(size, 0, 7), u32(0, PID, 0, 0)], payload=filler(size))


def id_index(*ids: int, count: Optional[int] = None) -> Record:
    entries = [u64(event_id, index, index, PID) for index, event_id in enumerate(ids)]
    return Record(Type.ID_INDEX, [u64(len(ids) if count is None else count), entries])


def thread_map(name: str, count: int = 1) -> Record:
    return Record(Type.THREAD_MAP, [u64(count, PID), fixed(name, 16)])


def cpu_map(*data: Data) -> Record:
    return Record(Type.CPU_MAP, padded(data))


def event_update(kind: int, event_id: int, value: Data) -> Record:
    return Record(Type.EVENT_UPDATE, [u64(kind, event_id), value])


def bpf_metadata(name: str, key: str = "version", count: int = 1) -> Record:
    return Record(Type.BPF_METADATA, [fixed(name, 512), u64(count), fixed(key, 64),
                                      fixed("1.0", 256), bytes(16)])
