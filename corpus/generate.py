#!/usr/bin/env python3
"""Write the synthetic files of the corpus from their recipes."""

import argparse
import shutil
from pathlib import Path

import recipes

VERDICTS = ("valid", "invalid", "truncated", "unsupported", "limit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path,
                        help="write there, and leave the committed files alone")
    parser.add_argument("--large", action="store_true",
                        help="write the cases that are too large to commit; needs a folder")
    arguments = parser.parse_args()
    root = arguments.folder
    if root is None:
        if arguments.large:
            parser.error("--large needs a folder")
        root = Path(__file__).parent
        for verdict in VERDICTS:
            shutil.rmtree(root / verdict, ignore_errors=True)
    for area, case in recipes.large_cases() if arguments.large else recipes.cases():
        case.write(root, area)


if __name__ == "__main__":
    main()
