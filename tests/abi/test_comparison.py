"""The ABI comparison passes what is allowed and fails what is not, shown on a toy library."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/compare_abi.py"
FILES = {
    "perfdata.h": """
#define PERFDATA_API __attribute__((visibility("default")))
#define PERFDATA_FREQ (1 << 10)
enum { PERFDATA_STRICT = 1 };
typedef struct perfdata_reader perfdata_reader;
typedef struct perfdata_counter { long value; } perfdata_counter;
typedef struct perfdata_sample {
    long size; perfdata_counter *counters; int pid; int tid;
} perfdata_sample;
PERFDATA_API perfdata_sample *perfdata_get(perfdata_reader *reader, int index);
""",
    "library.c": """
#include "perfdata.h"
struct perfdata_reader { int fd; perfdata_sample *sample; };
perfdata_sample *perfdata_get(perfdata_reader *reader, int index) { return reader->sample; }
""",
}


def compare(folder, edits, *options):
    for name, text in FILES.items():
        for old, new in edits:
            text = text.replace(old, new)
        (folder / name).write_text(text)
    subprocess.run("gcc -g -shared -fPIC -fvisibility=hidden library.c -o library.so".split(),
                   cwd=folder, check=True)
    return subprocess.run([sys.executable, SCRIPT, *options, folder / "library.so",
                           folder / "perfdata.h", folder], capture_output=True, text=True)


class Comparison(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.assertEqual(compare(self.folder, [], "--renew").returncode, 0)

    def test_compatible_changes_pass(self):
        result = compare(self.folder, [
            ("int tid;", "int tid; long time;"),
            ("int fd;", "long first, fd;"),
            ("STRICT = 1", "STRICT = 1, PERFDATA_SORTED = 2"),
            ("int index);", "int index);\nPERFDATA_API void perfdata_more(void);"),
            ("sample; }\n", "sample; }\nvoid perfdata_more(void) {}\n"),
        ])
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_baseline_is_never_overwritten(self):
        edits = [("STRICT = 1", "STRICT = 2")]
        self.assertIn("has a baseline already", compare(self.folder, edits, "--renew").stderr)
        self.assertIn("PERFDATA_STRICT", compare(self.folder, edits).stdout)

    def test_breaks_are_named(self):
        for old, new, named in [
            ("int pid;", "int cpu; int pid;", "perfdata_sample"),
            ("int pid; int tid;", "int tid; int pid;", "perfdata_sample"),
            ("int tid;", "long tid; long time;", "perfdata_sample"),
            (" int tid;", "", "perfdata_sample"),
            ("long value;", "long value, id;", "perfdata_counter"),
            ("int index", "long index", "perfdata_get"),
            ("perfdata_get", "perfdata_at", "perfdata_get"),
            ("STRICT = 1", "STRICT = 2", "PERFDATA_STRICT"),
            ("<< 10", "<< 11", "PERFDATA_FREQ"),
            ("int index);", "int index);\nPERFDATA_API void perfdata_more(void);", "not exported"),
        ]:
            with self.subTest(old=old, new=new):
                result = compare(self.folder, [(old, new)])
                self.assertEqual(result.returncode, 1)
                self.assertIn(named, result.stdout)


if __name__ == "__main__":
    unittest.main()
