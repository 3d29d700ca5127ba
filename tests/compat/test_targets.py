"""`check --target` must say what a real perf does, on every corpus file and public sample.

$PERF names the perf to compare with; the default is the one on PATH.
"""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from differences import explanation
from real_perf import CannotTell, Content, Perf

ROOT = Path(__file__).resolve().parents[2]
PERFDATA = shlex.split(os.environ["PERFDATA"])


def corpus():
    """Each capture with what its recipe says it holds, but those that test the reader's options."""
    for path in sorted(ROOT.glob("corpus/*/*.expect.json")):
        expected = json.loads(path.read_text("utf-8"))
        if not expected.get("options"):
            capture = path.with_name(path.name.removesuffix(".expect.json") + ".data")
            whole = expected["verdict"] == "valid"
            yield capture, Content(expected["samples"], expected["records"], whole)


def public_samples(folder):
    with open(folder / "MANIFEST.tsv", encoding="utf-8", newline="") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE):
            whole = "valid" in row["verdict"].split("|")
            yield folder / row["file"], Content(int(row["samples"]), None, whole)


def check(release, captures):
    return subprocess.run([*PERFDATA, "check", "--json", "--target", f"perf-{release}", *captures],
                          capture_output=True, text=True)


class Targets(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        program = shutil.which(os.environ.get("PERF", "perf"))
        if not program:
            raise unittest.SkipTest("there is no perf to compare with")
        cls.perf = Perf(program)
        if not cls.perf.release:
            raise unittest.SkipTest(f"{program} does not tell its version")
        if "zstd" in cls.perf.lacks:
            raise unittest.SkipTest(f"{program} was built without zstd")
        if check(cls.perf.release, [ROOT / "corpus/real/perf-6.1-plain.data"]).returncode == 2:
            raise unittest.SkipTest(f"perf {cls.perf.release} is not a release that --target knows")

    def outcome(self, capture, content, ours):
        """How our answer stands to perf's: a heading for the tally, and any fault."""
        refused = [found for found in ours["findings"] if found["rule"] == "TARGET-UNREADABLE"]
        if ours["verdict"] in ("unsupported", "limit"):
            return "no answer: perfdata does not read it to its end", None
        if bool(refused) == (self.perf.release in ours["readable_by"]):
            return "wrong", "--target disagrees with readable_by"
        if refused and ours["verdict"] != "invalid":
            return "wrong", f"unreadable, but the verdict is {ours['verdict']}"
        try:
            objection = self.perf.objection(capture, content)
        except CannotTell as missing:
            return f"no answer: {missing}", None
        if bool(refused) == bool(objection):
            return "both refuse" if refused else "both read", None
        if reason := explanation(self.perf, capture, ours, bool(objection)):
            return f"differs: {reason}", None
        if objection:
            return "wrong", f"we call it readable; {objection}"
        return "wrong", f"perf reads it; we say: {refused[0]['message']}"

    def compare(self, cases):
        captures, contents = zip(*cases)
        lines = check(self.perf.release, captures).stdout.splitlines()
        answers = [json.loads(line) for line in lines]
        self.assertEqual([answer["path"] for answer in answers], [str(path) for path in captures])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(self.outcome, captures, contents, answers))
        tally = Counter(heading for heading, _ in outcomes)
        print(f"\nperf {self.perf.version}, {len(captures)} files", file=sys.stderr)
        for heading, count in sorted(tally.items()):
            print(f"{count:6} {heading}", file=sys.stderr)
        faults = [f"{path.name}: {fault}" for path, (_, fault) in zip(captures, outcomes) if fault]
        if faults:
            self.fail("\n".join(["--target is wrong about:", *faults]))
        self.assertTrue(tally["both read"] and tally["both refuse"])

    def test_corpus(self):
        self.compare(corpus())

    def test_public_samples(self):
        if not os.environ.get("PERFDATA_SAMPLES"):
            self.skipTest("PERFDATA_SAMPLES is not set")
        self.compare(public_samples(Path(os.environ["PERFDATA_SAMPLES"])))


if __name__ == "__main__":
    unittest.main()
