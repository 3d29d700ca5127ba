"""Captures that a rewrite is apt to corrupt, to refuse, or to spend too much on."""

import os
import subprocess
import unittest
from dataclasses import replace

import recordings
from builder.containers import Directory, File, Pipe
from builder.events import BASIC, EVENT, FIRST, RUN, SECOND, Event, S
from builder.features import NONE, F, compressed, event_desc
from builder.fields import filler, pack, string, strings, u32, u64
from builder.records import Record, Type, auxtrace, build_id, feature_record, tracing_data
from builder.streams import Cut, Packed, type_81
from builder.zstd import MAGIC, RAW, Frame, Raw, Rle, block_header
from recipes.dialects import KERNEL_SYMBOL, SIMPLEPERF
from support import PROGRAM, Parsed, RewriteTest, needs_zstd, run

MIB = 1 << 20
COMMANDS = ("decompress", "compress", "repair")


def stored(*records):
    return b"".join(record.stored("little") for record in records)


def frame_of(content):
    return Frame().header() + block_header(RAW, len(content), last=True) + content


class HarmTest(RewriteTest):
    def attempt(self, command, source, *options):
        """The valid output, or None after a refusal that leaves nothing."""
        output = self.fresh()
        done = run(command, source, *options, "-o", output, "--no-sync")
        self.assertIn(done.returncode, (0, 1, 2, 4), done.stderr)
        self.assertEqual(output.exists(), done.returncode == 0)
        if done.returncode:
            return None
        self.assert_valid(output)
        return output

    def assert_records(self, output, records):
        self.assertTrue(b"".join(stored for _, _, stored in output.records) == stored(*records),
                        f"the output's types are {output.types()}")


class Payloads(HarmTest):
    def test_a_payload_larger_than_any_buffer_leaves_its_record_whole(self):
        for sizes in ([300000], [65536, 131072 - 48, 262144 + 8], [MIB + 24]):
            records = [*RUN[:-1], *map(auxtrace, sizes), EVENT.sample(9)]
            source = self.save(File(records))
            for command in ("decompress", "repair"):
                self.assert_records(self.parse(command, source), records)

    def test_a_payload_record_keeps_its_place_in_a_checksummed_frame(self):
        for record in (auxtrace(64), tracing_data(filler(64))):
            records = [*EVENT.samples(1, 2), record, EVENT.sample(3)]
            head = len(stored(*records[:2]))
            source = self.save(File([Packed(records[:2], Frame(checksum=True), Raw(head),
                                            Cut(), record, Raw(0, last=True), Cut()),
                                     records[3]]))
            if record.type == Type.AUXTRACE:
                self.assert_records(self.parse("decompress", source), records)
            self.assertEqual(self.parse("repair", source).content,
                             self.parse("decompress", source).content)


class Dialects(HarmTest):
    TRACE = filler(4096)
    INFO = Record(Type.AUXTRACE_INFO, [u32(3, 0), u64(0, 0)])  # CoreSight ETM
    INIT_MAP = 134

    def etm(self, packed):
        """With -z, simpleperf leaves AUXTRACE plain, and packs its payload and INIT_MAP."""
        def group(*records):
            return Packed(records, Frame(), Raw(last=True)) if packed else stored(*records)

        payload = frame_of(self.TRACE) if packed else self.TRACE
        maps = stored(type_81(frame_of(stored(EVENT.mmap()))) if packed else EVENT.mmap())
        features = {**NONE, F.ARCH: string("aarch64"), F.COMPRESSED: None, self.INIT_MAP: maps,
                    129: b"simpleperf_version\0" b"1\0"}
        return self.save(File([group(self.INFO, EVENT.comm()),
                               replace(auxtrace(len(payload)), payload=payload),
                               group(EVENT.record(Type.AUX, u64(0, len(self.TRACE), 0)))],
                              features=features))

    def assert_simpleperf_finds_the_trace(self, path):
        output = Parsed(path.read_bytes())
        [payload] = [record[48:] for record in output.of_type(Type.AUXTRACE)]
        if Type.COMPRESSED in output.types():
            self.assertEqual(payload[:4], MAGIC)
            plain = self.attempt("decompress", path)
            if plain:
                self.assert_simpleperf_finds_the_trace(plain)
        else:
            self.assertEqual(payload, self.TRACE)
            self.assertEqual(output.features[self.INIT_MAP], stored(EVENT.mmap()))

    def test_simpleperfs_trace_is_converted_or_refused(self):
        for packed in (False, True):
            for command in COMMANDS:
                output = self.attempt(command, self.etm(packed))
                if output:
                    self.assert_simpleperf_finds_the_trace(output)
        self.assert_simpleperf_finds_the_trace(self.rewrite("decompress", self.etm(False)))

    @needs_zstd
    def test_a_record_larger_than_a_frame_stays_whole(self):
        for size in (65536, 300000, 5 * MIB):
            symbols = Record(KERNEL_SYMBOL, [u32(size - 12), filler(size - 12)], size >> 16,
                             size & 0xffff)
            records = [EVENT.sample(1), symbols, symbols, EVENT.sample(2)]
            source = self.save(File(records, features=SIMPLEPERF))
            for options in ([], ["--frame-size", "4K"], ["--frame-size", "4K", "--threads", "2"]):
                packed = self.rewrite("compress", source, *options)
                self.assert_records(self.parse("decompress", packed), records)

    def with_old_tracing_data(self):
        features = {**NONE, F.ARCH: string("aarch64"), F.CMDLINE: strings("recorder")}
        return self.save(File([Record(66, [u32(4), b"data"]), EVENT.sample()], features=features))

    def test_simpleperfs_tracing_data_is_refused_where_perfs_framing_would_apply(self):
        source = self.with_old_tracing_data()
        for command in COMMANDS:
            self.assert_refused(2, "keep the input's container", command, source, "--pipe")
            self.assertEqual(self.assert_valid(self.rewrite(command, source))["samples"], 1)

    def test_a_target_loses_simpleperfs_tracing_data_in_either_container(self):
        source = self.with_old_tracing_data()
        for command in COMMANDS:
            for container in ([], ["--pipe"]):
                output = self.rewrite(command, source, "--target", "perf-6.12", *container)
                self.assertEqual(self.assert_valid(output, "--target", "perf-6.12")["samples"], 1)
                self.assertIn("dropped  1 HEADER_TRACING_DATA record", self.report)

    def test_perfs_tracing_data_cannot_follow_simpleperfs_name_in_a_pipe(self):
        tracepoint = Event(at={0: [u32(2, 112), u64(316, 1, BASIC, 4)]})
        features = {**NONE, F.CMDLINE: strings("simpleperf")}
        source = self.save(File([tracepoint.sample()], (tracepoint,), features=features))
        target = ("--target", "perf-6.12")
        for command in COMMANDS:
            self.assert_refused(1, "would not suit its target", command, source, "--pipe", *target)
            with_formats = self.rewrite(command, source, *target)
            self.assert_refused(2, "keep the input's container", command, with_formats, "--pipe")

    def test_hiperfs_command_line_is_kept(self):
        line = string("hiperf record demo")
        source = self.save(File(features={F.CMDLINE: line, 193: string("demo")}))
        for command in COMMANDS:
            output = self.rewrite(command, source)
            self.assertEqual(Parsed(output.read_bytes()).features.get(F.CMDLINE),
                             pack(line, "little"))
            self.assert_valid(output)


class Pipes(HarmTest):
    def test_a_late_event_does_not_make_the_output_invalid(self):
        """While the two events are alike their shared id is harmless; a third ends that."""
        twin = replace(FIRST, config=1)
        late = Event(BASIC | S.IDENTIFIER | S.CPU, ids=(21,)).header_record()
        for between in ([], [Record(200)]):
            source = self.save(Pipe([FIRST.comm(), *between, late], (FIRST, twin)))
            self.assert_valid(source)
            for command in COMMANDS:
                for options in ([], ["--target", "perf-6.1"]):
                    self.attempt(command, source, *options)

    def test_a_late_event_desc_names_the_samples_after_it(self):
        for events in ([EVENT], [FIRST, SECOND]):
            names = feature_record(F.EVENT_DESC, event_desc(*events))
            for wrap in (list, lambda records: [Packed(records, Frame(), Raw(last=True))]):
                source = self.save(Pipe([*wrap(events[0].samples(1, 2)), names,
                                         *wrap(events[0].samples(3, 4))], events))
                lines = run("dump", "--type", "SAMPLE", source).stdout.splitlines()
                self.assertEqual([b"event=cpu-clock" in line for line in lines],
                                 [False, False, True, True])

    def test_a_pipe_of_perf_stat_is_rewritten_for_the_perf_that_reads_it(self):
        recordings.require_perf()
        perf = recordings.perf()
        command = [perf, "stat", "record", "-e", "task-clock,page-faults", "-o", "-", "/bin/true"]
        source = self.save(subprocess.run(command, env={}, capture_output=True, check=True).stdout)
        for form in ([], ["--pipe"]):
            output = self.rewrite("decompress", source, "--target", "perf-6.1", *form)
            report = subprocess.run([perf, "stat", "report", "-i", output], capture_output=True)
            self.assertIn(b"page-faults", report.stderr)


class Directories(HarmTest):
    MEMBERS = {"data.0": EVENT.samples(1, 3), "data.1": EVENT.samples(2, 4)}

    def test_the_file_data_stands_for_its_directory(self):
        directory = self.save(Directory(members=self.MEMBERS))
        for command in COMMANDS:
            output = self.rewrite(command, directory / "data")
            self.assertEqual(self.assert_valid(output)["samples"], 4)
            self.assertEqual(output.read_bytes(), self.rewrite(command, directory).read_bytes())
        self.assertIn(f"give its directory: {directory.resolve()}\n",
                      run("check", directory / "data").stdout.decode())

    def test_a_lone_capture_may_be_named_data(self):
        for name in ("data", "data.old", "data.1"):
            (self.folder / name).write_bytes(File().build().content())
        done = run("repair", self.folder / "data", "-o", self.folder / "data.new")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_records(Parsed((self.folder / "data.new").read_bytes()), RUN)

    def test_no_part_of_a_directory_is_overwritten(self):
        directory = self.save(Directory(members=self.MEMBERS))
        (directory / "kcore_dir").mkdir()
        (directory / "kcore_dir/kcore").write_bytes(b"kernel")
        parts = {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
        for source in (directory, directory / "data"):
            for output in (*parts, directory / "data.2", directory / "kcore_dir/modules"):
                done = run("repair", source, "-f", "-o", output)
                self.assertEqual(done.returncode, 2, (source, output))
                self.assertIn(b"would change the input", done.stderr)
        self.assertEqual({path: path.read_bytes() for path in directory.rglob("*")
                          if path.is_file()}, parts)

    def test_default_limits_let_through_the_windows_that_perf_writes(self):
        for files, window_log in ((16, 27), (256, 23)):  # levels 22 and 19
            source = self.save(Directory(members={
                f"data.{n}": [Packed(EVENT.samples(1 + n, 1000 + n), Frame(window_log), Raw())]
                for n in range(files)}))
            for command in ("decompress", "repair"):
                times = [*range(1, 1 + files), *range(1000, 1000 + files)]
                self.assertEqual(self.parse(command, source).of_type(Type.SAMPLE),
                                 [stored(sample) for sample in EVENT.samples(*times)])


class Work(HarmTest):
    def test_compressed_records_that_overlap_are_not_each_decoded(self):
        """Each holds the headers of the next ones in a skippable frame, and all share one end."""
        shared = stored(*EVENT.samples(*range(1, 101)))
        skipped, end = b"", frame_of(shared) + b"\xff" * 4
        for _ in range(200):
            start = frame_of(b"") + pack(u32(0x184D2A50, len(skipped)), "little")
            skipped = stored(type_81(start + skipped + end))[:-len(end)]
        source = self.save(Pipe([EVENT.sample(0), skipped + end + bytes(12)],
                                features={F.COMPRESSED: compressed()}))
        output = self.parse("repair", source, "--max-unpacked", 4 * len(shared))
        samples = output.of_type(Type.SAMPLE)
        self.assertEqual(len(samples), len(set(samples)))

    def test_a_long_event_name_is_not_printed_with_each_sample(self):
        names = [u32(1, EVENT.size), EVENT.attr(), u32(2), string("n" * 50000), u64(*EVENT.ids)]
        source = self.save(File(EVENT.samples(*range(200)), features={F.EVENT_DESC: names}))
        for form in ([], ["--json"]):
            done = run("dump", *form, source)
            self.assertEqual(done.returncode, 0)
            self.assertLess(len(done.stdout), 10 * source.stat().st_size)


def many(record, times=2000):
    """64 MB of records, each mostly zeros, in 100 KB."""
    head = len(stored(record))
    padded = record.longer(bytes(32000 - head))
    return Packed([padded], Frame(), Raw(head), Rle(last=True), times=times)


@unittest.skipUnless(os.environ.get("PERFDATA_METER"), "this build's memory cannot be measured")
class Memory(HarmTest):
    def assert_every_command_is_small(self, capture, statuses=(0, 5)):
        source = self.save(capture)
        writing = [[command, "--no-sync", "-o", self.fresh(), *form]
                   for command in COMMANDS for form in ([], ["--pipe"])]
        for command in (["check"], ["info"], ["info", "--json"], ["dump"], ["dump", "--sort=time"],
                        ["dump", "--at", "0x10"], *writing):
            done = subprocess.run([os.environ["PERFDATA_METER"], *PROGRAM, *command,
                                   "--max-memory", "16M", source], capture_output=True)
            self.assertIn(done.returncode, statuses, (command, done.stderr))
            self.assertLessEqual(int(done.stdout.split()[-1]) * 1024, 32 * MIB, command)

    def test_many_build_ids(self):
        self.assert_every_command_is_small(Pipe([EVENT.sample(), many(build_id(b"/a\0"))]))

    def test_many_pieces_of_a_split_record(self):
        simpleperf = {**NONE, F.COMPRESSED: None, 129: b"simpleperf_version\0" b"1\0"}
        self.assert_every_command_is_small(
            File([EVENT.sample(), many(Record(32772))], features=simpleperf), (0, 1, 5))

    def test_one_wide_attr_among_many(self):
        narrow = Event(size=64).attr()
        events = [Record(Type.HEADER_ATTR, [pack(narrow, "little"), u64(100 + n)])
                  for n in range(1000)]
        self.assert_every_command_is_small(Pipe(events, [Event(size=65000)]))


if __name__ == "__main__":
    unittest.main()
