"""Valid files that mix the format's options at random, most of them as perf never would."""

from dataclasses import replace
from random import Random
from typing import Iterator, Sequence, Union

from builder.cases import Case, Valid
from builder.containers import Capture, Directory, File, Pipe
from builder.events import BRANCH_COUNTERS, BRANCH_HW_INDEX, Event, Format, S
from builder.fields import ORDERS, text, u32, u64
from builder.records import ROUND, Record, auxtrace, thread_map
from builder.streams import Cut, Item, Packed, type_81, type_83
from builder.zstd import Frame, Raw, Step, skippable


def _event(random: Random, number: int) -> Event:
    fields = random.getrandbits(25) & ~int(random.choice((S.WEIGHT, S.WEIGHT_STRUCT)))
    return Event(fields | S.IDENTIFIER, ids=[number + 1],
                 read_format=random.getrandbits(5) | Format.ID,
                 branch_sample_type=random.getrandbits(20) & (BRANCH_HW_INDEX | BRANCH_COUNTERS))


def _record(random: Random, events: Sequence[Event]) -> Record:
    """All have one time, so that no round's promise is broken."""
    event, time = random.choice(events), u64(1000)
    if random.random() < 0.2:
        return event.comm(text("x" * random.randrange(16)), time=time)
    raw, depth = 8 * random.randrange(100) + 4, random.randrange(20)
    return event.sample(time=time, raw=[u32(raw), random.randbytes(raw)],
                        callchain=u64(depth, *range(depth)))


def _packed(random: Random, records: Sequence[Record]) -> Packed:
    """Each compressed record yields some bytes, and a frame ends only where one of them does."""
    steps: list[Union[Step, Cut, Record]] = []
    left, closed = sum(map(len, records)), True
    while left:
        if closed:
            steps += [skippable(b"skip")] * random.randrange(2)
            steps.append(Frame(random.randrange(13, 21), checksum=random.random() < 0.5))
        size = min(left, random.randrange(1, random.choice((16, 256, 8192))))
        left, closed = left - size, random.random() < 0.2
        steps += [Raw(size, last=closed), Cut(carrier=random.choice((type_81, type_83)))]
        if left and random.random() < 0.3:
            steps.append(random.choice((ROUND, thread_map("demo"), auxtrace(16))))
    return Packed(records, *steps)


def _items(random: Random, events: Sequence[Event]) -> list[Item]:
    records = [_record(random, events) for _ in range(random.randrange(3, 20))]
    return [records[0], _packed(random, records[1:])] if random.random() < 0.8 else [*records]


def _capture(random: Random) -> Capture:
    size = random.randrange(104, 177, 8)
    events = [replace(_event(random, n), size=size) for n in range(random.randrange(1, 4))]
    items, order = _items(random, events), random.choice(ORDERS)
    members = {f"data.{n}": _items(random, events) for n in range(random.randrange(1, 3))}
    return random.choice((File(items, events, order=order), Pipe(items, events, order=order),
                          Directory(items, events, order=order, members=members)))


def cases(count: int) -> Iterator[tuple[str, Case]]:
    for seed in range(count):
        yield "seeded", Valid(f"seeded--{seed}", f"Made from seed {seed}.", _capture(Random(seed)))
