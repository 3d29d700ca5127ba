"""A reader's limits. Most of these files are valid without the options in their expectation."""

from typing import Iterator

from builder.cases import Case, Limit, Valid
from builder.containers import File, Pipe
from builder.events import EVENT, FIRST, RUN, SECOND
from builder.features import NONE
from builder.records import bad
from builder.streams import Cut, Packed
from builder.zstd import Frame, Raw

TWO_EVENTS = File(FIRST.run(), (FIRST, SECOND))  # with two ids each


def _framed(frame: Frame, readable: bool) -> File:
    return File([*RUN, Packed([EVENT.sample()], frame, Raw(), Cut(bad=not readable))])


def counts() -> Iterator[Case]:
    for rule, option, needed in (("LIMIT-ATTRS", "--max-attrs", 2), ("LIMIT-IDS", "--max-ids", 4)):
        yield Limit(f"{rule}--file", "One more than the limit.", TWO_EVENTS, at=None,
                    readable=False, options=[option, str(needed - 1)])
        yield Limit(f"{rule}--pipe", "The second HEADER_ATTR passes the limit.",
                    Pipe([bad(SECOND.header_record())], [FIRST], NONE, end_mark=None),
                    options=[option, str(needed - 1)])
        yield Valid(f"{rule}--ok-at-limit", "Exactly the limit.", TWO_EVENTS,
                    options=[option, str(needed)])


def sizes() -> Iterator[Case]:
    yield Limit("LIMIT-WINDOW--default", "The next window above 128 MiB, the default limit.",
                _framed(Frame(27, eighths=1), False))
    yield Limit("LIMIT-WINDOW--largest", "The largest window that zstd can state: 3.75 TiB.",
                _framed(Frame(41, eighths=7), False))
    yield Limit("LIMIT-WINDOW--one-byte", "The window is one byte more than the limit.",
                _framed(Frame(19), False), options=["--max-window", str(2**19 - 1)])
    yield Valid("LIMIT-WINDOW--ok-at-limit", "The window is exactly the limit.",
                _framed(Frame(19), True), options=["--max-window", str(2**19)])
    yield Valid("LIMIT-WINDOW--ok-level-22", "The window of perf's highest level, 128 MiB.",
                _framed(Frame(27), True))
    yield Limit("LIMIT-UNPACKED--one-byte", "40 bytes unpacked, and a limit of 39.",
                _framed(Frame(), False), options=["--max-unpacked", "39"])
    yield Valid("LIMIT-UNPACKED--ok-at-limit", "40 bytes unpacked, and a limit of 40.",
                _framed(Frame(), True), options=["--max-unpacked", "40"])
    memory = ["--max-memory", str(16 << 20)]
    yield Limit("LIMIT-MEMORY--window", "A window of 32 MiB, and 16 MiB of memory.",
                _framed(Frame(25), False), at=None, options=memory)
    yield Valid("LIMIT-MEMORY--ok-small-window", "A window of 512 KiB, and 16 MiB of memory.",
                _framed(Frame(19), True), options=memory)
