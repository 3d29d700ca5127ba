#!/usr/bin/env python3
"""Run the fuzzers, going on from the kept inputs and from those in build-fuzz/corpus/."""

import argparse
import math
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

from audit import MemoryReplay, agrees_with_spec_reader, initialises_all
from engines import afl_for, libfuzzer, minimise, show_findings
from kept import keep, write_first_inputs
from libzstd import instrumented
from reach import report_reach
from seeds import ROOT, TARGETS
from smoke import smoke
from tally import KEPT_CLOCKS, Tally
from workspace import Workspace

# Each engine, with the processor seconds that a campaign gives it for each target. The first is the
# fastest, having small inputs and no sanitizers; the others then run what it has found.
ENGINES = {"libfuzzer-bare": 300, "afl": 100, "libfuzzer": 140, "libfuzzer-zstd": 60}
CAMPAIGN_EXECUTIONS = 30_000_000
WALL_PER_CPU_SECOND = 1.02  # a run that falls just short would need another, with all its loading


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    add, mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} (default: all)")
    add("--engine", choices=ENGINES, action="append", help="default: libfuzzer; may be repeated")
    add("--time", type=int, default=20, metavar="N", help="seconds for each target (default: 20)")
    add("--seed", type=int, default=0, metavar="N", help="for the engine (default: random)")
    add("--jobs", type=int, default=os.cpu_count() or 1, metavar="N", help="targets at once")
    add("--keep", action="store_true", help="store clocks and minimised inputs in the repository")
    add("--folder", type=Path, default=ROOT / "build-fuzz", help="default: build-fuzz")
    mode("--quick", action="store_true", help="neither minimise nor report the reach")
    mode("--smoke", action="store_true", help="CI's run, which is the same each time")
    mode("--report", action="store_true", help="only report what the inputs reach")
    mode("--audit", action="store_true", help="only check the inputs with MSan and spec_reader")
    mode("--campaign", action="store_true", help="what a release needs; can be stopped and resumed")
    options = parser.parse_args()
    for target in options.targets:
        if target not in TARGETS:
            parser.error(f"there is no target {target!r}; the targets are {', '.join(TARGETS)}")
    if min(options.time, options.jobs) < 1:
        parser.error("--time and --jobs must be at least 1")
    options.targets = options.targets or TARGETS
    options.engine = list(ENGINES) if options.campaign else options.engine or ["libfuzzer"]
    return options


class Fuzzer:
    def __init__(self, space: Workspace, corpora: dict[str, Path], options: argparse.Namespace):
        self.space, self.corpora, self.options = space, corpora, options
        self.tally = Tally(KEPT_CLOCKS if options.keep else space.folder / "clocks.json")
        self.lock = Lock()
        self.audit_lock = Lock()  # the comparison has one folder for its captures
        space.build("libfuzzer", options.targets)
        for kind in {"afl", "libfuzzer-bare"} & set(options.engine):
            space.build(kind, options.targets)
        if "libfuzzer-zstd" in options.engine:
            self.with_zstd = instrumented(space.subfolder("libzstd"), "address")
        if options.campaign:
            self.memory_replay = MemoryReplay(space, options.targets)

    def is_quiet(self, target: str, engine: str, seconds: int) -> bool:
        """Run one target, print how it went, and return whether it found nothing."""
        corpus, seed = self.corpora[target], self.options.seed or random.randrange(1, 2**31)
        if engine == "afl":
            run = afl_for(self.space, target, corpus, seconds, seed)
        else:
            arguments: list[str | Path] = [f"-max_total_time={seconds}", f"-seed={seed}", corpus]
            env = self.with_zstd if engine == "libfuzzer-zstd" else None
            run = libfuzzer(self.space, target, arguments, env, engine.removesuffix("-zstd"))
        spent = run.ended.cpu_seconds
        with self.lock:
            self.tally.add(target, engine, run)
            print(f"{target:10} {engine:14} {spent:5.0f} CPU s {run.executions:11,} executions",
                  f"{run.executions / spent:7,.0f}/s {len(run.findings):3} findings", flush=True)
            show_findings(self.space, target, run)
        return not run.findings

    def for_a_while(self, target: str) -> bool:
        return all(self.is_quiet(target, engine, self.options.time)
                   for engine in self.options.engine)

    def passes_audit(self, target: str) -> bool:
        with self.audit_lock:
            agrees = agrees_with_spec_reader(self.space, {target: self.corpora[target]})
        return agrees and self.memory_replay.passes(target, self.corpora[target])

    def for_its_share(self, target: str) -> bool:
        for engine, share in ENGINES.items():
            while (left := share - self.tally.clocks[target].cpu_seconds.get(engine, 0)) > 0:
                if not self.is_quiet(target, engine, math.ceil(left * WALL_PER_CPU_SECOND)):
                    return False
        # At once, since a fix to the library restarts every clock.
        return self.passes_audit(target)

    def for_more_executions(self, target: str) -> bool:
        quiet = self.is_quiet(target, "libfuzzer-bare", 3 * self.options.time)
        return quiet and self.passes_audit(target)

    def run(self) -> bool:
        options = self.options
        with ThreadPoolExecutor(options.jobs) as pool:
            step = self.for_its_share if options.campaign else self.for_a_while
            quiet = all(list(pool.map(step, options.targets)))
            while (quiet and options.campaign and set(options.targets) == set(TARGETS)
                   and self.tally.executions < CAMPAIGN_EXECUTIONS):
                quiet = all(list(pool.map(self.for_more_executions, self.tally.fastest())))
            if quiet and not options.quick:
                list(pool.map(
                    lambda target: minimise(self.space, target, self.corpora[target], options.keep),
                    options.targets))
        self.tally.show(options.targets)
        return quiet


def main() -> int:
    options = parse()
    space = Workspace(options.folder.resolve())
    if options.smoke:
        return 0 if smoke(space, options.targets, options.jobs) else 1
    corpora = {target: space.subfolder("corpus", target) for target in options.targets}
    for target, corpus in corpora.items():
        write_first_inputs(target, corpus)
    if not (options.report or options.audit):
        if not Fuzzer(space, corpora, options).run():
            return 1
        if options.keep and not options.quick:
            keep(corpora)
    if not (options.quick or options.audit):
        report_reach(space, corpora)
    if options.audit:
        passed = [agrees_with_spec_reader(space, corpora), initialises_all(space, corpora)]
        return 0 if all(passed) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
