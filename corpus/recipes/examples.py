"""The files that spec/examples.md works through: as small as a useful file can be."""

from typing import Iterator

from builder.cases import Case, Valid
from builder.containers import File, Pipe
from builder.events import Event, S
from builder.features import NONE, F, Features
from builder.fields import string, u32
from builder.records import ROUND
from builder.streams import Cut, Packed, type_83
from builder.zstd import Frame, Raw

EVENT = Event(S.IP | S.TID | S.TIME, ids=[11], size=64)
FEATURES: Features = {**NONE, F.HOSTNAME: string("corpus", 4), F.NRCPUS: u32(2, 2)}
SAMPLES = EVENT.samples(1, 2)


def examples() -> Iterator[Case]:
    yield Valid("example--file", "Two samples in file mode.",
                File([*SAMPLES, ROUND], [EVENT], FEATURES))
    yield Valid("example--big-endian", "The same from a big-endian machine.",
                File([*SAMPLES, ROUND], [EVENT], FEATURES, "big"))
    yield Valid("example--pipe", "The same in pipe mode.",
                Pipe([*SAMPLES, ROUND], [EVENT], FEATURES))
    yield Valid("example--compressed", "The same in one compressed record.",
                File([Packed(SAMPLES), ROUND], [EVENT], FEATURES))
    yield Valid("example--split", "The same in two type 83 records, which cut the second sample.",
                Pipe([Packed(SAMPLES, Frame(), Raw(48), Cut(), ROUND, Raw(), carrier=type_83)],
                     [EVENT], FEATURES))
