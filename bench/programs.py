"""The programs that the benchmarks run, and how to run one."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Union

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PERFDATA_BUILD", ROOT / "build"))

Word = Union[str, Path, int]


class BenchError(Exception):
    """Something could not be measured; the message says why."""


def perfdata(*arguments: Word) -> list[str]:
    program = os.environ.get("PERFDATA", shlex.quote(str(BUILD / "src" / "perfdata")))
    return [*shlex.split(program), *map(str, arguments)]


def tool(name: str, *arguments: Word) -> list[str]:
    """One of this folder's C programs."""
    program = BUILD / "bench" / name
    if not program.exists():
        raise BenchError(f"{program} is not built: use `./dev bench`, or set PERFDATA_BUILD")
    return [str(program), *map(str, arguments)]


def failure(command: Sequence[str], status: int, said: bytes) -> BenchError:
    last_words = " ".join(said.decode(errors="replace").split())[-300:]
    return BenchError(f"`{shlex.join(command)}` exited with {status}: {last_words}")


def output_of(command: Sequence[str]) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        raise failure(command, done.returncode, done.stderr or done.stdout)
    return done.stdout.decode(errors="replace")
