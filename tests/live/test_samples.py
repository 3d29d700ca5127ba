"""Public captures by other producers give the verdict and sample count in their MANIFEST.tsv."""

import csv
import json
import os
import subprocess
import unittest
from pathlib import Path

from programs import perfdata

EXIT_CODES = {"valid": 0, "invalid": 1, "truncated": 3, "unsupported": 4}


@unittest.skipUnless(os.environ.get("PERFDATA_SAMPLES"), "PERFDATA_SAMPLES is not set")
class PublicSamples(unittest.TestCase):
    def test_each_gives_its_manifests_result(self):
        folder = Path(os.environ["PERFDATA_SAMPLES"])
        with (folder / "MANIFEST.tsv").open(newline="") as manifest:
            rows = list(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE))
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["file"]):
                done = subprocess.run(perfdata("check", "--json", folder / row["file"]),
                                      capture_output=True, check=False)
                report = json.loads(done.stdout)
                self.assertIn(report["verdict"], row["verdict"].split("|"), report["findings"])
                self.assertEqual(done.returncode, EXIT_CODES[report["verdict"]])
                if report["verdict"] != "unsupported":
                    self.assertEqual(report["samples"], int(row["samples"]))


if __name__ == "__main__":
    unittest.main()
