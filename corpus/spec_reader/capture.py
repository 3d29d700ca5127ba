"""What has been read of a capture so far."""

from dataclasses import dataclass, field
from typing import Optional

from .cursor import Fault, Fields, Order
from .events import Event

# spec/reading.md: the verdicts, the gravest first. An error that is not listed is `invalid`.
VERDICTS: dict[str, set[str]] = {
    "io-error": {"SYSTEM-FAILURE"},
    "invalid": set(),
    "limit": {"LIMIT-ATTRS", "LIMIT-IDS", "LIMIT-UNPACKED", "LIMIT-WINDOW", "SYSTEM-MEMORY"},
    "unsupported": {"ATTR-LAYOUT", "DIALECT-GOOGLE-PIPE", "DIR-VERSION", "FILE-VERSION-1",
                    "SAMPLE-REGS-ABI", "ZSTD-DISABLED"},
    "truncated": {"ATTR-CUT", "DATA-CUT", "DATA-UNFINISHED", "DIR-FILES-MISSING", "FEATURE-CUT",
                  "HEADER-CUT", "PIPE-EMPTY", "RECORD-CUT", "ZSTD-BLOCK-CUT", "ZSTD-INNER-CUT"},
}


def verdict_of(rule: str) -> str:
    return next((verdict for verdict, rules in VERDICTS.items() if rule in rules), "invalid")


@dataclass(frozen=True)
class Limits:
    max_attrs: int = 2**17
    max_ids: int = 2**25
    max_window: int = 2**27
    max_unpacked: int = 2**24  # low, because every record is kept


@dataclass
class Record:
    type: int
    stored: bytes  # with its payload
    fields: Fields
    file: int  # 0, or the number of a directory's later file


@dataclass
class Capture:
    limits: Limits
    order: Order = "little"
    is_pipe: bool = False
    dialect: str = "perf"  # also for linux-tracepoints, which is read alike
    has_lost_attrs: bool = False
    events: list[Event] = field(default_factory=list)
    owners: dict[int, list[Event]] = field(default_factory=dict)  # the events that list an id
    id_count: int = 0
    feature_bits: set[int] = field(default_factory=set)
    features: dict[int, Fields] = field(default_factory=dict)
    unpacked: int = 0
    records: list[Record] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return min(map(verdict_of, self.errors), key=list(VERDICTS).index, default="valid")

    def add_event(self, event: Event, ids: list[int]) -> None:
        if len(self.events) >= self.limits.max_attrs:
            raise Fault("LIMIT-ATTRS")
        self.add_ids(event, ids)
        event.index = len(self.events)
        self.events.append(event)

    def add_ids(self, event: Event, ids: list[int]) -> None:
        self.id_count += len(ids)
        if self.id_count > self.limits.max_ids:
            raise Fault("LIMIT-IDS")
        event.ids += ids
        for event_id in ids:
            self.owners.setdefault(event_id, []).append(event)

    def name_event(self, index: int, name: Optional[str]) -> None:
        """The first name that is given stands."""
        if index < len(self.events) and self.events[index].name is None:
            self.events[index].name = name
