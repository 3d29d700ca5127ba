"""Cases too large to commit. Those with huge offsets are sparse, and take little disk space."""

from typing import Iterator

from builder.cases import Case, Invalid, Valid
from builder.containers import Directory, File, Pipe
from builder.events import BASIC, EVENT, RUN, Event, S
from builder.fields import u32
from builder.records import ROUND, bad
from builder.streams import Cut, Packed
from builder.zstd import Frame, Raw, Rle

EVENT_WITH_RAW = Event(BASIC | S.RAW)
LARGEST = EVENT_WITH_RAW.sample(raw=[u32(65484), bytes(65484)])


def far_offsets() -> Iterator[Case]:
    for power in (31, 32):
        for name, gap in (("across", 2**power - 400), ("past", 2**power)):
            layout = ("ids", "attrs", gap, "data", "table", "features")
            yield Valid(f"large--data-{name}-2-{power}", f"The data lies {name} offset 2^{power}.",
                        File(layout=layout))
    yield Invalid("RECORD-SHORT--past-2-32", "A fault's offset needs more than 32 bits.",
                  File([*RUN, bad(EVENT.sample().shorter(8))], layout=(2**32, *File.layout)))


def unpacked() -> Iterator[Case]:
    first = Packed([LARGEST], Frame(), Raw(44), Rle())
    rest = Packed([LARGEST], Raw(44), Rle(), times=2**32 // len(LARGEST))
    last = Packed([bad(EVENT.sample())], Raw())
    yield Invalid("RECORD-SHORT--past-4-gib-unpacked", "A fault after 4 GiB of sound samples.",
                  File([first, rest, last], [EVENT_WITH_RAW]), digest=False)


def buffer_edges() -> Iterator[Case]:
    # 4104 is 8 times an odd number, so the records meet each power of two at another phase.
    sample = EVENT_WITH_RAW.sample(raw=[u32(4060), bytes(4060)])
    records = [sample] * (33 * 2**20 // len(sample)) + [ROUND]
    for name, container in (("file", File), ("pipe", Pipe)):
        yield Valid(f"large--33-mib-{name}", "Records across every buffer edge up to 32 MiB.",
                    container(records, [EVENT_WITH_RAW]), digest=False)


def many_files() -> Iterator[Case]:
    members = {f"data.{n}": [Packed([EVENT.sample(n + 1)], Frame(), Raw(20), Cut(), Raw())]
               for n in range(3000)}
    yield Valid("large--3000-compressed-files", "Each file has its own zstd stream.",
                Directory(members=members))
    yield Valid("large--3000-files", "More files than a process may have open by default.",
                Directory(members={name: packed[0].records for name, packed in members.items()}))
