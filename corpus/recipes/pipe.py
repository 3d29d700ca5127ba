"""Pipe mode."""

from typing import Iterator

from builder.cases import Case, Invalid, Truncated, Valid
from builder.containers import File, Pipe
from builder.events import EVENT, FIRST, RUN, SECOND
from builder.features import NONE, F
from builder.fields import string, u32
from builder.records import bad, feature_record, odd
from builder.streams import Packed

MESSAGE = b"[ perf record: Woken up 1 times to write data ]\n"


def emptiness() -> Iterator[Case]:
    yield Truncated("PIPE-EMPTY--header-only", "A pipe's header and nothing else.", Pipe(), cut=16,
                    at="end")
    yield Valid("PIPE-EMPTY--ok-one-attr", "The header and an attr. A cut here cannot be seen.",
                Pipe([], features=NONE, end_mark=None))


def text() -> Iterator[Case]:
    last = EVENT.sample()
    yield Valid("PIPE-TEXT--at-end", "perf's own message, sent into the stream by 2>&1.",
                Pipe([*RUN, MESSAGE]), at="loose")
    yield Valid("PIPE-TEXT--between-records", "A message between two records.",
                Pipe([*RUN, MESSAGE, last]), at="loose")
    yield Valid("PIPE-TEXT--before-mmap2", "The next record's type is a line feed.",
                Pipe([*RUN, MESSAGE, EVENT.mmap2()]), at="loose")
    yield Valid("PIPE-TEXT--utf-8", "A compiler's message, with its quotation marks.",
                Pipe([*RUN, "gcc: \u2018x\u2019 undeclared\n".encode(), last]), at="loose")
    yield Valid("PIPE-TEXT--before-magic", "A message before the header.",
                Pipe(leading=b"Lowering default frequency rate to 1000.\n"), at=0)
    yield Valid("PIPE-TEXT--four-bytes", "The shortest run that counts as text.",
                Pipe([*RUN, b"ok.\n", last]), at="loose")
    yield Valid("PIPE-TEXT--no-line-end", "The input ends inside a message.",
                Pipe([*RUN, MESSAGE[:20]]), at="loose")
    yield Truncated("RECORD-CUT--three-text-bytes", "Three bytes are too few to be taken for text.",
                    Pipe([*RUN, b"ok\n"]), at="loose")
    yield Valid("PIPE-TEXT--ok-type-is-a-letter", "Record types 64 to 86 are letters in ASCII.",
                Pipe([*RUN, last]))


def header_records() -> Iterator[Case]:
    hostname = feature_record(F.HOSTNAME, string("corpus"))
    for mark in (32, 34, 35, 36):
        yield Valid(f"pipe--end-mark-{mark}", "The empty body marks the end of the features, "
                    "though the id may be a newer feature's.", Pipe(end_mark=mark))
    yield Valid("pipe--no-end-mark", "Features with no end mark, as perf 4.14 sent them.",
                Pipe(end_mark=None))
    yield Valid("pipe--no-features", "Attrs and records only.", Pipe(features=NONE, end_mark=None))
    yield Valid("pipe--late-attr", "A second event arrives after samples of the first.",
                Pipe([*FIRST.run(), SECOND.header_record(), SECOND.sample()], [FIRST]))
    yield Valid("pipe--padded-feature", "A feature padded to a multiple of 8.",
                Pipe([feature_record(F.OSRELEASE, [string("6.1.0"), bytes(4)]), *RUN]))
    yield Valid("FEATURE-DUPLICATE--other-content", "HOSTNAME is sent again, with another name.",
                Pipe([*RUN, odd(feature_record(F.HOSTNAME, string("other")))]))
    yield Valid("FEATURE-DUPLICATE--ok-same-content", "HOSTNAME is sent again, unchanged.",
                Pipe([*RUN, hostname]))
    for number in (0, 256, 2**32 + 3):
        yield Valid(f"FEATURE-ID--{number}", f"A feature with id {number}.",
                    Pipe([*RUN, odd(feature_record(number, u32(1, 2)))]))
    yield Valid("FEATURE-ID--ok-255", "The highest id that a file's bitmap could hold.",
                Pipe([*RUN, feature_record(255, u32(1, 2))]), also=["FEATURE-UNKNOWN"])
    yield Valid("RECORD-MISPLACED--attr-in-file", "HEADER_ATTR in file mode adds no event.",
                File([*RUN, odd(SECOND.header_record()), EVENT.sample()]))
    yield Valid("RECORD-MISPLACED--feature-in-file", "HEADER_FEATURE in file mode.",
                File([*RUN, odd(hostname)]))
    yield Valid("RECORD-MISPLACED--feature-compressed", "HEADER_FEATURE inside compressed data.",
                Pipe([Packed([*RUN, odd(hostname)])]))
    yield Valid("RECORD-MISPLACED--ok-late-in-pipe", "A feature after a pipe's samples.",
                Pipe([*RUN, feature_record(F.OSRELEASE, string("6.1.0"))]))
    yield Invalid("RECORD-NO-EVENT--pipe", "A sample in a pipe that has sent no attr.",
                  Pipe([bad(EVENT.sample())], events=[]))
    yield Invalid("RECORD-NO-EVENT--file", "A COMM in a file that has no attr.",
                  File([RUN[-1], bad(EVENT.comm())], events=[]))
    yield Invalid("RECORD-NO-EVENT--compressed", "The attr comes after a compressed sample.",
                  Pipe([Packed([bad(EVENT.sample())]), EVENT.header_record()], [],
                       {**NONE, F.COMPRESSED: None}, end_mark=None), also=["ZSTD-FEATURE-MISSING"])
    yield Valid("RECORD-NO-EVENT--ok-attr-just-before", "The attr comes just before the sample.",
                Pipe([EVENT.header_record(), EVENT.sample()], events=[]))
