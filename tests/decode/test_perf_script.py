"""On fresh recordings, our samples in time order equal `perf script`'s, field by field."""

import itertools
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import recordings

RICH = ("-e", "cpu-clock,page-faults", "-g", "-d", "-W", "--sample-cpu", "--period", "--phys-data",
        "--code-page-size", "--user-regs=ip,sp", "--intr-regs=ip,sp")
RICH_FIELDS = "pid,tid,cpu,misc,time,period,event,addr,data_src,weight,ip,iregs,uregs,phys_addr," \
              "code_page_size"
RICH_LINE = re.compile(
    r" *(?P<pid>\d+)/(?P<tid>\d+) +\[(?P<cpu>\d+)\] (?P<mode>[KU]) +(?P<time>\d+\.\d{9}): +"
    r"(?P<period>\d+) +(?P<event>\S+): +(?P<addr>[0-9a-f]+) +(?P<data_src>[0-9a-f]+) \|.*? "
    r"(?P<weight>\d+) +(?P<ip>[0-9a-f]+) (?P<regs>ABI:.*?) +(?P<phys_addr>[0-9a-f]+) "
    r"(?P<page>\S+) *")
PLAIN_LINE = re.compile(
    r" *(?P<pid>\d+)/(?P<tid>\d+) +(?P<time>\d+\.\d{9}): +(?P<period>\d+) +(?P<ip>[0-9a-f]+) *")
PAGE_SIZES = {"N/A": 0, "4K": 4096, "16K": 16384, "64K": 65536, "2M": 2 << 20, "1G": 1 << 30}
FIRST_CONTEXT_MARKER = 2**64 - 4095


def dump(capture):
    command = [*shlex.split(os.environ["PERFDATA"]), "dump", "--json", "--sort", "time", capture]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def samples_of(records):
    return [record for record in records if record["type"] == "SAMPLE"]


def their_basics(line):
    return {"time": int(line["time"].replace(".", "")), "pid": int(line["pid"]),
            "tid": int(line["tid"]), "period": int(line["period"]), "ip": int(line["ip"], 16)}


def our_basics(sample):
    return {"time": int(sample["time"]), "pid": sample["pid"], "tid": sample["tid"],
            "period": int(sample["period"]), "ip": int(sample["ip"], 16)}


def their_fields(line):
    return {**their_basics(line), "cpu": int(line["cpu"]), "event": line["event"],
            "mode": {"K": 1, "U": 2}[line["mode"]], "weight": int(line["weight"]),
            **{name: int(line[name], 16) for name in ("addr", "data_src", "phys_addr")},
            "regs": [int(value, 0) for value in re.findall(r":(\w+)", line["regs"])],
            "page": PAGE_SIZES[line["page"]]}


def our_fields(sample):
    regs = [value for group in (sample["regs_intr"], sample["regs_user"]) if "regs" in group
            for value in (group["abi"], *group["regs"])]
    return {**our_basics(sample), "cpu": sample["cpu"], "event": sample["event_name"],
            "mode": sample["misc"] & 7, "weight": int(sample["weight"], 0),
            **{name: int(sample[name], 16) for name in ("addr", "data_src", "phys_addr")},
            "regs": [int(value, 0) for value in regs], "page": int(sample["code_page_size"])}


def our_chains(records):
    """Each sample's frames, as the addresses that perf may print: absolute, or within the file."""
    maps = []
    for record in records:
        if record["type"] == "MMAP2":
            maps.append([int(record[name], 0) for name in ("addr", "len", "pgoff")])
        elif record["type"] == "SAMPLE":
            frames = [int(frame, 16) for frame in record["callchain"]]
            yield int(record["time"]), record["tid"], [
                {frame, *(frame - start + pgoff for start, size, pgoff in maps
                          if start <= frame < start + size)}
                for frame in frames if frame < FIRST_CONTEXT_MARKER]


def their_chains(lines):
    for is_sample, block in itertools.groupby(lines, key=lambda line: bool(line.strip())):
        if is_sample:
            head, *frames = block
            tid, time = head.replace(".", "").replace(":", "").split()
            yield int(time), int(tid), [int(frame.split()[0], 16) for frame in frames]


class AgainstPerfScript(unittest.TestCase):
    def setUp(self):
        recordings.require_perf()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.capture = Path(folder.name) / "fresh.data"

    def script(self, pattern, fields):
        lines = recordings.perf_script(self.capture, "--ns", "-G", "-F", fields)
        self.assertEqual([line for line in lines if not pattern.fullmatch(line)], [])
        return [pattern.fullmatch(line) for line in lines]

    def assert_same_samples(self, ours, theirs):
        """Samples of one nanosecond from two files of a directory may come in either order."""
        self.assertGreater(len(theirs), 50)
        self.assertEqual(len(ours), len(theirs))
        times = [sample["time"] for sample in ours]
        self.assertEqual(times, [sample["time"] for sample in theirs])
        if self.capture.is_dir():
            ours, theirs = (sorted(side, key=lambda sample: (sample["time"], sample["tid"]))
                            for side in (ours, theirs))
        for our, their in zip(ours, theirs):
            self.assertEqual(our, their)

    def check_chains(self, records):
        lines = recordings.perf_script(self.capture, "--ns", "-F", "tid,time,ip")
        ours, theirs = (sorted(chains, key=lambda chain: chain[:2])
                        for chains in (our_chains(records), their_chains(lines)))
        self.assertEqual([(time, tid, len(frames)) for time, tid, frames in ours],
                         [(time, tid, len(frames)) for time, tid, frames in theirs])
        self.assertGreater(max(len(frames) for _, _, frames in theirs), 3)
        for (_, _, our_frames), (_, _, their_frames) in zip(ours, theirs):
            for ways, frame in zip(our_frames, their_frames):
                self.assertIn(frame, ways)

    def check_every_field(self, *options):
        recordings.record(self.capture, (*RICH, *options))
        records = dump(self.capture)
        self.assert_same_samples(
            [our_fields(sample) for sample in samples_of(records)],
            [their_fields(line) for line in self.script(RICH_LINE, RICH_FIELDS)])
        self.check_chains(records)

    def check_many_rounds(self, *options):
        recordings.record(self.capture, ("-m", "4", "-F", "20000", *options), seconds=0.1)
        self.assert_same_samples(
            [our_basics(sample) for sample in samples_of(dump(self.capture))],
            [their_basics(line) for line in self.script(PLAIN_LINE, "pid,tid,time,period,ip")])

    def test_plain_file(self):
        self.check_every_field()

    def test_compressed_file(self):
        self.check_every_field("-z")

    def test_compressed_pipe(self):
        self.check_every_field("-z", "-o", "-")

    def test_compressed_directory(self):
        self.check_every_field("-z", "--threads")

    def test_many_rounds_in_a_file(self):
        self.check_many_rounds("-z")

    def test_many_rounds_in_a_pipe(self):
        self.check_many_rounds("-o", "-")

    def test_a_directory_with_small_rings(self):
        self.check_many_rounds("-z", "--threads")


if __name__ == "__main__":
    unittest.main()
