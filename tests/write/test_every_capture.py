"""Rewrites the whole corpus, and the public samples if $PERFDATA_SAMPLES names their folder."""

import csv
import json
import os
import unittest
from pathlib import Path

from builder.events import RUN
from builder.records import Type
from recipes.zstd_faults import SAMPLES as PACKED_SAMPLES
from support import CORPUS, Parsed, RewriteTest, needs_zstd, run

UNREAD = ("limit", "unsupported")
MENDED = ("RECORD-THREADS-WRAPPED", "RECORD-NO-PROT", "RECORD-FALSE-BUILD-ID")
IN_RUN = sum(record.type == Type.SAMPLE for record in RUN)
# Where a repair saves other samples than a reader delivers.
REPAIRED_SAMPLES = {
    # A reader stops before these files' records, but their one event needs no ids.
    "SECTION-OVERLAP--header-ids": IN_RUN,
    "SECTION-OVERLAP--ids-data": IN_RUN,
    "SECTION-RANGE--ids-wrap": IN_RUN,
    # A repair puts the attr before the sample.
    "RECORD-NO-EVENT--compressed": 1,
    # A repair distrusts all that a bad frame held, and goes on at the next frame.
    "ZSTD-CHECKSUM--one-bit": IN_RUN,
    "ZSTD-SPLICED--two-streams": IN_RUN + len(PACKED_SAMPLES),
    # A repair goes on after the damage, or undoes it.
    **dict.fromkeys(("DATA-ZEROS--file", "DATA-ZEROS--pipe", "RECORD-SIZE-MIN--56-zeros"),
                    IN_RUN + 2),
    **dict.fromkeys(("DATA-TEXT--over-first-records", "DATA-UNDER-ATTRS--inject", "FILE-CRLF--big",
                     "FILE-CRLF--little", "FILE-PREFIX--binary", "FILE-PREFIX--greeting",
                     "PIPE-NO-HEADER--big", "PIPE-NO-HEADER--little",
                     "DATA-TEXT--leads-on-by-chance", "SECTION-RANGE--data-past-2-63"), IN_RUN),
    **dict.fromkeys(("FILE-JOINED--files", "FILE-JOINED--pipes-big", "FILE-JOINED--pipes-little",
                     "DATA-TEXT--utf-8"), 2 * IN_RUN),
}
# No level of zstd makes these windows, so a repair takes them for damage to the frame's header.
FALSE_WINDOWS = ("LIMIT-WINDOW--default", "LIMIT-WINDOW--largest")


def cases(*verdicts):
    for verdict in verdicts:
        for expectation in sorted((CORPUS / verdict).glob("*.expect.json")):
            path = expectation.with_name(expectation.name.replace(".expect.json", ".data"))
            if not path.name.startswith("GATE-"):  # only `check` has their options
                yield path, json.loads(expectation.read_text())


def is_pipe(path):
    if path.is_dir():
        return False
    content = path.read_bytes()
    return b"PERFILE2\x10\0\0\0" in content[:4096] or b"2ELIFREP" + bytes(7) + b"\x10" in content


@needs_zstd
class EveryCapture(RewriteTest):
    def round_trip(self, path, *options):
        form = ["--pipe"] if is_pipe(path) else []
        packed = self.rewrite("compress", path, *form, *options)
        return self.parse("decompress", packed, *form)

    def assert_all_valid(self, outputs, *options):
        lines = run("check", "--json", *options, *outputs).stdout.splitlines()
        self.assertEqual(len(lines), len(outputs))
        for verdict in map(json.loads, lines):
            with self.subTest(outputs[Path(verdict["path"])]):
                self.assertEqual(verdict["verdict"], "valid", verdict["findings"])

    def test_compress_then_decompress_keeps_the_records_of_valid_files(self):
        for path, expected in cases("valid"):
            with self.subTest(path.name):
                tally = self.round_trip(path, *expected.get("options", [])).tally()
                self.assertEqual(tally.samples, expected["samples"])
                is_mended = any(finding["rule"] in MENDED for finding in expected["findings"])
                self.assertEqual(tally.digest == expected["digest"], not is_mended)

    def test_valid_files_change_container(self):
        outputs = {}
        for path, expected in cases("valid"):
            with self.subTest(path.name):
                form = [] if is_pipe(path) else ["--pipe"]
                output = self.rewrite("decompress", path, *form, *expected.get("options", []))
                self.assertEqual(Parsed(output.read_bytes()).tally().samples, expected["samples"])
                outputs[output] = path.name
        self.assert_all_valid(outputs)

    def test_repair_writes_a_valid_capture_with_every_sample(self):
        outputs = {}
        for path, expected in cases("invalid", "truncated"):
            expected["samples"] = REPAIRED_SAMPLES.get(path.stem, expected["samples"])
            rules = {finding["rule"] for finding in expected["findings"]}
            if expected.get("options"):
                continue
            with self.subTest(path.name):
                output = self.fresh()
                done = run("repair", path, "-o", output, "--no-sync")
                if done.returncode != 0:
                    self.assertTrue(expected["samples"] == 0 or "ATTR-CUT" in rules, done.stderr)
                    self.assertFalse(output.exists())
                    continue
                outputs[output] = path.name
                self.assertEqual(Parsed(output.read_bytes()).tally().samples, expected["samples"])
        self.assert_all_valid(outputs)

    def test_a_target_reads_the_output_or_nothing_is_written(self):
        outputs = {}
        for path, expected in cases("valid"):
            output = self.fresh()
            done = run("compress", path, "--target", "perf-6.1", "-o", output, "--no-sync")
            self.assertEqual(output.exists(), done.returncode == 0, path)
            if done.returncode == 0:
                outputs[output] = path.name
        self.assertGreater(len(outputs), 0.8 * self.count)
        self.assert_all_valid(outputs, "--target", "perf-6.1")

    def test_what_cannot_be_read_is_not_repaired(self):
        for path, expected in cases(*UNREAD):
            if path.stem in FALSE_WINDOWS:
                continue
            with self.subTest(path.name):
                status = {"unsupported": 4, "limit": 5}[expected["verdict"]]
                self.assert_refused(status, expected["findings"][-1]["rule"], "repair", path,
                                    *expected.get("options", []))

    def test_a_false_window_does_not_stop_a_repair(self):
        sound = json.loads((CORPUS / "valid/LIMIT-WINDOW--ok-level-22.expect.json").read_text())
        for name in FALSE_WINDOWS:
            saved = self.parse("repair", CORPUS / f"limit/{name}.data")
            self.assertEqual(saved.tally().digest, sound["digest"])

    @unittest.skipUnless(os.environ.get("PERFDATA_SAMPLES"), "$PERFDATA_SAMPLES is not set")
    def test_public_samples_keep_their_records(self):
        folder = Path(os.environ["PERFDATA_SAMPLES"])
        with (folder / "MANIFEST.tsv").open() as manifest:
            rows = list(csv.DictReader(manifest, delimiter="\t"))
        for row in rows:
            path = folder / row["file"]
            if run("check", path).returncode != 0:
                self.assertNotEqual(row["verdict"], "valid", path)
                continue
            with self.subTest(row["file"]):
                copy = self.round_trip(path)
                self.assertEqual(copy.tally().samples, int(row["samples"]))
                if "compressed" not in path.name:
                    self.assertEqual([record[1:] for record in copy.records],
                                     [record[1:] for record in Parsed(path.read_bytes()).records])
                self.assert_valid(self.rewrite("decompress", path))
                self.assert_valid(self.rewrite("compress", path, "--pipe"))


if __name__ == "__main__":
    unittest.main()
