"""Asks a real perf whether it reads a capture.

perf's exit status is no answer: `perf report` exits with 0 after fatal errors, and both commands
can lose records in silence. So its messages are searched, and its counts compared.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

COMPLAINT = re.compile(
    r"^.*(failed to process (type|sample)|failed to decompress|incompatible file format"
    r"|data size field is 0|id not present in the header|Selected .* but no).*$",
    re.M,
)
SKIPPED_TYPE = "Unsupported header type"
MISSING_DECODER = re.compile(r"OpenCSD is not linked|isn't linked with libtraceevent")
PIPE_HEADERS = (b"PERFILE2" + (16).to_bytes(8, "little"), b"2ELIFREP" + (16).to_bytes(8, "big"))
# No configuration, build id cache or debuginfod server of the user's takes part.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent", "PERF_CONFIG": "/dev/null"}
# Some damaged files make perf spin for ever; sound ones take it a fraction of a second.
CPU_SECONDS = 2


class CannotTell(Exception):
    """This build of perf lacks a library that the capture needs."""


@dataclass(frozen=True)
class Content:
    """What can be read of a capture. `records` is None where it is not known independently."""

    samples: int
    records: Optional[int]
    whole: bool  # if not, perf may count more, by taking damaged records for sound ones

    def missed(self, found: int, expected: Optional[int]) -> bool:
        return expected is not None and (found != expected if self.whole else found < expected)


def is_pipe(capture: Path) -> bool:
    if capture.is_dir():
        return False
    with capture.open("rb") as stream:
        return stream.read(16) in PIPE_HEADERS


def counted(report: str, name: str) -> int:
    totals = report.partition("Aggregated stats:")[2]
    match = re.search(rf"^ *{name} events: *(\d+)", totals, re.M)
    return int(match[1]) if match else 0


class Perf:
    def __init__(self, program: str) -> None:
        self.program = program
        about = self._run("version", "--build-options").stdout
        match = re.search(r"perf version ((\d+\.\d+)\S*)", about)
        self.version, self.release = match.groups() if match else ("", "")
        self.lacks = set(re.findall(r"(\w+): \[ OFF", about))

    def _run(self, *words: str) -> "subprocess.CompletedProcess[str]":
        limited = f'ulimit -t {CPU_SECONDS}; ulimit -c 0; exec "$0" "$@"'
        return subprocess.run(
            ["sh", "-c", limited, self.program, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="latin-1",
            env=ENVIRONMENT,
            check=False,
        )

    @staticmethod
    def _refusal(result: "subprocess.CompletedProcess[str]") -> Optional[str]:
        if missing := MISSING_DECODER.search(result.stderr):
            raise CannotTell(missing[0])
        if complaint := COMPLAINT.search(result.stderr):
            return complaint[0]
        if result.returncode != 0:
            return f"exit status {result.returncode}: {result.stderr.strip()[:200]}"
        return None

    def objection(self, capture: Path, content: Content) -> Optional[str]:
        """Why this perf does not read all of the capture, or None if it does."""
        source = ("--force", "-i", str(capture))
        # --stats ignores a pipe's features, and so cannot decompress one.
        report = self._run("report", "-D" if is_pipe(capture) else "--stats", *source)
        if refusal := self._refusal(report):
            return f"perf report: {refusal}"
        samples = counted(report.stdout, "SAMPLE")
        if content.missed(samples, content.samples):
            return f"perf report: {samples} of {content.samples} samples"
        records = counted(report.stdout, "TOTAL") - counted(report.stdout, "COMPRESSED2?")
        if content.missed(records, content.records) and SKIPPED_TYPE not in report.stderr:
            return f"perf report: {records} of {content.records} records"
        if refusal := self._refusal(self._run("script", "-F", "event", *source)):
            return f"perf script: {refusal}"
        return None
