"""How long each target has run without a finding, since its sources last changed."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from engines import Run
from seeds import FUZZ, ROOT, TARGETS

KEPT_CLOCKS = FUZZ / "clocks.json"


@dataclass
class Clock:
    cpu_seconds: dict[str, float] = field(default_factory=dict)  # by engine
    executions: int = 0
    edges: int = 0
    quiet_seconds: float = 0  # of libFuzzer, since its last new edge
    findings: int = 0  # of the last run


def fingerprint(target: str) -> str:
    """Of the sources that are linked into a target. Only `commands` has the program's."""
    sources = sorted(path for path in (ROOT / "src").rglob("*")
                     if path.suffix in (".c", ".h", ".def")
                     and (target == "commands" or path.parent.name != "cli"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class Tally:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.keys = {target: f"{target} {fingerprint(target)}" for target in TARGETS}
        stored = json.loads(path.read_text()) if path.exists() else {}
        self.clocks = {target: Clock(**stored.get(key, {})) for target, key in self.keys.items()}

    def add(self, target: str, engine: str, run: Run) -> None:
        clock, seconds = self.clocks[target], run.ended.cpu_seconds
        clock.cpu_seconds[engine] = clock.cpu_seconds.get(engine, 0) + seconds
        clock.executions += run.executions
        clock.findings = 0
        if run.findings:
            self.clocks[target] = Clock(findings=len(run.findings))
        elif engine == "libfuzzer":  # the others count other edges
            since = seconds * (1 - run.last_new_edge / run.executions)
            clock.quiet_seconds = since if run.last_new_edge else clock.quiet_seconds + since
            clock.edges = run.edges
        clocks = {self.keys[target]: asdict(clock) for target, clock in self.clocks.items()}
        self.path.write_text(json.dumps(clocks, indent=1) + "\n")

    @property
    def executions(self) -> int:
        return sum(clock.executions for clock in self.clocks.values())

    def fastest(self) -> list[str]:
        return sorted(TARGETS, key=lambda target: -self.clocks[target].executions)[:6]

    def show(self, targets: list[str]) -> None:
        print("\nsince each target's last finding, or the last change to its sources:")
        print("target       CPU s   executions   edges   CPU s since a new edge")
        for target in targets:
            clock = self.clocks[target]
            print(f"{target:10} {sum(clock.cpu_seconds.values()):7,.0f} {clock.executions:12,}",
                  f"{clock.edges:7,} {clock.quiet_seconds:24,.0f}", "FINDING" * clock.findings)
        print(f"{'all':18} {self.executions:12,}")
