#!/usr/bin/env python3
"""Test the fuzzers: plant one bug at a time in a copy of the sources, and time its discovery.

Each run starts from valid captures that do not show the bug, so only mutation can find it."""

import argparse
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from engines import Run, libfuzzer
from seeds import LARGEST_INPUT, ROOT
from workspace import ASAN_OPTIONS, Workspace

QUICKLY = {"ASAN_OPTIONS": f"{ASAN_OPTIONS}:symbolize=0", "UBSAN_OPTIONS": "symbolize=0"}


class Bug(NamedTuple):
    name: str
    target: str
    file: str
    sound: str
    planted: str


BUGS = [
    Bug("field-bound-off-by-one", "read", "format/cursor.h",
        "if (!pd_cursor_holds(cursor, size, 1))", "if (!pd_cursor_holds(cursor, size - 1, 1))"),
    Bug("count-times-size-overflows", "read", "format/cursor.h",
        "count <= (cursor->end - cursor->at) / item_size",
        "count * item_size <= cursor->end - cursor->at"),
    Bug("string-end-unbounded", "read", "format/walk.c",
        "memchr(bytes, 0, size)", "bytes + strlen((const char *)bytes)"),
    Bug("stack-size-unchecked", "read", "format/sample.c",
        "if (sample->stack_dyn_size > sample->stack_size)", "if (false)"),
    Bug("attr-size-unchecked", "read", "check/events.c",
        " && size <= room)", ")"),
    Bug("zstd-context-leaked-on-damage", "read", "zstd/decoder.c",
        "decoder->context ? ZSTD_freeDCtx",
        "decoder->context && !decoder->frames.fault ? ZSTD_freeDCtx"),
    Bug("memory-limit-ignores-use", "read", "base/memory.c",
        "size > budget->limit - used", "size > budget->limit"),
    Bug("split-record-overwritten", "wrapped", "input/inner.c",
        "memcpy(partial + inner->partial_size,",
        "memcpy(partial + (size == 1 ? 0 : inner->partial_size),"),
    Bug("stale-input-buffer", "pieces", "input/source.c",
        "    if (kept)\n        memmove", "    if (kept > 1)\n        memmove"),
    Bug("stale-view-after-a-refill", "read", "input/stored.c",
        "pd_source_peek(source, size, &record->bytes)",
        "pd_source_peek(source, size, &(const uint8_t *){NULL})"),
    Bug("uncounted-buffer", "sorted", "input/source.c",
        "    *source = (struct pd_source){.budget = budget,\n",
        "    static struct pd_budget apart = {.limit = SIZE_MAX};\n"
        "    *source = (struct pd_source){.budget = &apart,\n"),
    Bug("fast-path-passes-the-end", "pieces", "check/samples.c",
        "(size > left || size % 8)", "size % 8"),
    Bug("heap-ignores-last-child", "sorted", "stage/queue.c",
        "child + 1 < queue->count", "child + 2 < queue->count"),
    Bug("json-quote-unescaped", "commands", "cli/output.c",
        "code == '\\\\' || (json && code == '\"')", "code == '\\\\'"),
]


def copy_sources(folder: Path) -> None:
    ignored = shutil.ignore_patterns("build", "build-*", ".*", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True, copy_function=copy_changed)


def copy_changed(source: str, copy: str) -> None:
    if not Path(copy).exists() or Path(copy).read_bytes() != Path(source).read_bytes():
        shutil.copy(source, copy)


def replay_command(space: Workspace, target: str, inputs: list[Path]) -> list[str | Path]:
    # A short run can end while the thread that keeps this limit starts, which looks like a leak.
    return [space.program("libfuzzer", target), "-rss_limit_mb=0", *inputs]


def harmless_seeds(space: Workspace, bug: Bug) -> Path:
    """Valid captures, less those on which the planted bug already shows."""
    shutil.rmtree(space.subfolder("corpus"))
    corpus = space.subfolder("corpus")
    patterns = ["record--*little", "sample--*", "frame--*", "inner--*", "rounds--*"]
    for pattern in patterns:
        for path in ROOT.glob(f"corpus/valid/{pattern}.data"):
            if path.is_file() and path.stat().st_size <= LARGEST_INPUT // 16:
                shutil.copy(path, corpus)
    waiting = sorted(corpus.iterdir())
    while waiting:
        ended = space.logged("seeds", replay_command(space, bug.target, waiting), QUICKLY)
        if not ended.status:
            break
        culprit = Path(re.findall(r"^Running: (.*)", ended.text, re.MULTILINE)[-1])
        culprit.unlink()
        waiting = waiting[waiting.index(culprit) + 1:]
    return corpus


def hunt(space: Workspace, bug: Bug, runs: int, seed: int) -> Run:
    path = space.source / "src" / bug.file
    text = path.read_text()
    if text.count(bug.sound) != 1:
        sys.exit(f"planted.py: {bug.name} no longer fits src/{bug.file}")
    path.write_text(text.replace(bug.sound, bug.planted))
    try:
        space.build("libfuzzer", [bug.target])
        corpus = harmless_seeds(space, bug)
        run = libfuzzer(space, bug.target, [f"-runs={runs}", f"-seed={seed}", corpus], QUICKLY)
    finally:
        path.write_text(text)
    return run


def fails_anyway(space: Workspace, target: str, findings: list[Path]) -> bool:
    space.build("libfuzzer", [target])
    return space.logged("control", replay_command(space, target, findings)).status != 0


def symptom(run: Run) -> str:
    found = re.search(r"(broken invariant|runtime error|ERROR: \w+): (.{,60})", run.ended.text)
    return found[2] if found else "not found"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="BUG", help="default: all")
    parser.add_argument("--runs", type=int, default=500_000, help="executions to allow for each")
    parser.add_argument("--seed", type=int, default=1, help="for libFuzzer")
    options = parser.parse_args()
    unknown = set(options.names) - {bug.name for bug in BUGS}
    if unknown:
        parser.error(f"there is no bug {min(unknown)!r}")
    folder = ROOT / "build-fuzz/planted"
    space = Workspace(folder, source=folder / "source")
    copy_sources(space.source)
    missed = 0
    findings: dict[str, list[Path]] = {}
    for bug in BUGS:
        if bug.name in options.names or not options.names:
            run = hunt(space, bug, options.runs, options.seed)
            missed += not run.findings
            for finding in run.findings:
                findings.setdefault(bug.target, []).append(finding)
            print(f"{bug.name:30} {bug.target:9} {run.ended.cpu_seconds:5.1f} CPU s "
                  f"{run.executions:>9,} executions  {symptom(run)}", flush=True)
    for target, inputs in findings.items():
        if fails_anyway(space, target, inputs):
            sys.exit(f"planted.py: {target} also fails without a planted bug; see {folder}/logs")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
