"""Checks of the inputs that are too slow for the fuzzing loop."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from libzstd import instrumented
from seeds import ROOT, captures_in, save
from workspace import Workspace

sys.path.insert(0, str(ROOT / "corpus"))
import spec_reader  # noqa: E402

MAX_UNPACKED = 1 << 22
FILES_PER_COMMAND = 500


class MemoryReplay:
    """Replays under MemorySanitizer, with buffers of the sizes that are shipped."""

    def __init__(self, space: Workspace, targets: list[str]) -> None:
        self.space = space
        space.build("memory", targets)
        self.env = instrumented(space.subfolder("libzstd"), "memory")

    def passes(self, target: str, corpus: Path) -> bool:
        program = self.space.program("memory", target)
        ended = self.space.logged(f"{target}-memory", [program, corpus], self.env)
        if ended.status:
            last_input, _, report = ended.text.rpartition(f"{corpus}/")[2].partition("\n")
            settings = (f"{name}={value}" for name, value in self.env.items())
            print(f"{report}\n  to see it again:", *settings, program, corpus / last_input,
                  file=sys.stderr)
        return not ended.status


def initialises_all(space: Workspace, corpora: dict[str, Path]) -> bool:
    replay = MemoryReplay(space, list(corpora))
    failures = sum(not replay.passes(target, corpus) for target, corpus in corpora.items())
    count = sum(len(list(corpus.iterdir())) for corpus in corpora.values())
    print(f"MemorySanitizer: {count:,} inputs, {failures} targets failed", flush=True)
    return not failures


def essence(answer: dict[str, Any]) -> list[Any]:
    """A reader may stop at an error, so all that is compared then is that there is one."""
    if answer["verdict"] != "valid":
        return ["not valid"]
    return [answer[key] for key in ("verdict", "records", "samples", "digest")]


def agrees_with_spec_reader(space: Workspace, corpora: dict[str, Path]) -> bool:
    space.make("plain", ["src/perfdata"])
    shutil.rmtree(space.subfolder("captures"))
    folder = space.subfolder("captures")
    paths = sorted({save(capture, folder) for corpus in corpora.values()
                    for path in corpus.iterdir() for capture in captures_in(path.read_bytes())})
    check = [str(space.folder / "plain/src/perfdata"), "check", "--json", "--digest"]
    check.append(f"--max-unpacked={MAX_UNPACKED}")
    valid = differing = 0
    for at in range(0, len(paths), FILES_PER_COMMAND):
        batch = paths[at:at + FILES_PER_COMMAND]
        lines = subprocess.run([*check, *batch], capture_output=True).stdout.splitlines()
        for path, ours in zip(batch, map(json.loads, lines), strict=True):
            theirs = spec_reader.read(path, spec_reader.Limits(max_unpacked=MAX_UNPACKED))
            valid += ours["verdict"] == "valid"
            if essence(ours) != essence(theirs):
                differing += 1
                print(f"{path}:")
                for name, answer in (("perfdata", ours), ("spec_reader", theirs)):
                    rules = dict.fromkeys(finding["rule"] for finding in answer["findings"])
                    print(f"  {name:12}", *essence(answer), *rules)
    print(f"spec_reader: {len(paths):,} captures, {valid:,} valid, {differing} disagreements")
    return not differing
