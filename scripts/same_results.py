"""Run each command on the corpus with two builds, and require the same output and exit status.

The ordinary tests show that the reference build is right. This carries their result over to a
build that is too slow to run them all: one for another machine, or one under valgrind.
"""

import argparse
import difflib
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
COMMANDS = (
    "check --target perf-6.1",
    "info",
    "info --json",
    "dump",
    "dump --json --sort time",
    "decompress -o out.data",
    "compress -l 1 -o out.data",
    "compress -l 1 --pipe -o out.data",
    "repair -o out.data",
)


def plan(runs: int) -> list[list[str]]:
    """`check` of every capture, then that many other runs, spread over captures and commands."""
    captures = [str(path) for path in sorted(CORPUS.glob("*/*.data"))]
    if not captures:
        sys.exit(f"there are no captures in {CORPUS}")
    jobs = [["check", "--json", "--threads", threads, *captures] for threads in ("1", "3")]
    for run in range(runs):
        capture = captures[run * len(captures) // runs]
        command, threads = COMMANDS[run % len(COMMANDS)], "13"[run % 2]
        jobs.append([*command.split(), "--threads", threads, capture])
    return jobs


def observe(program: str, arguments: list[str]) -> list[str]:
    """All that one run shows: its status, its two streams and the file that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([*shlex.split(program), *arguments], cwd=folder, timeout=600,
                                stdin=subprocess.DEVNULL, capture_output=True, check=False)
        files = [f"{path.name}: {hashlib.sha256(path.read_bytes()).hexdigest()}"
                 for path in sorted(Path(folder).iterdir())]
    text = (result.stdout + result.stderr).decode(errors="backslashreplace")
    return [f"exit status {result.returncode}", *files, *text.splitlines()]


def disagreement(reference: str, candidate: str, arguments: list[str]) -> list[str]:
    expected, found = observe(reference, arguments), observe(candidate, arguments)
    title = f"perfdata {shlex.join(arguments[:10])}"
    if expected[0] not in {f"exit status {verdict}" for verdict in (0, 1, 3, 4, 5)}:
        return [f"{title}: the reference gives no verdict", *expected[:10]]
    if expected == found:
        return []
    difference = difflib.unified_diff(expected, found, "reference", "candidate", n=0, lineterm="")
    return [title, *list(difference)[:40]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", help="a command that runs perfdata, split as a shell would")
    parser.add_argument("candidate", help="likewise")
    parser.add_argument("runs", type=int, help="how many runs of commands other than `check`")
    options = parser.parse_args()

    jobs = plan(options.runs)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda job: disagreement(options.reference, options.candidate, job),
                           jobs)
        failures = [lines for lines in results if lines]
    for lines in failures[:10]:
        print("\n".join(line[:500] for line in lines), end="\n\n")
    print(f"{len(jobs) - len(failures)} of {len(jobs)} runs on the corpus agree with the reference")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
