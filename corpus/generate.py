#!/usr/bin/env python3
"""Write the synthetic files of the corpus from their recipes."""

import argparse
import shutil
from pathlib import Path

import recipes
from recipes import seeded

VERDICTS = ("valid", "invalid", "truncated", "unsupported", "limit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path,
                        help="write there, and leave the committed files alone")
    other = parser.add_mutually_exclusive_group()
    other.add_argument("--large", action="store_true",
                       help="write the cases that are too large to commit; needs a folder")
    other.add_argument("--seeded", type=int, metavar="COUNT",
                       help="write this many random valid files; needs a folder")
    arguments = parser.parse_args()
    root = arguments.folder
    if root is None:
        if arguments.large or arguments.seeded is not None:
            parser.error("--large and --seeded need a folder")
        root = Path(__file__).parent
        for verdict in VERDICTS:
            shutil.rmtree(root / verdict, ignore_errors=True)
    cases = recipes.large_cases() if arguments.large else recipes.cases()
    for area, case in cases if arguments.seeded is None else seeded.cases(arguments.seeded):
        case.write(root, area)


if __name__ == "__main__":
    main()
