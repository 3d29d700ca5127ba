"""Every field that `perfdata dump` shows has that name in the specification."""

import json
import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PERFDATA = shlex.split(os.environ["PERFDATA"])
# What dump adds to a record's own fields.
NOT_FIELDS = {"type_id", "location", "event", "event_name", "schema"}


def keys(value):
    if isinstance(value, dict):
        for key in value.keys() - NOT_FIELDS:
            yield key
            yield from keys(value[key])
    elif isinstance(value, list):
        for item in value:
            yield from keys(item)


class Names(unittest.TestCase):
    def test_each_field_is_in_the_spec(self):
        spec = "".join(path.read_text("utf-8") for path in ROOT.glob("spec/*.md"))
        shown = set()
        for kind in "record--*-little", "sample--*-little", "feature--to-35-pipe-little":
            for capture in ROOT.glob(f"corpus/valid/{kind}.data"):
                lines = subprocess.run([*PERFDATA, "dump", "--json", capture], check=True,
                                       capture_output=True).stdout.splitlines()
                shown.update(keys([json.loads(line) for line in lines]))
        self.assertGreater(len(shown), 250)
        self.assertEqual(shown - set(re.findall(r"`(\w+)`", spec)), set())


if __name__ == "__main__":
    unittest.main()
