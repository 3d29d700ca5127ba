"""Fresh perf recordings of the bundled workload, for the tests and the benchmarks.

    recordings.require_perf()  # skips a test, with the reason, where perf cannot record
    capture = recordings.record_mode("call-chains", folder)
    expected = recordings.perf_sample_count(capture)

$PERF names the perf to use; the default is the one on PATH.
"""

import atexit
import functools
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Optional

# Where the workload spends its time. Each is called through `descend`, from `run_job`.
WORKLOAD_FUNCTIONS = ("parse_numbers", "sort_items", "hash_items")

# Options of `perf record`. The event is cpu-clock unless they name others.
MODES: dict[str, tuple[str, ...]] = {
    "plain": (),
    "level-1": ("-z",),
    "level-19": ("--compression-level=19",),
    "call-chains": ("-z", "-g"),
    "dwarf": ("-z", "--call-graph", "dwarf"),
    "aio": ("-z", "--aio"),
    "small-ring": ("-z", "-m", "1"),
    "pipe": ("-z", "-o", "-"),
    "plain-pipe": ("-o", "-"),
    "directory": ("-z", "--threads"),
    "plain-directory": ("--threads",),
    "two-events": ("-z", "-e", "cpu-clock,task-clock"),
}


class RecordingError(Exception):
    """perf, or the compiler, failed; the message holds what it said."""


def perf() -> Optional[str]:
    return shutil.which(os.environ.get("PERF", "perf"))


def _run(command: Sequence[str], stdout: Optional[IO[bytes]] = None, clean: bool = True) -> str:
    """Run a command, by default with an empty environment, so that no stack copy holds ours."""
    environment: dict[str, str] = {} if clean else dict(os.environ)
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL,
        stdout=stdout or subprocess.PIPE, stderr=subprocess.PIPE, check=False)
    if done.returncode != 0:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise RecordingError(f"`{' '.join(command)}` exited with {done.returncode}: {said}")
    return (done.stdout or b"").decode(errors="replace")


def _perf_command(*arguments: str) -> list[str]:
    program = perf()
    if program is None:
        raise RecordingError("perf is not installed")
    return [program, *arguments]


@functools.cache
def workload() -> Path:
    """The workload, in a folder that any user can read and that lasts until this process exits.

    It is compiled here, not by Meson, so that it is native, has frame pointers and has no
    sanitizer, whatever build is under test.
    """
    folder = Path(tempfile.mkdtemp(prefix="perfdata-workload-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    folder.chmod(0o755)
    program = folder / "workload"
    source = Path(__file__).with_name("workload.c")
    _run(["cc", "-O1", "-fno-omit-frame-pointer", "-pthread", "-Wl,--build-id",
          "-o", str(program), str(source)], clean=False)
    program.chmod(0o755)
    return program


def workload_command(seconds: float = 0.05, random_stack: bool = False) -> list[str]:
    """Two threads, each running for `seconds` of CPU time."""
    return [str(workload()), *(["--random-stack"] if random_stack else []), str(seconds)]


def record_command(output: Path, options: Sequence[str] = (), seconds: float = 0.05,
                   random_stack: bool = False) -> list[str]:
    """The command that record() runs, for a caller that wants to interrupt it. Give it env={}."""
    # Some kernels refuse an ordinary user's call chains unless their kernel part is excluded.
    user_chains = os.geteuid() != 0 and ("-g" in options or "--call-graph" in options)
    return _perf_command(
        "record", "--no-buildid-cache", "--no-bpf-event",
        *(["--user-callchains"] if user_chains else []),
        *([] if "-e" in options else ["-e", "cpu-clock"]),
        *([] if "-o" in options else ["-o", str(output)]),
        *options, "--", *workload_command(seconds, random_stack))


def record(output: Path, options: Sequence[str] = (), seconds: float = 0.05,
           random_stack: bool = False) -> Path:
    """Record the workload into `output`. With `-o -` among the options, save the stream there."""
    command = record_command(output, options, seconds, random_stack)
    if "-o" in options:
        with output.open("wb") as stream:
            _run(command, stream)
    else:
        _run(command)
    return output


def record_mode(mode: str, folder: Path, seconds: float = 0.05) -> Path:
    """Record one of MODES as `folder`/`mode`.data: about 400 samples by default."""
    return record(folder / f"{mode}.data", MODES[mode], seconds)


def perf_script(capture: Path, *options: str) -> list[str]:
    """The lines of `perf script`, which, unlike `perf report --stats`, fails when it should."""
    return _run(_perf_command("script", "-i", str(capture), *options)).splitlines()


def perf_sample_count(capture: Path) -> int:
    """How many samples perf reads. Raises RecordingError if it refuses the capture."""
    return sum(1 for line in perf_script(capture, "-F", "tid") if line.strip())


def samples_in_stats(report: str) -> Optional[int]:
    """The total of SAMPLE records in the output of `perf report --stats` or `-D`."""
    match = re.search(r"^Aggregated stats:.*?^ +SAMPLE events: +(\d+)", report, re.M | re.S)
    return int(match[1]) if match else None


@functools.cache
def why_perf_cannot_record() -> Optional[str]:
    """None if perf can make a compressed recording here."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            _run(_perf_command("record", "--no-buildid-cache", "--no-bpf-event", "-z", "-e",
                               "cpu-clock", "-o", f"{folder}/probe.data", "--", "/bin/true"))
    except (RecordingError, OSError) as error:
        return str(error)
    return None


def require_perf() -> None:
    reason = why_perf_cannot_record()
    if reason is not None:
        raise unittest.SkipTest(f"perf cannot record here: {reason}")
