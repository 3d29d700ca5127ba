#!/usr/bin/env python3
"""Run the fuzzers. Each target's corpus is kept, and minimised, in build-fuzz/corpus/."""

import argparse
import sys
import tempfile
from pathlib import Path

from engines import Workspace
from reach import report_reach
from seeds import ROOT, TARGETS, write_seeds

ENGINES = ["libfuzzer", "afl"]
SMOKE_SECONDS = 3


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} (default: all)")
    add("--engine", choices=ENGINES, action="append", help="default: libfuzzer; may be repeated")
    add("--time", type=int, default=20, metavar="N", help="seconds for each target (default: 20)")
    add("--seed", type=int, default=0, metavar="N", help="for the engine (default: random)")
    add("--smoke", action="store_true", help="a short seeded run of each engine; keeps no corpus")
    add("--report", action="store_true", help="only report what the kept corpora reach")
    add("--quick", action="store_true", help="neither minimise nor report")
    add("--folder", type=Path, default=ROOT / "build-fuzz", help="default: build-fuzz")
    options = parser.parse_args()
    for target in options.targets:
        if target not in TARGETS:
            parser.error(f"there is no target {target!r}; the targets are {', '.join(TARGETS)}")
    if options.time < 1:
        parser.error("--time must be at least 1")
    if options.smoke:
        options.time, options.seed, options.quick = SMOKE_SECONDS, options.seed or 1, True
    options.targets = options.targets or TARGETS
    options.engine = options.engine or (ENGINES if options.smoke else ENGINES[:1])
    return options


def fuzz(space: Workspace, engine: str, target: str, corpus: Path, seconds: int, seed: int) -> bool:
    """Run one target, print how it went, and return whether it found nothing."""
    run = (space.afl if engine == "afl" else space.libfuzzer)(target, corpus, seconds, seed)
    line = f"{target:10} {engine:10} {seconds:5} s {run.executions:>11,} executions"
    line += f" {len(run.findings):3} findings"
    print(line, flush=True)
    with (space.folder / "runs.txt").open("a") as history:
        print(line, file=history)
    if run.findings and engine == "libfuzzer":
        print(run.log.read_text(errors="replace")[-6000:], file=sys.stderr)
    for finding in run.findings:
        print(f"  to see it again: {space.program('libfuzzer', target)} {finding}", flush=True)
    return not run.findings


def fuzz_all(space: Workspace, corpora: dict[str, Path], options: argparse.Namespace) -> bool:
    clean = True
    for kind in dict.fromkeys(["libfuzzer", *options.engine]):
        space.build(kind, options.targets)
    for target, corpus in corpora.items():
        for engine in options.engine:
            clean &= fuzz(space, engine, target, corpus, options.time, options.seed)
        if not options.quick:
            space.minimise(target, corpus)
    return clean


def main() -> int:
    options = parse()
    space = Workspace(options.folder.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch) if options.smoke else space.subfolder("corpus")
        corpora = {target: home / target for target in options.targets}
        for target, corpus in corpora.items():
            write_seeds(target, corpus)
        clean = options.report or fuzz_all(space, corpora, options)
        if clean and (options.report or not options.quick):
            report_reach(space, corpora)
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
