"""A writer that follows spec/writing.md to the letter makes files that every perf reads."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from struct import pack

PERFDATA = shlex.split(os.environ["PERFDATA"])
EVENT_ID, PID, SAMPLES = 7, 100, 3000
SAMPLE_ID_ALL = 1 << 18
ATTR = pack("<IIQQQQQ", 1, 112, 0, 1000, 0x10107, 0, SAMPLE_ID_ALL).ljust(112, b"\0")


def record(kind, body, misc=2):
    return pack("<IHH", kind, misc, 8 + len(body)) + body


def string(text):
    return pack("<I", len(text) + 1) + text + b"\0"


def records():
    trailer = pack("<IIQQ", PID, PID, 0, EVENT_ID)
    yield record(3, pack("<II8s", PID, PID, b"demo") + trailer)
    yield record(1, pack("<IIQQQ16s", PID, PID, 0x400000, 0x1000, 0, b"/opt/demo") + trailer)
    for n in range(SAMPLES):
        yield record(9, pack("<QQIIQQ", EVENT_ID, 0x400000 + n, PID, PID, 1000 * (n + 1), 1000))


def stored(plain):
    """The recipe's compression without a library: one raw block for each batch."""
    batches = [b""]
    for item in plain:
        if len(batches[-1]) + len(item) > 65000:
            batches.append(b"")
        batches[-1] += item
    for n, batch in enumerate(batches):
        start = b"" if n else bytes.fromhex("28 b5 2f fd 00 38")
        yield record(81, start + (8 * len(batch)).to_bytes(3, "little") + batch, 0)


def file(data, more_features):
    features = {
        3: string(b"host"),
        6: string(b"x86_64"),
        7: pack("<II", 1, 1),
        12: pack("<II", 1, 112) + ATTR + pack("<I", 1) + string(b"timer") + pack("<Q", EVENT_ID),
        **more_features,
    }
    bitmap = sum(1 << bit for bit in features).to_bytes(32, "little")
    header = b"PERFILE2" + pack("<8Q", 104, 128, 112, 128, 240, len(data), 0, 0) + bitmap
    table, offset = b"", 240 + len(data) + 16 * len(features)
    for content in features.values():
        table += pack("<QQ", offset, len(content))
        offset += len(content)
    event = pack("<Q", EVENT_ID) + ATTR + pack("<QQ", 104, 8)
    return header + event + data + table + b"".join(features.values())


class Recipe(unittest.TestCase):
    def assert_portable(self, content):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "recipe.data")
            path.write_bytes(content)
            result = json.loads(subprocess.run([*PERFDATA, "check", "--json", path],
                                               capture_output=True).stdout)
        if [finding["rule"] for finding in result["findings"]] == ["ZSTD-DISABLED"]:
            self.skipTest("this build has no zstd")
        self.assertEqual(result["findings"], [])
        self.assertEqual((result["verdict"], result["samples"]), ("valid", SAMPLES))
        releases = result["readable_by"]
        self.assertEqual((releases[0], releases[-1], len(releases)), ("5.2", "7.4", 43))

    def test_plain(self):
        self.assert_portable(file(b"".join(records()), {}))

    def test_compressed(self):
        compressed = {27: pack("<5I", 0, 1, 1, 0, 65536)}
        self.assert_portable(file(b"".join(stored(records())), compressed))


if __name__ == "__main__":
    unittest.main()
