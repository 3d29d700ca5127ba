"""How a reader is asked about a file, and what it answers."""

import importlib.util
import json
import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

# The keys of an expectation that the reader can give: verdict, samples, digest, findings...
Answer = dict[str, Any]

VERDICTS = {0: "valid", 1: "invalid", 3: "truncated", 4: "unsupported", 5: "limit"}
REFUSED = "refused"  # the verdict of a reader that does not say why; it stands for all but valid
# Run-time systems that end a crashed program with status 1, as if it had refused its input.
CRASH_MARKS = ("Traceback (most recent call last)", "Sanitizer:", ": runtime error: ",
               "Exception in thread ")
ADAPTERS = Path(__file__).resolve().parents[1] / "adapters"


class Crash(Exception):
    """The reader died, hung or gave no verdict."""


class Skip(Exception):
    """The reader cannot be asked this."""


@dataclass(frozen=True)
class Job:
    path: Path
    options: Sequence[str]  # of `perfdata check`: the limits or target that the case is about
    wants_records: bool
    command: Sequence[str]  # what the user gave after `--`
    timeout: float

    def run(self, *command: str) -> "subprocess.CompletedProcess[str]":
        """Run a program to its end. Raises Crash if it is killed by a signal, or is too slow."""
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
                              start_new_session=True) as process:
            try:
                stdout, stderr = process.communicate(timeout=self.timeout)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise Crash(f"no answer in {self.timeout:g} s") from None
        if process.returncode < 0:
            raise Crash(f"killed by signal {-process.returncode}")
        for line in stderr.splitlines():
            if any(mark in line for mark in CRASH_MARKS):
                raise Crash(f"crashed: {line}")
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


Reader = Callable[[Job], Answer]


def verdict_of(result: "subprocess.CompletedProcess[str]") -> str:
    if result.returncode not in VERDICTS:
        raise Crash(f"exit status {result.returncode}: {result.stderr.strip()[-200:]}")
    return VERDICTS[result.returncode]


def last_object(output: str) -> Answer:
    """The JSON object on the last line; empty if there is none."""
    with suppress(ValueError):
        value = json.loads(output.strip().rpartition("\n")[2])
        if isinstance(value, dict):
            return value
    return {}


def read_by_command(job: Job) -> Answer:
    """The exit status is the verdict, unless the object on the last line of output has one."""
    if job.options and "{options}" not in job.command:
        raise Skip("it needs options")
    command: list[str] = []
    for word in job.command:
        command += job.options if word == "{options}" else [word.replace("{}", str(job.path))]
    if not any("{}" in word for word in job.command):
        command.append(str(job.path))
    result = job.run(*command)
    return {"verdict": verdict_of(result), **last_object(result.stdout)}


def load_adapter(name: str) -> Optional[Reader]:
    """The function `read` of adapters/NAME.py, or of the Python file at that path."""
    path = Path(name) if name.endswith(".py") else ADAPTERS / f"{name}.py"
    spec = importlib.util.spec_from_file_location(f"adapter_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        return None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, "read", None)
