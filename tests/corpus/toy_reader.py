"""A tiny reader of little-endian files with raw zstd blocks, with a choice of defects.

Usage: toy_reader.py DEFECT FILE
"""

import hashlib
import json
import os
import struct
import sys
import time

DEFECT, PATH = sys.argv[1:]


def records(data):
    while data:
        record_type, _, size = struct.unpack_from("<IHH", data)
        if size < 8:
            raise ValueError("RECORD-ALIGN" if DEFECT == "wrong-rule" else "RECORD-SIZE-MIN")
        if record_type != 81:
            yield record_type, data[:size]
        elif DEFECT != "skips-compressed":
            yield from records(data[8 + 6 + 3:size])  # past the frame header and the block header
        data = data[size:]


def main():
    if DEFECT == "hangs":
        time.sleep(600)
    if DEFECT == "crashes":
        os.kill(os.getpid(), 9)
    if DEFECT == "throws":
        raise IndexError
    with open(PATH, "rb") as file:
        data = file.read()
    offset, size = struct.unpack_from("<QQ", data, 40)
    samples, total, findings = 0, 0, []
    try:
        for record_type, stored in records(data[offset:offset + size]):
            samples += record_type == 9
            if DEFECT == "alters-records":
                stored = stored[:-1] + b"\xff"
            if record_type != 68:
                total += int(hashlib.sha256(stored).hexdigest(), 16)
    except ValueError as error:
        findings.append({"rule": str(error), **({"offset": 0} if DEFECT == "wrong-place" else {})})
    digest = f"{total % 2**256:064x}"
    print(json.dumps({"samples": samples, "digest": digest, "findings": findings}))
    return 1 if findings and DEFECT != "accepts-everything" else 0


sys.exit(main())
