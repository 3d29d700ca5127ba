"""Cases too large to commit. Those with huge offsets are sparse, and take little disk space."""

from typing import Iterator

from builder.cases import Case, Invalid, Valid
from builder.containers import Directory, File, Pipe
from builder.events import BASIC, EVENT, RUN, Event, S
from builder.features import F
from builder.fields import Data, pack, string, u32, u64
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


def feature_counts() -> Iterator[Case]:
    """Both sides of each count that perf limits in a feature."""
    name = pack(string("0", 1), "little")
    limits: dict[int, tuple[int, Data, Data]] = {  # the limit, what precedes the count, one entry
        F.CMDLINE: (2**20, b"", name),
        F.NUMA_TOPOLOGY: (4096, b"", [u32(0), u64(2, 1), name]),
        F.PMU_MAPPINGS: (4096, b"", [u32(1), name]),
        F.CACHE: (32768, u32(1), [u32(1, 64, 64, 8), name * 3]),
        F.BPF_PROG_INFO: (131072, b"", [u32(0, 0), u64(0)]),
        F.BPF_BTF: (131072, b"", u32(1, 0)),
        F.HYBRID_TOPOLOGY: (4096, b"", name * 2),
        F.PMU_CAPS: (4096, b"", [u32(1), name * 3]),
    }
    for bit, (limit, before, entry) in limits.items():
        for prefix, count in (("ok-", limit), ("", limit + 1)):
            content = [before, u32(count), pack(entry, "little") * count]
            yield Valid(f"FEATURE-VALUE--{prefix}count-in-{bit:d}",
                        f"{count} entries in {F(bit).name}.", File(features={bit: content}),
                        at=f"feature {bit:d}")
