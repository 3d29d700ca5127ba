"""What the tests of the corpus share."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "corpus"
PROGRAM = shlex.split(os.environ["PERFDATA"])
HAS_ZSTD = os.environ.get("PERFDATA_ZSTD") != "no"
# Generous, because the program may run under an emulator or a sanitizer.
PERFDATA = ["--adapter", "perfdata", "--timeout", "600"] + ([] if HAS_ZSTD else ["--without-zstd"])


def scratch(test):
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


def script(name, *arguments):
    """Run one of the corpus's programs, with nothing but the standard library in reach."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return subprocess.run([sys.executable, "-B", "-S", CORPUS / name, *arguments], env=environment,
                          capture_output=True, text=True, check=False)
