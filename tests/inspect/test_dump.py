"""`dump`: its JSON, filters, order, and behaviour on damaged input and closed pipes."""

import select
import signal
import subprocess
import unittest

from builder.containers import Directory, File, Pipe
from builder.events import BASIC, BRANCH_ANY, BRANCH_COUNTERS, EVENT, Event, S
from builder.features import F
from builder.fields import filler, padded, string, u32, u64
from builder.records import ROUND, Record, Type, auxtrace, feature_record
from builder.streams import Packed
from support import PROGRAM, CaptureTest, lines_of, needs_zstd, run

SECOND = 10**9


def sample(pid, time):
    return EVENT.sample(tid=u32(pid, pid + 1), time=u64(time))


def times_of(records):
    return [int(record["time"]) for record in records if record["type"] == "SAMPLE"]


class Json(CaptureTest):
    def test_a_sample_has_the_kernels_names_and_wide_fields_are_strings(self):
        path = self.save(File([EVENT.sample(ip=u64(2**64 - 16), time=u64(2**53 + 1))]))
        [record] = self.objects("dump", path)
        offset = int.from_bytes(path.read_bytes()[40:48], "little")
        self.assertEqual(record, {
            "schema": 1, "type": "SAMPLE", "type_id": 9, "location": {"offset": offset}, "event": 0,
            "misc": 2, "size": 40, "ip": "0xfffffffffffffff0", "pid": 100, "tid": 100,
            "time": "9007199254740993", "period": "1000"})

    def test_bytes_adds_the_record_as_stored_and_its_payload(self):
        trace = auxtrace(40)
        [record] = self.objects("dump", "--bytes", self.save(File([trace], order="big")))
        self.assertEqual(len(record["payload"]), 80)
        self.assertEqual(record["bytes"] + record["payload"], trace.stored("big").hex())

    @needs_zstd
    def test_an_inner_record_has_its_place_among_the_unpacked_bytes(self):
        path = self.save(File([Packed(EVENT.samples(1, 2))]))
        carrier, *inner = self.objects("dump", "--carriers", path)
        self.assertEqual(carrier["type"], "COMPRESSED")
        self.assertEqual([record["location"] for record in inner], [
            {**carrier["location"], "unpacked_offset": 0, "record_index": 0},
            {**carrier["location"], "unpacked_offset": 40, "record_index": 1}])
        self.assertEqual(self.objects("dump", path), inner)
        self.assertEqual(self.objects("dump", "--type", "COMPRESSED", path), [carrier])


class Text(CaptureTest):
    def test_hostile_names_stay_text_in_every_form(self):
        name = b'\x1b[2J"\\\n\xff\xc2\x9b\xe2\x80\xae'
        path = self.save(File([EVENT.comm(padded(name + b"\0"))]))
        for form in ((), ("--json",), ("--hex",)):
            self.assertRegex(self.output("dump", *form, path), r"\A[ -~\n]*\Z")
        self.assertIn(r'comm="\x1b[2J\"\\\x0a\xff\xc2\x9b\xe2\x80\xae"', self.output("dump", path))
        self.assertEqual(self.objects("dump", path)[0]["comm"], '\x1b[2J"\\\n\\xff\x9b\u202e')

    def test_an_escaped_event_name_is_whole_wherever_the_output_buffer_ends(self):
        described = [u32(1, EVENT.size), EVENT.attr(), u32(2), string("\x1b" * 32), u64(11, 12)]
        records = [EVENT.sample(1), EVENT.sample(1), ROUND] * 1000
        path = self.save(File(records, features={F.EVENT_DESC: described}))
        title = " SAMPLE event=" + r"\x1b" * 32 + " "
        self.assertEqual(self.output("dump", path).count(title), 2000)

    def test_long_bytes_are_cut_short_unless_asked_for(self):
        event = Event(BASIC | S.RAW)
        raw = bytes(range(100))
        path = self.save(File([event.sample(raw=[u32(100), raw])], [event]))
        self.assertIn(f" raw={raw[:32].hex()}...(100 bytes)\n", self.output("dump", path))
        self.assertIn(f" raw={raw.hex()}\n", self.output("dump", "--bytes", path))


class Filters(CaptureTest):
    def setUp(self):
        super().setUp()
        # The FORK is about process 8, though process 7 was running.
        fork = EVENT.record(Type.FORK, [u32(8, 7, 8, 7), u64(SECOND)], tid=u32(7, 7))
        lost = EVENT.record(Type.LOST, u64(11, 5), tid=u32(7, 7))
        self.path = self.save(File([
            fork, lost, sample(7, 3 * SECOND), sample(8, SECOND + 1), sample(9, 2 * SECOND),
            Record(200, filler(8)), ROUND]))

    def kept(self, *options):
        return [record["type"] + str(record.get("pid", ""))
                for record in self.objects("dump", *options, self.path)]

    def test_type_by_name_or_number(self):
        self.assertEqual(self.kept("--type", "FORK,LOST"), ["FORK8", "LOST"])
        self.assertEqual(self.kept("--type", "perf_record_fork", "--type", "68"),
                         ["FORK8", "FINISHED_ROUND"])
        self.assertEqual(self.kept("--type", "unknown"), ["UNKNOWN"])
        self.assertEqual(self.kept("--type", "MMAP"), [])

    def test_pid_is_the_records_own_before_its_trailers(self):
        self.assertEqual(self.kept("--pid", "7"), ["LOST", "SAMPLE7"])
        self.assertEqual(self.kept("--pid", "8,9"), ["FORK8", "SAMPLE8", "SAMPLE9"])

    def test_time_includes_both_ends(self):
        self.assertEqual(self.kept("--time", "1.000000001,2"), ["SAMPLE8", "SAMPLE9"])
        self.assertEqual(self.kept("--time", "1.000000002,1999999999ns"), [])
        self.assertEqual(self.kept("--time", "2.5,"), ["SAMPLE7"])
        self.assertEqual(self.kept("--time", ",500ns"), ["FORK8", "LOST"])

    def test_filters_combine_and_the_limit_counts_what_passes(self):
        self.assertEqual(self.kept("--type", "SAMPLE", "--pid", "7,8", "--time", "2,"), ["SAMPLE7"])
        self.assertEqual(self.kept("--type", "SAMPLE", "--limit", "2"), ["SAMPLE7", "SAMPLE8"])
        self.assertEqual(self.kept("--type", "SAMPLE", "--sort", "time", "-n", "1"), ["SAMPLE8"])
        self.assertEqual(self.kept("--limit", "0"), [])

    def test_wrong_values_are_named(self):
        for options, saying in (
                (("--type", "SAMPEL"), "did you mean SAMPLE"), (("--type", "SAMPLE,"), "--type"),
                (("--type", "4294967296"), "4294967296"), (("--pid", "7x"), "'7x'"),
                (("--time", "5"), "START,END"), (("--time", "1.0000000001,"), "START,END"),
                (("--time", "18446744074,"), "START,END"), (("--time", "2,1"), "ends before"),
                (("--sort", "pid"), "'pid'"), (("--limit", "x"), "--limit"),
                (("--hex", "--json"), "together"), (("--at", "0", "--pid", "1"), "together"),
                (("--at", "0x"), "location"), (("--at", "0x10+"), "location")):
            with self.subTest(options):
                self.assert_refused("dump", *options, self.path, saying=saying)


class Order(CaptureTest):
    def test_rounds_overlap_and_equal_times_keep_their_order(self):
        path = self.save(File([sample(1, 30), sample(2, 10), ROUND, sample(3, 20), sample(4, 30),
                               ROUND, sample(5, 30), sample(6, 40), ROUND]))
        records = self.objects("dump", "--sort", "time", "--type", "SAMPLE", path)
        self.assertEqual([record["pid"] for record in records], [2, 3, 1, 4, 5, 6])
        self.assertEqual(times_of(self.objects("dump", path)), [30, 10, 20, 30, 30, 40])

    @needs_zstd
    def test_a_directorys_files_are_merged(self):
        path = self.save(Directory([], members={"data.0": [Packed(EVENT.samples(1, 4, 5))],
                                                "data.1": [Packed(EVENT.samples(2, 3, 6))]}))
        records = self.objects("dump", "--sort", "time", path)
        self.assertEqual(times_of(records), [1000, 2000, 3000, 4000, 5000, 6000])
        self.assertEqual("".join(record["location"]["file"][-1] for record in records), "011001")

    def test_a_sample_that_waits_keeps_the_layout_from_before_a_late_feature(self):
        fields = BASIC | S.IDENTIFIER | S.BRANCH_STACK
        leader = Event(fields, branch_sample_type=BRANCH_ANY | BRANCH_COUNTERS)
        member = Event(fields, ids=(21,), branch_sample_type=BRANCH_ANY)
        group = feature_record(F.GROUP_DESC, [u32(1), string("g"), u32(0, 2)])
        path = self.save(Pipe([member.sample(1), group, leader.sample(2)], [leader, member],
                              end_mark=None))
        for order in ((), ("--sort", "time")):
            samples = self.objects("dump", "--type", "SAMPLE", *order, path)
            self.assertEqual([(len(sample["branches"]), "branch_counters" in sample)
                              for sample in samples],
                             [(2, False), (2, True)])


class Endings(CaptureTest):
    def test_sound_records_come_before_the_finding(self):
        path = self.save(Pipe(EVENT.samples(1, 2, 3)))
        path.write_bytes(path.read_bytes()[:-1])
        for order in ((), ("--sort", "time")):
            done = subprocess.run([*PROGRAM, "dump", "--type", "SAMPLE", *order, path], text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            self.assertEqual(done.returncode, 3)
            self.assertRegex(done.stdout, r"\A(0x\w+ SAMPLE .*\n){2}.*error\[RECORD-CUT\]")

    def test_a_missing_input_is_an_io_failure(self):
        for command in (["dump"], ["dump", "--hex"], ["dump", "--at", "0"], ["info"]):
            done = run(*command, cwd=self.folder)
            self.assertEqual((done.returncode, done.stdout), (6, ""))
            self.assertIn("perf.data", done.stderr)

    def test_a_full_disk_is_an_io_failure(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([*PROGRAM, "dump", self.save(File())], stdout=full, text=True,
                                  stderr=subprocess.PIPE, check=False)
        self.assertEqual(done.returncode, 6)
        self.assertIn("No space left", done.stderr)

    def start_on_a_live_pipe(self, **options):
        dump = subprocess.Popen([*PROGRAM, "dump", "--type", "SAMPLE", "-"], bufsize=0,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE, **options)
        self.addCleanup(dump.__exit__, None, None, None)
        self.addCleanup(dump.kill)
        dump.stdin.write(Pipe([EVENT.sample(1), ROUND]).build().content())
        self.assertTrue(select.select([dump.stdout], [], [], 60)[0], "the round was held back")
        self.assertEqual(len(lines_of(dump.stdout.read(4096).decode())), 1)
        return dump

    def test_it_ends_quietly_when_its_reader_does_though_input_is_still_open(self):
        # Python ignores SIGPIPE, and passes that on unless it restores signals.
        for restore_signals in (True, False):
            dump = self.start_on_a_live_pipe(restore_signals=restore_signals)
            dump.stdout.close()
            dump.stdin.write(EVENT.sample(2).stored("little") + ROUND.stored("little"))
            self.assertIn(dump.wait(60), (0, 6, -signal.SIGPIPE))
            self.assertEqual(dump.stderr.read(), b"")


if __name__ == "__main__":
    unittest.main()
