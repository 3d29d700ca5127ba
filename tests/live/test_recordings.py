"""What this machine's perf records now is read whole, with the sample count that perf finds."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import recordings
from inputs import survey
from programs import perfdata

# perf loses the end of its own stream when the last piece packs to more than one record holds.
LOST_TAIL = {"ZSTD-BLOCK-CUT", "ZSTD-INNER-CUT"}


def check(*arguments, **how):
    done = subprocess.run(perfdata("check", "--json", *arguments), capture_output=True, **how)
    return json.loads(done.stdout)


def rules(report, severity):
    return {each["rule"] for each in report["findings"] if each["severity"] == severity}


class FreshRecordings(unittest.TestCase):
    def setUp(self):
        recordings.require_perf()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assert_read_whole(self, report, samples):
        self.assertEqual(report["verdict"], "valid", report["findings"])
        self.assertGreater(samples, 0)
        self.assertEqual(report["samples"], samples)

    def assert_read_as_far_as_it_goes(self, capture):
        """The count is libzstd's, since perf cannot read all that it writes."""
        report = check(capture)
        self.assertLessEqual(rules(report, "error"), LOST_TAIL)
        self.assertEqual(report["verdict"], "truncated" if rules(report, "error") else "valid")
        self.assertEqual(report["samples"], survey("", capture, "").samples)
        self.assertGreater(report["samples"], 0)
        try:
            self.assertEqual(report["samples"], recordings.perf_sample_count(capture))
        except recordings.RecordingError:
            self.assertIn("ZSTD-NO-OUTPUT", rules(report, "warning"))
        return report

    def test_every_mode(self):
        for mode, options in recordings.MODES.items():
            if mode == "dwarf":
                continue
            with self.subTest(mode):
                capture = recordings.record_mode(mode, self.folder)
                report = check(capture)
                self.assert_read_whole(report, recordings.perf_sample_count(capture))
                self.assertEqual(report["container"], "directory" if "--threads" in options
                                 else "pipe" if "-o" in options else "file")
                self.assertEqual(report["compressed_records"] > 0, "plain" not in mode)
                self.assertEqual(check("--threads", 1, capture), check("--threads", 3, capture))

    def test_dwarf_call_graphs(self):
        # A ring of 32 pages packs to far less than one record, so perf cannot lose the tail.
        capture = recordings.record(self.folder / "a", [*recordings.MODES["dwarf"], "-m", "32"])
        self.assert_read_whole(check(capture), recordings.perf_sample_count(capture))
        self.assert_read_as_far_as_it_goes(recordings.record_mode("dwarf", self.folder))

    def test_stacks_that_do_not_compress(self):
        capture = recordings.record(self.folder / "a", recordings.MODES["dwarf"], random_stack=True)
        report = self.assert_read_as_far_as_it_goes(capture)
        self.assertIn("ZSTD-NO-OUTPUT", rules(report, "warning"))

    def test_a_live_pipe(self):
        saved = self.folder / "saved"
        command = recordings.record_command(saved, recordings.MODES["pipe"])
        with subprocess.Popen(command, env={}, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as perf:
            with subprocess.Popen(["tee", saved], stdin=perf.stdout, stdout=subprocess.PIPE) as tee:
                report = check("-", stdin=tee.stdout)
        self.assert_read_whole(report, recordings.perf_sample_count(saved))

    def test_a_file_on_standard_input_that_cannot_seek(self):
        capture = recordings.record_mode("call-chains", self.folder)
        self.assert_read_whole(check("-", input=capture.read_bytes()),
                               recordings.perf_sample_count(capture))


if __name__ == "__main__":
    unittest.main()
