"""Corners of the specification, in which the library and the Python reader give its verdict."""

import json
import subprocess
import unittest
from dataclasses import replace

import spec_reader
from builder.containers import File, Pipe
from builder.events import EVENT, FIRST, RUN, SECOND
from builder.features import NONE, F
from builder.fields import string, strings, u32, u64
from builder.records import Record, feature_record
from recipes.dialects import EVENT_ID, KERNEL_SYMBOL, SIMPLEPERF, SPLIT, SPLIT_END
from support import PROGRAM, scratch

WHOLE = Record(KERNEL_SYMBOL, [u32(4), b"text"]).stored("little")
# Only simpleperf takes misc for a part of the size, so only it refuses one and reads the other.
PROBE = Record(40000, b"", 1, 8)
LONG_PROBE = Record(40000, b"\xff\0" * 32768, 1, 8)


def split(*pieces):
    return File([*(Record(SPLIT, piece) for piece in pieces), Record(SPLIT_END)],
                features=SIMPLEPERF)


class Corners(unittest.TestCase):
    def assert_errors(self, capture, *rules, verdict="invalid"):
        """Returns the library's answer."""
        path = scratch(self) / "perf.data"
        path.write_bytes(capture.build().content())
        done = subprocess.run([*PROGRAM, "check", "--json", path],
                              capture_output=True, check=False)
        ours = json.loads(done.stdout)
        for answer in ours, spec_reader.read(path):
            self.assertEqual(answer["verdict"], verdict if rules else "valid", answer["findings"])
            self.assertLessEqual({*rules}, {finding["rule"] for finding in answer["findings"]})
        return ours

    def assert_dialect(self, capture, dialect):
        self.assertEqual(self.assert_errors(capture)["dialect"], dialect)

    def test_a_split_record_can_be_cut_within_its_header(self):
        for cut in range(9):
            self.assert_errors(split(WHOLE[:cut], WHOLE[cut:]))
            self.assert_errors(split(WHOLE[:cut], WHOLE[cut:-1]), "DIALECT-SPLIT")

    def test_pieces_must_hold_a_header(self):
        for size in range(8):
            self.assert_errors(split(WHOLE[:size]), "DIALECT-SPLIT")

    def test_a_magic_at_a_pipes_end_is_not_text(self):
        for magic in b"PERFILE2", b"2ELIFREP":
            self.assert_errors(Pipe([*RUN, magic[:-1]]))
            for rest in b"", b"\n":
                self.assert_errors(Pipe([*RUN, magic + rest]), "RECORD-CUT", verdict="truncated")

    def test_clock_data_of_version_0_is_opaque_at_any_size(self):
        for size in (4, 8, 16, 24, 32):
            self.assert_errors(File(RUN, features={F.CLOCK_DATA: bytes(size)}))

    def test_id_0_finds_the_first_events_trailer_before_junk(self):
        symbol = replace(FIRST, ids=(0,)).ksymbol().longer(u64(99, 99, 99))
        self.assert_errors(File([symbol], (FIRST, SECOND)))

    def test_id_0_before_junk_is_not_that_of_another_event_that_lists_it(self):
        second = replace(SECOND, ids=(0,))
        self.assert_errors(File([second.ksymbol().longer(u64(99))], (FIRST, second)),
                           "RECORD-ID-UNKNOWN")

    def test_an_ambiguous_id_does_not_tell_where_junk_starts(self):
        shared = FIRST.ids[0]
        first, second = replace(FIRST, ids=(90, shared)), replace(SECOND, ids=(shared,))
        self.assert_errors(File([first.ksymbol().longer(u64(shared))], (first, second)))

    def test_an_id_that_event_id_gives_to_another_event_is_ambiguous_from_then_on(self):
        def capture(*records):
            return File(records, (FIRST, SECOND), features=SIMPLEPERF)

        again, moved = (Record(EVENT_ID, u64(1, index, FIRST.ids[0])) for index in (0, 1))
        self.assert_errors(capture(again, *FIRST.samples(1, 2)))
        self.assert_errors(capture(*FIRST.samples(1, 2), moved))
        self.assert_errors(capture(moved, *FIRST.samples(1, 2)), "RECORD-ID-AMBIGUOUS")

    def test_attrs_that_differ_only_in_an_unknown_tail_make_an_id_ambiguous(self):
        first, second = (replace(FIRST, size=256, at={248: u64(tail)}) for tail in (0, 1))
        self.assert_errors(File(first.samples(1), (first, first)))
        self.assert_errors(File(first.samples(1), (first, second)), "RECORD-ID-AMBIGUOUS")

    def test_of_two_dialects_signs_the_higher_row_decides(self):
        bare = {**NONE, F.ARCH: string("aarch64"), F.CMDLINE: string("hiperf record")}
        self.assert_dialect(File([PROBE], features={**bare, 192: b"1"}), "hiperf")
        self.assert_dialect(File([PROBE], features={**bare, 130: b"1", 192: b"1"}), "hiperf")
        for bit in 130, 192:
            capture = File([PROBE], features={F.CMDLINE: strings("tool"), bit: b"1"})
            self.assert_dialect(replace(capture, entry_size=EVENT.size), "gramine-akaros")

    def test_the_programs_name_outranks_the_rows(self):
        named = File([LONG_PROBE], features=SIMPLEPERF, entry_size=EVENT.size)
        self.assert_dialect(named, "simpleperf")

    def test_in_a_pipe_the_latest_sign_decides(self):
        def pipe(*records):
            return Pipe(records, features=NONE, end_mark=None)

        simpleperf, hiperf, other = (feature_record(bit, b"1") for bit in (130, 192, 250))
        named = feature_record(F.CMDLINE, SIMPLEPERF[F.CMDLINE])
        self.assert_dialect(pipe(simpleperf, hiperf, other, PROBE), "hiperf")
        self.assert_dialect(pipe(hiperf, simpleperf, other, LONG_PROBE), "simpleperf")
        self.assert_dialect(pipe(named, hiperf, other, PROBE), "hiperf")
        self.assert_dialect(pipe(simpleperf, hiperf, simpleperf, PROBE), "hiperf")


if __name__ == "__main__":
    unittest.main()
