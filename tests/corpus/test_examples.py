"""The specification's examples are files of the corpus."""

import json
import re
import unittest

import annotate
from support import CORPUS, ROOT

PAGE = annotate.PAGE.read_text(encoding="utf-8")


class Examples(unittest.TestCase):
    def test_the_hex_is_each_example_file_whole(self):
        shown = {}
        for block in annotate.BLOCK.finditer(PAGE):
            content = b""
            for offset, row in re.findall(r"^(\w{4})  (\w\w(?: \w\w)*)", block[0], re.MULTILINE):
                self.assertEqual(int(offset, 16), len(content), block[2])
                content += bytes.fromhex(row)
            shown[block[2]] = content
        self.assertEqual(shown, {f"valid/{path.stem}": path.read_bytes()
                                 for path in CORPUS.glob("valid/example--*.data")})

    def test_the_annotations_are_current(self):
        self.assertEqual(annotate.updated(PAGE), PAGE, "run corpus/annotate.py")

    def test_the_worked_digest_is_that_of_the_little_endian_examples(self):
        page = (ROOT / "spec/digest.md").read_text(encoding="utf-8")
        program = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
        names = {}
        exec(program, names)
        samples = [bytes.fromhex(row) for row in re.findall(r"^record +(\w+)$", page, re.MULTILINE)]
        self.assertEqual([names["digest"]([(9, sample)]) for sample in samples],
                         re.findall(r"^SHA-256 +(\w+)$", page, re.MULTILINE))
        digest = re.search(r"^digest +(\w+)$", page, re.MULTILINE)[1]
        self.assertEqual(names["digest"]([(9, each) for each in samples] + [(68, b"x")]), digest)
        for name in ("file", "pipe", "compressed", "split"):
            expected = json.loads((CORPUS / f"valid/example--{name}.expect.json").read_text())
            self.assertEqual(expected["digest"], digest)


if __name__ == "__main__":
    unittest.main()
