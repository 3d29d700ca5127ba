"""The count and digest of a capture's records, as spec/digest.md defines them."""

import hashlib
from typing import Any

SAMPLE = 9
# HEADER_ATTR, FINISHED_ROUND and HEADER_FEATURE say how records are stored, not what was recorded.
NOT_DIGESTED = (64, 68, 80)


class Tally:
    """Takes the records that a reader delivers, in any order."""

    def __init__(self) -> None:
        self.records = 0
        self.samples = 0
        self._sum = 0

    def add(self, record_type: int, stored: bytes, times: int = 1) -> None:
        """`stored` is the record with its header, then any payload that follows it."""
        self.records += times
        if record_type == SAMPLE:
            self.samples += times
        if record_type not in NOT_DIGESTED:
            self._sum += times * int.from_bytes(hashlib.sha256(stored).digest(), "big")

    @property
    def digest(self) -> str:
        return f"{self._sum % 2**256:064x}"

    def totals(self) -> dict[str, Any]:
        return {"records": self.records, "samples": self.samples, "digest": self.digest}
