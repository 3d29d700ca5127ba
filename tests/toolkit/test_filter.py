"""`filter` on recipes, whose steps say which samples and side records must be left."""

import unittest
from dataclasses import replace

from builder.containers import File, Pipe
from builder.events import BASIC, EVENT, FIRST, RUN, Event, S
from builder.features import F, event_desc
from builder.fields import text, u32, u64
from builder.producer import APP, CHILD, PERIOD, START, WORKER, Producer, deferring
from builder.records import PID, ROUND, Record, Type, auxtrace, build_id
from support import CORPUS, Parsed, run
from tools import CLEAN, ToolTest, as_pipe, in_rounds, with_features

MS = 1_000_000
TOOL = START + 20 * MS  # when the child calls exec


def seconds(time):
    return f"{time // 10**9}.{time % 10**9:09}"


SELECTIONS = {
    ("--pid", CHILD): lambda s: s.pid == CHILD,
    ("--tid", WORKER): lambda s: s.tid == WORKER,
    ("--comm", "tool,worker"): lambda s: s.tid == WORKER or s.time > TOOL,
    ("--comm", "app", "--pid", CHILD): lambda s: s.pid == CHILD and s.time < TOOL,
    ("--event", "task-clock"): lambda s: s.event == 1,
    ("--event", "0", "--tid", f"{APP},{CHILD}"): lambda s: s.event == 0 and s.tid != WORKER,
    ("--time", f"{seconds(START + 11 * MS + 1000)},{seconds(START + 14 * MS)}"):
        lambda s: START + 11 * MS + 1000 <= s.time <= START + 14 * MS,
    ("--time", "+0.004,", "--pid", CHILD): lambda s: s.pid == CHILD,
    ("--time", "+0.012,+1"): lambda s: s.time >= START + 22 * MS,
}


class Selecting(ToolTest):
    def test_the_selected_samples_mean_what_they_did(self):
        producer = Producer()
        little, big = in_rounds(producer), in_rounds(producer, "big", 1)
        meaning = {shown[0]: shown for shown in self.shown(self.save(little))}
        for capture, extra in (little, []), (as_pipe(big), ["--pipe"]):
            source = self.save(capture)
            for options, wanted in SELECTIONS.items():
                with self.subTest(options=options, extra=extra):
                    expected = [meaning[s.time] for s in producer.pick("sample") if wanted(s)]
                    output = self.rewrite("filter", source, *options, *extra)
                    self.assertEqual(self.shown(output), expected)
                    self.assertEqual(self.shown(source, *options), expected, "dump differs")
                    self.assert_valid(output, *CLEAN)

    def test_other_processes_leave_no_trace_but_ancestors_do(self):
        producer = Producer().copy("mmap library", time=START + 8 * MS, name="/opt/later.so")
        producer.store(lambda step: step.time)
        table = [build_id(text(name), record_type=0).fields() for name in ("/opt/tool", "/opt/app")]
        source = self.save(with_features(in_rounds(producer), {F.BUILD_ID: table}))
        parent = self.rewrite("filter", source, "--pid", APP).read_bytes()
        self.assertNotIn(b"tool", parent)
        self.assertEqual(parent.count(b"/opt/app"), 2)
        child = self.rewrite("filter", source, "--pid", CHILD).read_bytes()
        self.assertIn(b"/opt/library.so", child)
        self.assertNotIn(b"later.so", child)

    def test_a_pid_that_is_used_again_keeps_its_processes_apart(self):
        producer = Producer().copy("fork child", time=START + 21 * MS + 5)
        source = self.save(in_rounds(producer.store(lambda step: step.time)))
        output = self.rewrite("filter", source, "--pid", CHILD, "--time", "+0.012,")
        self.assertEqual({shown[3:5] for shown in self.shown(output)}, {("app", "/opt/app")})

    def test_a_name_that_comes_with_the_wrong_pid_still_counts(self):
        source = self.save(Producer().set("comm worker", pid=7).file())
        output = self.rewrite("filter", source, "--tid", WORKER)
        self.assertEqual(set(self.shown(output, keys=["comm"])), {("worker",)})

    def test_relative_times_count_from_the_earliest_sample_not_the_first_stored(self):
        source = self.save(File([*RUN[:2], EVENT.sample(5), ROUND, *EVENT.samples(2, 3, 4), ROUND]))
        output = self.rewrite("filter", source, "--time", ",+1000ns")
        self.assertEqual(self.shown(output, keys=["time"]), [(2000,), (3000,)])

    def test_cpus(self):
        event = Event(BASIC | S.CPU)
        samples = [event.sample(n + 1, cpu=u32(n, 0)) for n in range(6)]
        source = self.save(File(samples, [event], {F.NRCPUS: u32(8, 8)}))
        output = self.rewrite("filter", source, "--cpu", "0,3-4")
        self.assertEqual(self.shown(output, keys=["cpu"]), [(0,), (3,), (4,)])

    def test_counters_keep_their_growth(self):
        output = self.rewrite("filter", self.save(Producer().reading_counters().file()),
                              "--pid", CHILD, "--event", "0")
        values = [int(read["value"]) for read, in self.shown(output, keys=["read"])]
        self.assertEqual(values, [PERIOD * n for n in range(1, 7)])

    def test_deferred_chains_follow_their_samples(self):
        source = self.save(deferring(Producer()).file())
        output = self.rewrite("filter", source, "--tid", WORKER, "--time", ",+0.003005")
        self.assertEqual(len(self.records(output, "--type", "CALLCHAIN_DEFERRED")), 6)
        self.assert_valid(output, "--deep")

    def test_sample_time_is_true_of_what_is_left(self):
        source = self.save(File(RUN, features={F.SAMPLE_TIME: u64(1000, 3000)}))
        parsed = self.parse("filter", source, "--time", "1500ns,2500ns")
        self.assertEqual(parsed.features[21], (2000).to_bytes(8, "little") * 2)
        self.assertIn("dropped  2 samples: not selected", self.report)

    def test_the_report_says_when_a_name_without_a_time_may_count_from_elsewhere(self):
        untimed = EVENT.comm(time=u64(0))
        for records, is_said in (([EVENT.sample(1), ROUND, ROUND, untimed], True),
                                 ([untimed, EVENT.sample(1), EVENT.comm()], False)):
            self.rewrite("filter", self.save(File(records)), "--pid", "100")
            self.assertEqual("mapping without a time" in self.report, is_said, self.report)

    def test_the_report_says_the_same_of_a_sample_without_a_time(self):
        untimed, timed = EVENT.sample(time=u64(0)), EVENT.sample(1)
        for records, is_said in (([EVENT.comm(), ROUND, ROUND, untimed, timed], True),
                                 ([EVENT.comm(), ROUND, ROUND, timed, untimed, timed], True),
                                 ([untimed, EVENT.comm(), timed], False)):
            self.rewrite("filter", self.save(File(records)), "--pid", "100")
            self.assertEqual("without a time" in self.report, is_said, self.report)


class Dropping(ToolTest):
    def test_each_field_goes_as_if_it_had_never_been_recorded(self):
        every = sum(S) & ~S.WEIGHT
        for field in set(S) - {S.WEIGHT}:
            def capture(fields, order="big" if field % 3 == 1 else "little"):
                event = Event(fields, size=128)
                if not fields & S.STACK_USER:
                    event = replace(event, flags=event.flags | 1 << 22)
                return File(event.run(), [event], {F.EVENT_DESC: event_desc(event)}, order)

            with self.subTest(field.name):
                output = self.parse("filter", self.save(capture(every)), "--drop-field", field.name)
                expected = Parsed(self.save(capture(every & ~field)).read_bytes())
                self.assertEqual(output.of_type(1, 3, 9), expected.of_type(1, 3, 9))
                self.assertEqual(output.attrs, expected.attrs)
                self.assertEqual(output.features[12], expected.features[12])

    def test_hardware_trace_goes_with_its_index(self):
        trace = [Record(Type.AUXTRACE_INFO, u64(1, 2)), auxtrace(64)]
        indexed = self.rewrite("decompress", self.save(File([*trace, *RUN])))
        self.assertIn(18, self.parse("filter", indexed, "--pid", "100").features)
        self.assertIn("all hardware trace", self.report)
        output = self.parse("filter", indexed, "--drop-type", "auxtrace")
        self.assertEqual(output.types(), [record.type for record in RUN])
        self.assertNotIn(18, output.features)

    def test_types_by_name_number_or_lack_of_one(self):
        source = self.save(File([*RUN, Record(200, u64(1))]))
        output = self.parse("filter", source, "--drop-type", "COMM,68", "--drop-type", "unknown")
        self.assertEqual(output.types(), [1, 9, 9, 9])


class Refusing(ToolTest):
    def test_requests_that_make_no_sense(self):
        source = self.save(Producer().file())
        for options, words in [
            (["--event", "cycles"], 'no event is named "cycles"'),
            (["--cpu", "1"], "--sample-cpu"),
            (["--cpu", "3-1"], "ranges such as"),
            (["--tid", "x"], "thread ids"),
            (["--time", "5,4"], "ends before it starts"),
            (["--drop-field", "stack_usr"], "did you mean stack_user?"),
            (["--drop-field", "identifier"], "events 0 and 1 apart"),
            (["--drop-type", "HEADER_ATTR"], "cannot be dropped"),
        ]:
            with self.subTest(options):
                self.assert_refused(2, words, "filter", source, *options)

    def test_a_later_attr_that_would_take_the_samples_that_wait_for_their_round(self):
        without_ids, heir = replace(FIRST, ids=()), replace(FIRST, config=1)
        items = [*without_ids.samples(1, 2), FIRST.sample(3), heir.header_record()]
        source = self.save(Pipe(items, [without_ids]))
        self.assert_valid(source)
        self.assert_refused(1, "SAMPLE of event 0 would be read as one of event 1",
                            "filter", source, "--pid", str(PID), "--pipe")

    def test_damaged_input_is_sent_to_repair(self):
        good = CORPUS / "real/perf-6.1-plain.data"
        cut = self.save(self.save(as_pipe(Producer().file())).read_bytes()[:-20])
        advice = f"{cut} is damaged; `perfdata repair`"
        for command, *inputs in ("filter", cut), ("redact", cut), ("merge", good, cut):
            self.assert_refused(3, advice, command, *inputs)
        done = run("diff", good, cut)
        self.assertEqual((done.returncode, done.stdout), (3, b""))
        self.assertIn(advice, done.stderr.decode())


if __name__ == "__main__":
    unittest.main()
