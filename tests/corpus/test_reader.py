"""perfdata passes the whole corpus at full depth."""

import json
import subprocess
import unittest

import recipes
from adapters import perfdata
from runner.asking import Reply
from runner.entries import load
from runner.readers import Job
from runner.scoring import score
from support import CORPUS, HAS_ZSTD, PERFDATA, PROGRAM, script

PLAIN = [entry for entry in load(CORPUS, not HAS_ZSTD) if "options" not in entry.expected]


class Reader(unittest.TestCase):
    def test_every_file_at_full_depth(self):
        result = script("run.py", *PERFDATA, "--depth", "all", "--deep")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn(f"\n{len(load(CORPUS))} passed, 0 failed", result.stdout)
        self.assertNotIn("no digest", result.stdout)
        self.assertRegex(result.stdout, r"gave (\d+) of \1 decoded values\.\n")

    @unittest.skipUnless(HAS_ZSTD, "this build has no zstd")
    def test_some_perf_reads_each_file_of_the_first_tier(self):
        entries = [entry for entry in PLAIN if entry.tier == "perf"]
        check = subprocess.run([*PROGRAM, "check", "--json", *(entry.path for entry in entries)],
                               capture_output=True, check=False)
        unread = [entry.name for entry, line in zip(entries, check.stdout.splitlines(), strict=True)
                  if not json.loads(line)["readable_by"]]
        # A recipe can say that perf does write what it cannot read.
        stated = {case.path for _, case in recipes.cases() if case.tier == "perf"}
        self.assertEqual(set(unread) - stated, set(), 'give their recipes tier="unseen"')

    def test_the_number_of_threads_changes_nothing(self):
        for threads in ("1", "4"):
            paths = [entry.path for entry in PLAIN]
            check = subprocess.run([*PROGRAM, "check", "--json", "--threads", threads, *paths],
                                   capture_output=True, check=False)
            answers = [json.loads(line) for line in check.stdout.splitlines()]
            self.assertEqual(len(answers), len(PLAIN), check.stderr)
            faults = {entry.name: score(Reply(entry, answer)).fault
                      for entry, answer in zip(PLAIN, answers)}
            self.assertEqual({name: fault for name, fault in faults.items() if fault}, {})

    def test_standard_input_that_cannot_seek_gives_the_same(self):
        for entry in PLAIN:
            if entry.expected["area"] in ("header", "pipe", "examples") and entry.path.is_file():
                check = subprocess.run([*PROGRAM, "check", "--json", "-"], capture_output=True,
                                       input=entry.path.read_bytes(), check=False)
                self.assertIsNone(score(Reply(entry, json.loads(check.stdout))).fault, entry.name)

    def test_records_come_in_the_order_of_their_last_bytes(self):
        """The digest ignores order, so this compares with the recipes themselves."""
        topics = ("directory--", "rounds--", "inner--", "example--")
        for _, case in recipes.cases():
            if case.name.startswith(topics):
                image = case.image()
                deliveries = image.deliveries[:None if HAS_ZSTD else image.before_zstd]
                job = Job(CORPUS / f"{case.path}.data", [], True, PROGRAM, 600)
                records = perfdata.objects(job, "dump", "--bytes")
                self.assertEqual([(each["type_id"], perfdata.stored(each)) for each in records],
                                 [(each.type, each.stored) for each in deliveries], case.name)


if __name__ == "__main__":
    unittest.main()
