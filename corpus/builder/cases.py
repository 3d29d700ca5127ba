"""A case: a capture, and the result that its recipe says a reader must give.

The name says what is tested. RULE-ID--variant breaks that rule; RULE-ID--ok-variant is as near to
doing so as a file can come; a stem in lower case is a topic, and breaks no rule unless `also` says.
A PROFILE rule is expected only of --deep. A case's tier and decoded values follow from its capture.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Mapping, Optional, Sequence, Union

from digest import Tally
from expectation import as_text

from . import tiers
from .containers import Capture, Image, Place
from .decoded import decoded
from .events import RUN
from .fields import ORDERS
from .records import Type
from .streams import Delivery

# Rules that a reader without zstd still finds: in the header and features; in a compressed record's
# own fields; and those of the latter that leave it no payload to refuse.
BEFORE_RECORDS = {"DATA-UNFINISHED", "FEATURE-CUT", "FEATURE-EMPTY", "FEATURE-TRAILING"}
NO_PAYLOAD = {"RECORD-SHORT", "ZSTD-DATA-SIZE"}
BEFORE_DECODING = {"RECORD-CUT", "ZSTD-FEATURE-MISSING", "ZSTD-FEATURE-VALUE", "ZSTD-MMAP-LEN",
                   "ZSTD-PADDING", "ZSTD-AIO-DEFECT", "ZSTD-SIZE-WRAPPED", *NO_PAYLOAD}


@dataclass(frozen=True)
class Case:
    verdict: ClassVar[str]

    name: str
    about: str
    capture: Union[Capture, bytes]
    at: Optional[Place] = "mark"  # where the rule is broken; None if that has no one place
    cut: Optional[Place] = None  # the file ends here
    readable: bool = True  # False: the fault comes before any record is delivered
    also: Sequence[str] = ()  # rules that cannot be kept while this one is broken
    field_offset: Optional[int] = None
    options: Sequence[str] = field(default_factory=tuple)
    dialect: Optional[str] = None
    digest: bool = True  # False: there are too many bytes to ask a reader for theirs
    deep: bool = False  # only --deep finds the rule, though it is no PROFILE rule
    tier: Optional[str] = None  # of a valid file, if the recipe does not show who writes it

    @property
    def path(self) -> str:
        return f"{self.verdict}/{self.name}"

    def image(self) -> Image:
        if isinstance(self.capture, bytes):
            return Image({"": [self.capture]})
        image = self.capture.build()
        if self.cut is not None:
            image = image.cut(image.locate(self.cut).offset)
        if not self.readable:
            image.deliveries, image.before_zstd = [], None
        return image

    def expectation(self, image: Image, area: str) -> dict[str, Any]:
        stem, variant = self.name.split("--")
        obeys = stem.isupper() and variant.startswith("ok-")
        findings = [self._finding(stem, image)] if stem.isupper() and not obeys else []
        findings += [{"rule": rule} for rule in self.also]
        rules = [stem] * stem.isupper() + list(self.also)
        deep_rules = [rule for rule in rules
                      if rule.startswith("PROFILE-") or self.deep and rule == stem]
        deep = [finding for finding in findings if finding["rule"] in deep_rules]
        findings = [finding for finding in findings if finding not in deep]
        result = {
            "about": self.about, "area": area, "tier": self._tier(rules),
            "uses": None if isinstance(self.capture, bytes) else tiers.uses(self.capture) or None,
            "options": list(self.options) or None,
            "verdict": self.verdict, "findings": findings,
            "deep_findings": deep if deep_rules else None,
            "obeys": stem if obeys else None, "dialect": self.dialect,
            **totals(image.deliveries), "at_most": self._at_most(image),
            "without_zstd": self._without_zstd(image, findings), "fields": self._fields(image),
        }
        return _given(result if self.digest else {**result, "digest": None})

    def _tier(self, rules: Sequence[str]) -> str:
        if self.verdict != "valid":
            return tiers.DAMAGED
        if self.tier or isinstance(self.capture, bytes):
            return self.tier or tiers.UNSEEN
        return tiers.tier_of_valid(self.capture, rules, "--ok-" in self.name, self.dialect)

    def _fields(self, image: Image) -> Optional[dict[str, Any]]:
        if isinstance(self.capture, bytes) or not self.digest:
            return None
        return decoded(self.capture, image.deliveries, is_valid=self.verdict == "valid",
                       has_attrs=not self.name.startswith("ATTR-CUT") or self.cut is None) or None

    def _at_most(self, image: Image) -> Optional[dict[str, int]]:
        """What a reader that overlooks the fault can deliver without making a record up."""
        if self.verdict in ("valid", "truncated") or not self.digest:
            return None
        if isinstance(self.capture, bytes):
            records = [record for record in RUN
                       if any(record.stored(order) in self.capture for order in ORDERS)]
        else:
            records = list(tiers.records(self.capture))
            # A pipe's own HEADER_ATTR and HEADER_FEATURE records are not among its items.
            records += [delivery.record for delivery in self.capture.build().deliveries
                        if delivery.record not in records]
        counts = {"records": len(records),
                  "samples": sum(record.type == Type.SAMPLE for record in records)}
        return counts if len(records) > len(image.deliveries) else None

    def _finding(self, rule: str, image: Image) -> dict[str, Any]:
        location = {} if self.at is None else asdict(image.locate(self.at))
        return _given({"rule": rule, **location, "field_offset": self.field_offset})

    def _without_zstd(self, image: Image,
                      findings: Sequence[dict[str, Any]]) -> Optional[dict[str, Any]]:
        """Reading ends at the first compressed record, once that record has been framed."""
        if image.before_zstd is None:
            return None
        first = image.places["compressed"]
        seen = [finding for finding in findings if finding["rule"] in BEFORE_RECORDS
                or (finding["rule"] in BEFORE_DECODING and "unpacked_offset" not in finding
                    and finding.get("offset", first.offset) == first.offset)]
        sees_fault = any(finding["rule"] not in self.also for finding in seen)
        verdict = "invalid" if sees_fault and self.verdict == "invalid" else "unsupported"
        if not any(finding["rule"] in NO_PAYLOAD for finding in seen):
            seen.append(_given({"rule": "ZSTD-DISABLED", **asdict(first)}))
        return {"verdict": verdict, "findings": seen,
                **totals(image.deliveries[:image.before_zstd])}

    def write(self, root: Path, area: str) -> None:
        image = self.image()
        for name, parts in image.files.items():
            _write_sparse(root / f"{self.path}.data" / name, parts)
        expectation = as_text(self.expectation(image, area))
        (root / f"{self.path}.expect.json").write_bytes(expectation.encode())


class Valid(Case):
    verdict = "valid"


class Invalid(Case):
    verdict = "invalid"


class Truncated(Case):
    verdict = "truncated"


class Unsupported(Case):
    verdict = "unsupported"


class Limit(Case):
    verdict = "limit"


def totals(deliveries: Sequence[Delivery]) -> dict[str, Any]:
    tally = Tally()
    for delivery in deliveries:
        tally.add(delivery.type, delivery.stored, delivery.times)
    return tally.totals()


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _write_sparse(path: Path, parts: Sequence[Union[bytes, int]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for part in parts:
            if isinstance(part, int):
                file.seek(file.tell() + part)
            else:
                file.write(part)
        file.truncate()
