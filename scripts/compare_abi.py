"""Fail if a program built against the baseline could break with this library.

New functions, new constants and new members at the end of a struct are allowed.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

# Array elements and members of other structs: their size is part of the ABI.
NEVER_GROW = {"perfdata_branch", "perfdata_counter", "perfdata_location", "perfdata_regs"}


def output_of(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def defined_structs(description: str) -> dict[str, ElementTree.Element]:
    return {struct.attrib["name"]: struct
            for struct in ElementTree.fromstring(description).iter("class-decl") if len(struct)}


def describe(library: Path, header: Path) -> str:
    # With --header-file, abidw misses a header that the compiler reached by another path.
    with tempfile.TemporaryDirectory() as public:
        shutil.copy(header, public)
        description = output_of(
            "abidw", "--headers-dir", public, "--drop-private-types", "--drop-undefined-syms",
            "--exported-interfaces-only", "--no-architecture", "--no-corpus-path",
            "--no-comp-dir-path", "--no-elf-needed", "--no-show-locs", "--type-id-style", "hash",
            library)
    unseen = set(re.findall(r"struct (\w+) {", header.read_text())) - set(
        defined_structs(description))
    if unseen:
        sys.exit(f"abidw did not describe these structs: {', '.join(sorted(unseen))}")
    return description


def constants(header: Path, scratch: Path) -> str:
    """Flags and codes are compiled into callers, but no function's type leads abidw to them."""
    names = re.findall(r"\bPERFDATA_\w+(?= = )|(?<=#define )PERFDATA_\w+(?= [(\d])",
                       header.read_text())
    lines = [f'printf("{name} %llu\\n", (unsigned long long){name});'
             for name in sorted(names) if not name.startswith("PERFDATA_DEFAULT_")]
    output_of("cc", "-include", "stdio.h", "-include", header, "-xc", "-", "-o", scratch / "print",
              stdin=f"int main(void) {{ {' '.join(lines)} }}")
    return output_of(scratch / "print")


def without_growth(description: str, baseline: Path) -> str:
    """Cut each struct back to its released members.

    abidiff's own suppression for members added at the end hides the struct's other changes too.
    """
    released = defined_structs(baseline.read_text())
    corpus = ElementTree.fromstring(description)
    for struct in corpus.iter("class-decl"):
        old = released.get(struct.attrib["name"])
        if old is not None and len(struct) > len(old) and struct.get("name") not in NEVER_GROW:
            del struct[len(old):]
            struct.set("size-in-bits", old.attrib["size-in-bits"])
    return ElementTree.tostring(corpus, encoding="unicode")


def export_faults(library: Path, header: Path) -> list[str]:
    declared = set(re.findall(r"^PERFDATA_API[^(;]*?(\w+)\(", header.read_text(), re.MULTILINE))
    symbols = output_of("nm", "--dynamic", "--defined-only", library)
    exported = set(re.findall(r" [^A] (\w+)", symbols))
    return [f"{name} is declared but not exported" for name in sorted(declared - exported)] + \
           [f"{name} is exported but not declared" for name in sorted(exported - declared)]


def breaks(library: Path, header: Path, baseline: Path, scratch: Path) -> list[str]:
    released = set((baseline / "constants.txt").read_text().splitlines())
    faults = [f"this constant is gone or has another value: {line}"
              for line in sorted(released - set(constants(header, scratch).splitlines()))]
    old, new = baseline / "libperfdata.abi", scratch / "new.abi"
    new.write_text(without_growth(describe(library, header), old))
    result = subprocess.run(["abidiff", "--no-added-syms", "--no-default-suppression", old, new],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            check=False)
    return faults + [result.stdout] if result.returncode else faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renew", action="store_true", help="make this library the baseline")
    for name in "library", "header", "baseline":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    library, header, baseline = options.library, options.header, options.baseline
    if options.renew and (baseline / "libperfdata.abi").exists():
        parser.error(f"{baseline.name} has a baseline already, and a released one never changes")

    with tempfile.TemporaryDirectory() as scratch:
        if options.renew:
            (baseline / "libperfdata.abi").write_text(describe(library, header))
            (baseline / "constants.txt").write_text(constants(header, Path(scratch)))
        faults = export_faults(library, header) + breaks(library, header, baseline, Path(scratch))
    print("\n".join(faults) or f"the ABI is compatible with that of {baseline.name}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
