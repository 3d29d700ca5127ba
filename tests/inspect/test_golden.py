"""The text forms against the files in golden/, whose first line is the command.

After a deliberate change, run this with UPDATE_GOLDEN=1, and read the difference."""

import os
import shlex
import unittest
from pathlib import Path

from support import HAS_ZSTD, run

GOLDEN = sorted(Path(__file__).with_name("golden").glob("*.txt"))


def transcript(command):
    done = run(*shlex.split(command)[2:])
    errors = f"--- standard error\n{done.stderr}" if done.stderr else ""
    return f"{command}\n{done.stdout}{errors}--- exit {done.returncode}\n"


class Golden(unittest.TestCase):
    maxDiff = None

    def test_each_transcript(self):
        self.assertTrue(GOLDEN)
        for path in GOLDEN:
            if path.stem.endswith("zstd") and not HAS_ZSTD:
                continue
            with self.subTest(path.name):
                expected = path.read_text(encoding="utf-8")
                found = transcript(expected.split("\n")[0])
                if os.environ.get("UPDATE_GOLDEN"):
                    path.write_text(found, encoding="utf-8")
                self.assertEqual(found, expected)


if __name__ == "__main__":
    unittest.main()
