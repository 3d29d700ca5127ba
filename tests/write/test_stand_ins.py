"""What a repair gives a capture that has lost its features, and whether other programs open it."""

import os
import signal
import subprocess
import time
import unittest
from dataclasses import replace

import readers
import recordings
from builder.containers import File, Pipe
from builder.events import BASIC, EVENT, FIRST, FLAGS, RUN, SECOND, Event, S
from builder.features import NONE, F
from builder.fields import ORDERS, pack, string, strings, text, u32, u64
from builder.records import Type, build_id, event_update, tracing_data
from builder.tracing import format_text, tracing
from support import Parsed, RewriteTest, needs_zstd, run

TRACEPOINT = Event(BASIC | S.RAW, at={0: [u32(2, 112), u64(316, 1, BASIC | S.RAW, 4)]})
OTHER_RUN = replace(TRACEPOINT, ids=(71, 72, 73))
NAME = event_update(2, 71, text("sched:demo"))


def text_in(feature):
    return feature[4:].rstrip(b"\0").decode()


class Killed(RewriteTest):
    def killed(self, capture):
        image = capture.build()
        content = bytearray(image.content()[:image.locate("data end").offset])
        content[48:56] = bytes(8)
        return self.save(bytes(content))


class StandIns(Killed):
    def arch_of(self, *paths, event=EVENT):
        records = [event.mmap2(filename=text(path)) for path in paths]
        saved = self.parse("repair", self.killed(File([*records, *event.run()], [event])))
        return F.ARCH in saved.features and text_in(saved.features[F.ARCH])

    def test_a_host_name_is_assumed_and_the_losses_are_explained(self):
        for order in ORDERS:
            saved = self.parse("repair", self.killed(File(order=order)))
            self.assertEqual(text_in(saved.features[F.HOSTNAME]), "unknown")
            for line in ("assumed +the host name", "lost +no build ids: keep the same binaries",
                         "lost +no event names", "--features-from"):
                self.assertRegex(self.report, line)

    def test_only_what_was_lost_is_explained(self):
        self.rewrite("repair", self.save(File(features={F.CMDLINE: u32(9)})))
        self.assertIn("no command line", self.report)
        self.assertNotRegex(self.report, "build ids|host name")

    def test_the_architecture_is_assumed_only_where_it_shows(self):
        self.assertEqual(self.arch_of("/lib/ld-linux-aarch64.so.1", "/a"), "aarch64")
        self.assertRegex(self.report, "assumed +the architecture aarch64")
        self.assertEqual(self.arch_of(event=Event(at={80: u64(0xff0fff)})), "x86_64")
        self.assertFalse(self.arch_of("/lib/ld-linux.so.2"))
        self.assertFalse(self.arch_of("/lib/ld-linux-aarch64.so.1", "/lib/ld-musl-x86_64.so.1"))

    def test_a_valid_capture_gets_neither(self):
        source = self.save(File([EVENT.mmap2(filename=text("[vsyscall]")), *RUN], features=NONE))
        self.assertEqual(self.parse("repair", source).features, {})


class Sibling(Killed):
    formats = pack(tracing(format_text(number=316)), "little")
    formats += bytes(-len(formats) % 8)
    lent = {F.HOSTNAME: string("elm"), F.CMDLINE: strings("perf", "record")}

    def setUp(self):
        super().setUp()
        self.source = self.killed(File(TRACEPOINT.run(), [TRACEPOINT]))
        self.pipe = self.save(Pipe([tracing_data(self.formats), NAME, *OTHER_RUN.run()],
                                   [OTHER_RUN], {**self.lent, F.SAMPLE_TIME: u64(5, 6)}))

    def test_features_and_names_come_from_a_file_or_a_pipe(self):
        named = self.rewrite("repair", self.killed(File(OTHER_RUN.run(), [OTHER_RUN])),
                             "--features-from", self.pipe)
        for sibling in (self.pipe, named):
            output = self.rewrite("repair", self.source, "--features-from", sibling)
            self.assertRegex(self.report, "assumed .* and 1 event name, from the other")
            self.assertNotRegex(self.report, "blank format|host name|no event names")
            self.assert_valid(output, "--strict")  # so EVENT_DESC has the input's ids
            saved = Parsed(output.read_bytes())
            self.assertEqual(saved.features[F.TRACING_DATA], self.formats)
            self.assertIn(b"sched:demo\0", saved.features[F.EVENT_DESC])
            self.assertNotIn(F.SAMPLE_TIME, saved.features)
            for bit, content in self.lent.items():
                self.assertEqual(saved.features[bit], pack(content, "little"))

    def test_a_pipe_gets_them_before_its_samples(self):
        saved = self.parse("repair", self.source, "--features-from", self.pipe, "--pipe")
        header = b"".join(record[2] for record in saved.records[:saved.types().index(Type.SAMPLE)])
        for part in (self.formats, b"sched:demo\0", b"elm\0"):
            self.assertIn(part, header)

    def test_the_inputs_own_features_stay(self):
        table = build_id(text("/a", 60), record_type=0).fields()
        sibling = self.save(File(features={**self.lent, F.BUILD_ID: table}))
        own = {F.HOSTNAME: string("oak")}
        for source in (File(features=own), Pipe(features=own)):
            saved = self.parse("repair", self.save(source), "--features-from", sibling)
            self.assertEqual(text_in(saved.features[F.HOSTNAME]), "oak")
            self.assertEqual(saved.features[F.BUILD_ID], pack(table, "little"))
            self.assertRegex(self.report, "assumed +the other recording's build ids")

    def test_what_is_no_sibling_is_refused(self):
        in_user_space = replace(TRACEPOINT, flags=FLAGS | 1 << 5)
        for status, words, sibling in (
                (2, "event 0 differs", self.save(File())),
                (2, "event 0 differs", self.save(File([], [in_user_space]))),
                (2, "1 here and 2 there", self.save(File([], [TRACEPOINT, OTHER_RUN]))),
                (2, "byte order", self.save(File([], [TRACEPOINT], order="big"))),
                (2, "no features", self.save(File(features=NONE))),
                (3, "no features", self.source), (6, "No such file", self.fresh())):
            self.assert_refused(status, words, "repair", self.source, "--features-from", sibling)

    def test_a_refusal_holds_though_build_ids_were_waiting(self):
        source = self.save(Pipe([build_id(text("/a", 60)), SECOND.header_record(),
                                 *FIRST.samples(1, 2)], [FIRST]))
        sibling = self.save(File([], [FIRST, replace(SECOND, config=2)], self.lent))
        self.assert_refused(2, "event 1 differs", "repair", source, "--features-from", sibling)

    def test_the_output_does_not_replace_the_sibling(self):
        before = self.pipe.read_bytes()
        done = run("repair", self.source, "--features-from", self.pipe, "-f", "-o", self.pipe)
        self.assertEqual((done.returncode, self.pipe.read_bytes()), (2, before))


@needs_zstd
class Opens(RewriteTest):
    def setUp(self):
        super().setUp()
        recordings.require_perf()

    def assert_opens(self, source, *options):
        output = self.rewrite("repair", source, *options)
        samples = self.assert_valid(output)["samples"]
        self.assertGreater(samples, 0)
        readers.assert_all_count(self, output, samples)
        return Parsed(output.read_bytes())

    def test_a_killed_recording(self):
        source = self.fresh()
        command = recordings.record_command(source, ["-z", "-g", "-m", "1"], 20)
        with subprocess.Popen(command, env={}, start_new_session=True) as perf:
            while perf.poll() is None and not (source.exists() and source.stat().st_size > 6000):
                time.sleep(0.01)
            os.killpg(perf.pid, signal.SIGKILL)
        self.assert_opens(source)
        self.assert_opens(source, "-l", "1")

    def test_a_cut_recording(self):
        whole = recordings.record(self.fresh(), ["--call-graph", "dwarf,1024"], 0.02)
        cut = self.save(whole.read_bytes()[:whole.stat().st_size // 2])
        features = Parsed(whole.read_bytes()).features
        assumed = self.assert_opens(cut, "-l", "3").features
        self.assertEqual(text_in(assumed.get(F.ARCH, features[F.ARCH])), text_in(features[F.ARCH]))

        sibling = recordings.record(self.fresh(), ["-F", "999"], 0.01)
        self.assert_opens(cut, "--features-from", sibling)


if __name__ == "__main__":
    unittest.main()
