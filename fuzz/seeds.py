#!/usr/bin/env python3
"""Write the conformance corpus and past findings as fuzz inputs: seeds.py TARGET FOLDER."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
ROOT = FUZZ.parent
TARGETS = sorted(source.stem for source in FUZZ.glob("targets/*.c"))
LARGEST_INPUT = 1 << 16

# As in harness/input.h.
FILE_BREAK = b"\n--file--\n"
# As in harness/outcome.c.
ANY_WINDOW = 6


def knobs(plan: int = 0, limit: int = 0) -> bytes:
    return bytes([0] * 3 + [limit] + [0] * 3 + [plan] + [0] * 4) + b"KNOB"


def joined(folder: Path) -> bytes:
    files = sorted(path for path in folder.glob("data*") if path.is_file())
    return FILE_BREAK.join(path.read_bytes() for path in files)


def seeds(target: str) -> Iterator[bytes]:
    for path in sorted(FUZZ.glob("regressions/*")):
        yield path.read_bytes()
    if target in ("merge", "diff"):
        valid = [path.read_bytes() for path in sorted(ROOT.glob("corpus/valid/*.data"))
                 if path.is_file()]
        yield from map(FILE_BREAK.join, zip(valid, valid[1:]))
        return
    for path in sorted(ROOT.glob("corpus/*/*.data")):
        if path.is_dir():
            if target == "directory":
                yield joined(path)
        elif target == "directory":
            if "ZSTD" in path.name:
                yield path.read_bytes() + FILE_BREAK + path.read_bytes() + knobs(plan=1)
        else:
            yield path.read_bytes()
            if target == "repair" and path.parent.name == "valid":
                yield 2 * path.read_bytes()  # mutation seldom joins two captures
            if target == "threads" and "ZSTD" in path.name:
                yield path.read_bytes() + knobs(plan=255)
            if target == "read" and "WINDOW" in path.name:
                yield path.read_bytes() + knobs(limit=ANY_WINDOW)


def captures_in(content: bytes) -> list[bytes]:
    return (content[:-len(knobs())] if content.endswith(b"KNOB") else content).split(FILE_BREAK)


def name_of(content: bytes) -> str:
    """As libFuzzer names an input, so that none is stored twice."""
    return hashlib.sha1(content).hexdigest()


def save(content: bytes, folder: Path) -> Path:
    path = folder / name_of(content)
    if not path.exists():
        path.write_bytes(content)
    return path


def write_seeds(target: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds(target):
        if 0 < len(seed) <= LARGEST_INPUT:
            save(seed, folder)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: seeds.py {{{','.join(TARGETS)}}} FOLDER")
    write_seeds(sys.argv[1], Path(sys.argv[2]))
