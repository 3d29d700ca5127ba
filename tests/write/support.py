"""Runs the program, and takes its output apart without its help."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from digest import Tally

PROGRAM = shlex.split(os.environ.get("PERFDATA", "perfdata"))
CORPUS = Path(__file__).resolve().parents[2] / "corpus"
needs_zstd = unittest.skipIf(os.environ.get("PERFDATA_ZSTD") == "no", "this build has no zstd")


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*PROGRAM, *map(str, arguments)], check=False, **options)


class Parsed:
    """A sound file or pipe: its outer records with their payloads, and a file's other parts."""

    def __init__(self, content):
        self.content = content
        self.order = {b"PERFILE2": "little", b"2ELIFREP": "big"}[content[:8]]
        self.is_pipe = self.number(8) == 16
        self.features, self.attrs = {}, []
        start, end = 16, len(content)
        if not self.is_pipe:
            start = self.number(40)
            end = start + self.number(48)
            bits = [bit for bit in range(256) if self.number(72 + bit // 64 * 8) >> bit % 64 & 1]
            self.features = {bit: self.section(end + 16 * n) for n, bit in enumerate(bits)}
            table, entry = self.section(24), self.number(16)
            self.attrs = [table[at:at + entry - 16] for at in range(0, len(table), entry)]
        self.records = []  # (offset, type, bytes)
        while start < end:
            kind, size = self.number(start, 4), self.number(start + 6, 2)
            if kind >= 32768 and 7 not in self.features:  # simpleperf's
                size += self.number(start + 4, 2) << 16
            if kind == 71 or kind == 66 and size <= 16:
                size += self.number(start + 8, 8 if kind == 71 else 4)
            self.records.append((start, kind, content[start:start + size]))
            start += size

    def number(self, offset, size=8):
        return int.from_bytes(self.content[offset:offset + size], self.order)

    def section(self, at):
        return self.content[self.number(at):self.number(at) + self.number(at + 8)]

    def of_type(self, *kinds):
        return [stored for _, kind, stored in self.records if kind in kinds]

    def types(self):
        return [kind for _, kind, _ in self.records]

    def tally(self):
        tally = Tally()
        for _, kind, stored in self.records:
            tally.add(kind, stored)
        return tally


class RewriteTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.count = 0
        self.report = ""

    def fresh(self):
        self.count += 1
        return self.folder / f"{self.count}.data"

    def save(self, capture):
        """Bytes, or a recipe of the corpus builder."""
        path = self.fresh()
        if isinstance(capture, bytes):
            path.write_bytes(capture)
            return path
        image = capture.build()
        if "" not in image.files:
            path.mkdir()
        for name in image.files:
            (path / name).write_bytes(image.content(name))
        return path

    def rewrite(self, command, source, *options):
        output = self.fresh()
        done = run(command, source, *options, "-o", output, "--no-sync")
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        self.report = done.stdout.decode()
        return output

    def parse(self, command, source, *options):
        return Parsed(self.rewrite(command, source, *options).read_bytes())

    def assert_refused(self, status, words, command, source, *options):
        before = sorted(self.folder.iterdir())
        done = run(command, source, *options, "-o", self.fresh())
        self.assertEqual(done.returncode, status, done.stderr.decode())
        self.assertIn(words, done.stderr.decode())
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def assert_valid(self, path, *options):
        verdict = json.loads(run("check", "--json", *options, path).stdout)
        self.assertEqual(verdict["verdict"], "valid", verdict["findings"])
        return verdict
