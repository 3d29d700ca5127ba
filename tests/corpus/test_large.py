"""perfdata passes the cases that are too large to commit."""

import resource
import unittest

import recipes
from support import PERFDATA, scratch, script


class Large(unittest.TestCase):
    def test_large_cases_with_few_descriptors(self):
        folder = scratch(self)
        made = script("generate.py", "--large", folder)
        self.assertEqual(made.returncode, 0, made.stderr)
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        result = script("run.py", *PERFDATA, "--corpus", folder, "--jobs", "2")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn(f"\n{len(list(recipes.large_cases()))} passed, 0 failed", result.stdout)


if __name__ == "__main__":
    unittest.main()
