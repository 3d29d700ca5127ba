"""`info --json` against captures whose content is known."""

import re
import unittest

from builder.containers import File, Pipe
from builder.events import EVENT, FIRST, SECOND, Event
from builder.features import NONE, F, event_desc
from builder.fields import filler, string, strings, text, u64
from builder.records import ROUND, Record, Type, auxtrace
from builder.streams import Packed
from recipes.dialects import SIMPLEPERF
from support import CaptureTest, lines_of, needs_zstd


class Info(CaptureTest):
    def info(self, recipe, status=0):
        [report] = self.objects("info", self.save(recipe), status=status)
        return report

    def test_events_counts_losses_and_time(self):
        records = [FIRST.sample(7), SECOND.sample(3), SECOND.sample(9),
                   FIRST.record(Type.LOST, u64(11, 5)), FIRST.record(Type.LOST, u64(11, 6)),
                   SECOND.record(Type.LOST_SAMPLES, u64(4))]
        for container in (File, Pipe):
            report = self.info(container(records, [FIRST, SECOND],
                                         {F.EVENT_DESC: event_desc(FIRST, SECOND)}))
            self.assertEqual(
                [(event["name"], event["samples"], event["lost_samples"], event["ids"])
                 for event in report["events"]],
                [("cpu-clock", 1, 0, ["11", "12"]), ("task-clock", 2, 4, ["21", "22"])])
            self.assertEqual(report["events"][1]["sample_fields"],
                             ["ip", "tid", "time", "cpu", "period", "identifier"])
            self.assertEqual(int(report["events"][1]["attr"]["config"], 0), 1)
            self.assertEqual((report["lost_records"], report["lost_samples"]), (11, 4))
            self.assertEqual(report["time"], {"first": "3000", "last": "9000"})
            self.assertIsNone(report["compression"])

    def test_warnings_are_counted_as_check_counts_them(self):
        path = self.save(File([EVENT.comm(b"demo\0")] * 3))  # each is unaligned
        for command in ("check", "info"):
            self.assertIn("valid, 3 warnings", self.output(command, path))

    def names(self, recipe):
        return [event["name"] for event in self.info(recipe)["events"]]

    def test_an_old_pipe_names_events_by_their_config(self):
        def pipe(*types):
            records = [Record(Type.HEADER_EVENT_TYPE, [u64(config), text(name)])
                       for config, name in types]
            return Pipe([*records, FIRST.sample()], [FIRST, SECOND], NONE)

        self.assertEqual(self.names(pipe((0, "one"), (1, "two"), (1, "more"))), ["one", "two"])
        self.assertEqual(self.names(pipe((7, "other"), (0, "one"))), ["one", None])

    def test_simpleperf_names_events_in_its_meta_info(self):
        def file(lines):
            meta_info = b"a\0event_type_info\0event_type_info\0" + lines
            return File([FIRST.sample()], [FIRST, SECOND], {**SIMPLEPERF, 129: meta_info})

        self.assertEqual(self.names(file(b"a,b,1,0\ntwo,1,1\nmore,1,1\0")), ["a,b", "two"])
        self.assertEqual(self.names(file(b"other,1,7\ntwo,1,1")), [None, "two"])
        self.assertEqual(self.names(file(b"")), [None, None])

    def test_types_are_ranked_by_bytes_with_their_payloads(self):
        report = self.info(File([ROUND, *EVENT.samples(1, 2), auxtrace(400), Record(70000, b"")]))
        self.assertEqual(report["record_types"], [
            {"type": "AUXTRACE", "type_id": 71, "count": 1, "bytes": 448},
            {"type": "SAMPLE", "type_id": 9, "count": 2, "bytes": 80},
            {"type": "FINISHED_ROUND", "type_id": 68, "count": 1, "bytes": 8},
            {"type": "UNKNOWN", "type_id": 70000, "count": 1, "bytes": 8}])

    def test_a_flood_of_unknown_types_is_still_counted(self):
        report = self.info(File([Record(1000 + number, b"") for number in range(300)]))
        self.assertEqual(sum(row["count"] for row in report["record_types"]), 300)
        self.assertEqual(report["record_types"][-1]["type_id"], None)

    def test_losses_do_not_wrap(self):
        report = self.info(File([EVENT.record(Type.LOST, u64(11, 2**63))] * 2))
        self.assertEqual(report["lost_records"], 2**64 - 1)

    def test_origin_and_features(self):
        report = self.info(File(features={
            F.VERSION: string("6.1"), F.CMDLINE: strings("perf", "record", "a b"),
            50: filler(2), 51: b"\x01\x02"}))
        self.assertEqual(
            [report[key] for key in ("producer_version", "hostname", "os_release", "arch")],
            ["6.1", "corpus", None, "x86_64"])
        self.assertEqual(report["command"], ["perf", "record", "a b"])
        self.assertEqual(list(report["features"]), [
            "HOSTNAME", "VERSION", "ARCH", "NRCPUS", "CMDLINE", "UNKNOWN_50", "UNKNOWN_51"])
        self.assertEqual(report["features"]["UNKNOWN_51"], {"data": "0102"})

    def test_sections_map_the_whole_file_in_order(self):
        layout = ("data", "table", "features", "attrs", "ids", "event_types")
        report = self.info(File(layout=layout))
        sections = [section for section in report["sections"] if section["size"]]
        self.assertEqual([section["kind"] for section in sections],
                         ["header", "data", "feature_table", *["feature"] * 3, "attr", "ids"])
        ends = [section["offset"] + section["size"] for section in sections]
        self.assertEqual([0, *ends],
                         [*(section["offset"] for section in sections), report["input_bytes"]])

    @needs_zstd
    def test_compression(self):
        # A raw block: 6 bytes of frame header and 3 of block header, then the records.
        report = self.info(File([Packed(EVENT.samples(1, 2))]))
        self.assertEqual(report["compression"], {
            "records": 1, "level": 1, "frames": 1, "packed_bytes": 89, "unpacked_bytes": 80,
            "ratio": 0.9})

    def test_it_holds_all_that_check_reports(self):
        path = self.save(Pipe(EVENT.samples(1, 2)))
        path.write_bytes(path.read_bytes()[:-1])
        [checked], [report] = (self.objects(name, path, status=3) for name in ("check", "info"))
        self.assertEqual({key: report[key] for key in checked}, checked)
        self.assertEqual(report["events"][0]["samples"], 1)

    def test_a_large_capture_still_fits_one_screen(self):
        events = [Event(FIRST.sample_type, ids=(100 + number,)) for number in range(100)]
        path = self.save(File([event.sample() for event in (*events[50:], events[70])], events,
                              {F.CMDLINE: strings(*["argument"] * 1000)}))
        short, whole = self.output("info", path), self.output("info", "--all", path)
        self.assertLess(len(lines_of(short)), 40)
        self.assertIn("and 92 more events", short)
        self.assertEqual(re.findall(r"\(cpu-clock\) +(\d+)", short), ["2"] + ["1"] * 7)
        self.assertRegex(short, r"argument \.\.\. \([0-9]+ more arguments")
        self.assertEqual(whole.count("ip tid time period identifier"), 100)

    def test_a_table_longer_than_the_output_buffer_keeps_its_columns(self):
        events = [Event(FIRST.sample_type, ids=(100 + number,)) for number in range(2000)]
        rows = [line for line in lines_of(self.output("info", "--all", self.save(File([], events))))
                if "(cpu-clock)" in line]
        self.assertEqual((len(rows), len(set(rows))), (2000, 1))

    def test_text_from_the_file_is_escaped(self):
        hostile = string("\x1b[2J\n\u202e")
        features = dict.fromkeys((F.HOSTNAME, F.OSRELEASE, F.VERSION, F.ARCH, F.CPUDESC), hostile)
        path = self.save(File(features={**features, F.CMDLINE: strings("\x1b[2J")}), "\x1b.data")
        for form in ((), ("--all",), ("--json",)):
            self.assertRegex(self.output("info", *form, path), r"\A[ -~\n]*\Z")


if __name__ == "__main__":
    unittest.main()
