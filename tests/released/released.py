"""Captures that releases wrote must open, whole, for ever.

Each is a rewritten corpus file, whose expectation says what it holds. `released.py --keep` writes
the current version's set, with its header and examples, into a folder of its own, which is never
changed afterwards.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parents[1] / "corpus"
PROGRAM = shlex.split(os.environ["PERFDATA"])
REAL = "real/perf-6.1-plain"
CAPTURES = {
    "plain-file": (REAL, ["decompress"]),
    "plain-pipe": ("valid/twin--file-little-plain", ["decompress", "--pipe"]),
    "zstd-file": (REAL, ["compress", "--frame-size", "4K"]),
    "zstd-pipe": ("real/perf-6.1-zstd-pipe", ["compress", "--pipe", "--level", "19"]),
    "zstd-83": (REAL, ["compress", "--compressed2"]),
    "zstd-big-endian": ("valid/twin--file-big-plain", ["compress"]),
    "directory": ("real/perf-6.1-zstd-threads", ["compress"]),
    "for-perf-5.2": ("real/perf-7.3-plain", ["decompress", "--target", "perf-5.2"]),
    "repaired": ("truncated/ZSTD-BLOCK-CUT--compressed-block", ["repair"]),
    "filtered": (REAL, ["filter", "--time", "+0,"]),
    "merged": (REAL, ["merge", CORPUS / f"{REAL}.data"]),
    "redacted": (REAL, ["redact"]),
}
# A file now gains records on its way into a pipe, so later releases start from a pipe.
OTHER_ORIGINS = {"1.0.0/zstd-pipe.data": "real/perf-6.1-zstd"}
# These have other records than their origin, and so many samples for each of its own. Their
# digest comes from the independent reader.
SAMPLES_FOR_EACH = {"directory": 1, "for-perf-5.2": 1, "filtered": 1, "merged": 2, "redacted": 1}


def keep():
    version = subprocess.check_output([*PROGRAM, "--version"], text=True).split()[1]
    (HERE / version).mkdir()
    for source in (CORPUS.parent / "src/perfdata.h", *CORPUS.parent.glob("examples/*.c")):
        shutil.copy(source, HERE / version)
    for name, (origin, command) in CAPTURES.items():
        subprocess.check_call([*PROGRAM, *command, "--quiet", CORPUS / f"{origin}.data",
                               "-o", HERE / version / f"{name}.data"])


class Released(unittest.TestCase):
    def test_each_holds_the_records_of_its_origin(self):
        import spec_reader
        from adapters import perfdata
        from runner.readers import Job
        captures = sorted(HERE.glob("*/*.data"))
        self.assertGreaterEqual(len(captures), len(CAPTURES))
        for path in captures:
            name = str(path.relative_to(HERE))
            with self.subTest(name):
                source = OTHER_ORIGINS.get(name, CAPTURES[path.stem][0])
                origin = json.loads((CORPUS / f"{source}.expect.json").read_text())
                answer = perfdata.read(Job(path, [], True, PROGRAM, 600))
                samples = origin["samples"] * SAMPLES_FOR_EACH.get(path.stem, 1)
                self.assertEqual((answer["verdict"], answer["samples"]), ("valid", samples))
                if path.stem in SAMPLES_FOR_EACH:
                    origin = spec_reader.read(path, spec_reader.Limits())
                self.assertEqual(answer["digest"], origin["digest"])


if __name__ == "__main__":
    keep() if sys.argv[1:] == ["--keep"] else unittest.main()
