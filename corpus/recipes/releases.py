"""Sound files that only some releases of perf read."""

from typing import Iterator

from builder.cases import Case, Invalid, Valid
from builder.containers import Directory, File, Pipe
from builder.events import BASIC, EVENT, RUN, Event, S
from builder.features import F, Features
from builder.fields import u32
from builder.records import Record, Type, odd
from builder.streams import Cut, Packed, type_83
from builder.zstd import Frame, Raw


def _with_field(bit: S) -> File:
    event = Event(BASIC | bit)
    return File(event.run(), [event])


def needs() -> Iterator[Case]:
    yield Valid("NEEDS-ATTR-SIZE--120", "An attr larger than perf 5.2's.",
                File(events=[Event(size=120)]), at="attr 0")
    yield Valid("NEEDS-ATTR-SIZE--ok-112", "An attr of perf 5.2's size.", File())
    yield Valid("NEEDS-SAMPLE-FIELD--cgroup", "A field that perf 5.2 does not know.",
                _with_field(S.CGROUP), at=None)
    yield Valid("NEEDS-SAMPLE-FIELD--ok-phys-addr", "The newest field that perf 5.2 knows.",
                _with_field(S.PHYS_ADDR))
    yield Valid("NEEDS-RECORD-TYPE--finished-init", "Type 82 came with perf 6.0.",
                File([odd(Record(Type.FINISHED_INIT)), *RUN]))
    yield Valid("NEEDS-RECORD-TYPE--compressed2", "Type 83 came with perf 6.16.",
                File([Packed(RUN, carrier=type_83)]), at="compressed")
    yield Valid("NEEDS-RECORD-TYPE--ok-compressed", "Type 81 came with perf 5.2.",
                File([Packed(RUN)]))
    newer: Features = {F.E_MACHINE: u32(62, 0)}
    yield Valid("NEEDS-FEATURE--in-pipe", "In a pipe, perf refuses an unknown feature.",
                Pipe(features=newer, end_mark=34), at=None)
    yield Valid("NEEDS-FEATURE--ok-in-file", "In a file, perf passes over such a feature.",
                File(features=newer))
    yield Valid("NEEDS-DIRECTORY--threads", "A directory.",
                Directory(members={"data.0": EVENT.samples(1, 2, 3)}), at=None)
    yield Valid("NEEDS-DIRECTORY--ok-file", "The same records in a file.", File(RUN[:-1]))
    samples = [EVENT.sample(1), odd(EVENT.sample(2))]
    yield Valid("NEEDS-INNER-SPLIT--one-byte", "A sample spans two compressed records.",
                File([Packed(samples, Frame(), Raw(41), Cut(), Raw())]), at=None)
    yield Valid("NEEDS-INNER-SPLIT--ok-whole", "Each compressed record holds a whole sample.",
                File([Packed(samples, Frame(), Raw(40), Cut(), Raw())]))
    yield Valid("NEEDS-BYTE-SWAP--pipe", "Before 7.2, perf does not swap a feature's id.",
                Pipe(order="big"), at=None)
    yield Valid("NEEDS-BYTE-SWAP--ok-file", "Every perf swaps a file with type 81.",
                File([Packed(RUN)], order="big"))


def targets() -> Iterator[Case]:
    for size, release, newer in ((136, "6.1", "6.3"), (144, "6.12", "6.19")):
        capture = File(events=[Event(size=size)])
        yield Invalid(f"TARGET-UNREADABLE--attr-{size}", f"perf {release} refuses this attr size.",
                      capture, at=None, options=["--target", f"perf-{release}"])
        yield Valid(f"TARGET-UNREADABLE--ok-attr-{size}", f"perf {newer} reads this attr size.",
                    capture, options=["--target", f"perf-{newer}"])
