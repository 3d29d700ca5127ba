"""Stack copies can hold a row of false records, one in each sample. None is a place to resume."""

import unittest
from dataclasses import replace
from itertools import product

from builder.events import BASIC, Event, S
from builder.fields import pack, u16, u32, u64
from builder.records import Type
from rescue import FORMS, RescueTest, overwritten, place, stored_samples
from support import Parsed

STACKS = Event(BASIC | S.STACK_USER)
SIDE_RECORDS = [STACKS.comm(), STACKS.mmap2()]
STACK_SIZE, FALSE_RECORD_AT = 1024, 512
FIRST_LOST, LAST_LOST = 50, 55


def sample(number, false_record=b"", before_it=b""):
    stack = (before_it.rjust(FALSE_RECORD_AT, b"\0") + false_record).ljust(STACK_SIZE, b"\0")
    built = STACKS.sample(number + 1, stack_user=[u64(STACK_SIZE), stack, u64(0)])
    return replace(built, label=f"sample {number}")


class FalseRows(RescueTest):
    def assert_ignored(self, container, order, false_record, before_the_first=b""):
        """Zeros end inside a sample, just before the false records that it holds."""
        samples = [sample(0), *(sample(n, false_record, before_the_first * (n == LAST_LOST))
                                for n in range(1, 100))]
        capture = container([*SIDE_RECORDS, *samples], [STACKS], order=order)
        start, last = (place(capture, f"sample {n}") for n in (FIRST_LOST, LAST_LOST))
        damaged = overwritten(capture, start, bytes(last + 64 - start))
        stored = stored_samples(capture)
        # The sample before the zeros ends in zeros itself, as do its like, so it counts as whole.
        expected = stored[:FIRST_LOST] + stored[LAST_LOST + 1:]
        output = self.assert_rescued(damaged, "DATA-ZEROS", expected)
        self.assertEqual([kind for kind in Parsed(output.read_bytes()).types() if kind < 64],
                         [Type.COMM, Type.MMAP2, *[Type.SAMPLE] * len(expected)])

    def test_headers_that_have_the_size_of_a_sample_by_chance(self):
        kinds = (Type.KSYMBOL, Type.CGROUP, Type.COMPRESSED)
        for (container, order), kind in product(FORMS, kinds):
            with self.subTest(container=container.__name__, order=order, kind=kind):
                size = len(sample(0).stored(order))
                self.assert_ignored(container, order, pack([u32(kind), u16(0, size)], order))

    def test_older_samples_that_the_ring_buffer_has_left(self):
        for container, order in FORMS:
            with self.subTest(container=container.__name__, order=order):
                self.assert_ignored(container, order, sample(0).stored(order)[:64])

    def test_older_side_records_that_lead_to_such_samples(self):
        for container, order in FORMS:
            with self.subTest(container=container.__name__, order=order):
                self.assert_ignored(container, order, sample(0).stored(order)[:64],
                                    b"".join(record.stored(order) for record in SIDE_RECORDS))


if __name__ == "__main__":
    unittest.main()
