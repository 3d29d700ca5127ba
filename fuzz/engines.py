"""Building the fuzz targets, and running one under libFuzzer or AFL++."""

import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from seeds import FUZZ, LARGEST_INPUT, ROOT

SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all"
SECONDS_PER_INPUT = 10
# Reusing memory sooner spares page faults, which otherwise take most of a run.
ASAN_OPTIONS = "quarantine_size_mb=8:malloc_context_size=4:allocator_release_to_os_interval_ms=-1"
DICTIONARY = FUZZ / "perfdata.dict"

# The compiler, its flags, and the value of -Dfuzz_engine.
BUILDS = {
    "libfuzzer": ("clang", f"{SANITIZE} -fsanitize=fuzzer-no-link", "-fsanitize=fuzzer"),
    "afl": ("afl-clang-fast", SANITIZE, "-fsanitize=fuzzer"),
    "coverage": ("clang", "-fprofile-instr-generate -fcoverage-mapping", "replay"),
    "plain": ("clang", "", "replay"),
}


@dataclass
class Run:
    executions: int
    findings: list[Path]
    log: Path


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def quietly(command: list[str | Path], env: dict[str, str] | None = None) -> str:
    """Run a command and return its output; if it fails, show that and exit."""
    done = subprocess.run(
        command, env=os.environ | (env or {}), capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        sys.exit(f"{done.stdout[-4000:]}{done.stderr[-4000:]}fuzz: {command[0]} failed")
    return done.stdout


class Workspace:
    """A folder with the builds, each target's corpus, the logs and the findings."""

    def __init__(self, folder: Path, source: Path = ROOT) -> None:
        self.folder = folder
        self.source = source

    def subfolder(self, *names: str) -> Path:
        path = self.folder.joinpath(*names)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def program(self, kind: str, target: str) -> Path:
        return self.folder / kind / "fuzz" / f"fuzz-{target}"

    def build(self, kind: str, targets: list[str]) -> None:
        self.make(kind, [f"fuzz/fuzz-{target}" for target in targets])
        if kind == "afl":
            self.make("plain", ["fuzz/libafl-mutator.so"])

    def make(self, kind: str, outputs: list[str]) -> None:
        compiler, flags, engine = BUILDS[kind]
        folder = self.folder / kind
        env = {"CC": compiler, "CFLAGS": flags, "LDFLAGS": flags, "AFL_QUIET": "1"}
        if not (folder / "build.ninja").exists():
            options = ["-Dtests=disabled", "-Ddebug=true", "-Doptimization=1", "-Db_lundef=false"]
            options.append(f"-Dfuzz_engine={engine}")
            quietly(["meson", "setup", *options, folder, self.source], env)
        quietly(["ninja", "-j", str(os.cpu_count() or 1), "-C", folder, *outputs], env)

    def logged(self, name: str, command: list[str | Path], env: dict[str, str]) -> tuple[int, Path]:
        log = self.subfolder("logs") / f"{name}.log"
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        with log.open("w") as output, tempfile.TemporaryDirectory(dir=memory) as scratch:
            env = os.environ | {"ASAN_OPTIONS": ASAN_OPTIONS} | env
            env |= {"TMPDIR": scratch, "AFL_TMPDIR": scratch}
            done = subprocess.run(
                command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        return done.returncode, log

    def libfuzzer_command(self, target: str, prefix: str) -> list[str | Path]:
        return [
            self.program("libfuzzer", target),
            f"-max_len={LARGEST_INPUT}",
            f"-timeout={SECONDS_PER_INPUT}",
            f"-artifact_prefix={self.subfolder('findings', target)}/{prefix}",
        ]

    def libfuzzer(self, target: str, corpus: Path, seconds: int, seed: int) -> Run:
        command = self.libfuzzer_command(target, "")
        command += [f"-max_total_time={seconds}", f"-seed={seed}", f"-dict={DICTIONARY}"]
        status, log = self.logged(
            f"{target}-libfuzzer", [*command, "-print_final_stats=1", corpus], {}
        )
        text = log.read_text(errors="replace")
        findings = [Path(path) for path in re.findall(r"Test unit written to (.*)", text)]
        count = re.search(r"number_of_executed_units: (\d+)", text)
        if not count or (status and not findings):
            sys.exit(f"{text[-4000:]}fuzz: libFuzzer failed; see {log}")
        return Run(int(count[1]), findings, log)

    def afl(self, target: str, corpus: Path, seconds: int, seed: int) -> Run:
        state = self.folder / "afl-state" / target
        shutil.rmtree(state, ignore_errors=True)
        # AFL++ runs each first input several times, so a short run starts from a sample.
        inputs = sorted(corpus.iterdir())
        first = self.subfolder("afl-state", target, "first")
        for path in random.Random(seed).sample(inputs, min(len(inputs), 15 * seconds)):
            shutil.copy(path, first)
        command: list[str | Path] = ["afl-fuzz", "-i", first, "-o", state / "out", "-x", DICTIONARY]
        command += ["-V", str(seconds), "-G", str(LARGEST_INPUT), "-t", f"{SECONDS_PER_INPUT}000"]
        command += ["-s", str(seed or random.getrandbits(31)), "--", self.program("afl", target)]
        switches = "NO_UI NO_AFFINITY SKIP_CPUFREQ I_DONT_CARE_ABOUT_MISSING_CRASHES FAST_CAL"
        env = {f"AFL_{name}": "1" for name in f"{switches} DISABLE_TRIM".split()}
        env["ASAN_OPTIONS"] = f"{ASAN_OPTIONS}:abort_on_error=1:symbolize=0:detect_leaks=0"
        env["AFL_CUSTOM_MUTATOR_LIBRARY"] = str(self.folder / "plain/fuzz/libafl-mutator.so")
        status, log = self.logged(f"{target}-afl", command, env)
        text = log.read_text(errors="replace")
        if status:
            sys.exit(f"{text[-4000:]}fuzz: AFL++ failed; see {log}")
        out = state / "out/default"
        for path in out.glob("queue/id*"):
            if "orig:" not in path.name:
                shutil.copy(path, corpus / f"afl-{random.getrandbits(64):016x}")
        found = [*out.glob("crashes/id*"), *out.glob("hangs/id*")]
        # AFL++ only warns of a first input that crashes.
        found += [first / name for name in re.findall(r"orig:([\w-]+)' results in a crash", text)]
        kept = self.subfolder("findings", target)
        findings = [
            Path(shutil.copy(path, kept / f"afl-{random.getrandbits(64):016x}")) for path in found
        ]
        count = re.findall(r"execs_done *: (\d+)", (out / "fuzzer_stats").read_text())[0]
        return Run(int(count), findings, log)

    def minimise(self, target: str, corpus: Path) -> None:
        """Keep only the inputs that add coverage."""
        smaller = self.subfolder("minimised", target)
        command = [*self.libfuzzer_command(target, "merge-"), "-merge=1", smaller, corpus]
        status, log = self.logged(f"{target}-minimise", command, {})
        if status:
            sys.exit(f"fuzz: minimising failed; see {log}")
        shutil.rmtree(corpus)
        smaller.rename(corpus)
