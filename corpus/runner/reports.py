"""A run's results: which of them count as failures, a table by area, and JUnit XML."""

from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator, Sequence
from xml.etree import ElementTree

from .scoring import DEPTHS, Result


def read_patterns(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [pattern for line in lines if (pattern := line.partition("#")[0].strip())]


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _printable(text: str) -> str:
    """Faults quote the reader, whose output may hold anything."""
    return text.encode("unicode_escape").decode("ascii")


class Report:
    def __init__(self, results: Sequence[Result], depth: str, excuses: Sequence[str]) -> None:
        self.results = results
        self._depths = DEPTHS[:DEPTHS.index(depth) + 1]
        self._scored = [result for result in results if not result.skipped]
        faulty = [result for result in results if result.fault]
        self._excused = {result.entry.name for result in faulty
                         if not result.crashed and matches(result.entry.name, excuses)}
        self.failures = [result for result in faulty if result.entry.name not in self._excused]
        self.stale_excuses = [pattern for pattern in excuses if self._all_pass(pattern)]

    def _all_pass(self, pattern: str) -> bool:
        matched = [result for result in self._scored if fnmatchcase(result.entry.name, pattern)]
        return bool(matched) and not any(result.fault for result in matched)

    @property
    def passed(self) -> bool:
        return bool(self._scored) and not self.failures and not self.stale_excuses

    def lines(self) -> Iterator[str]:
        for result in self.failures:
            label = "CRASH" if result.crashed else "FAIL"
            yield f"{label} {result.entry.name}: {_printable(result.fault or '')}"
        for pattern in self.stale_excuses:
            yield f"PASS {pattern}: take it off the list of expected failures"
        if self.failures or self.stale_excuses:
            yield ""
        yield from self._table()
        passed = sum(not result.fault for result in self._scored)
        yield (f"\n{passed} passed, {len(self.failures)} failed, {len(self._excused)} failed as "
               f"expected, {len(self.results) - len(self._scored)} skipped")
        if len(self._depths) > 1 and not any(result.has_digest for result in self._scored):
            yield "The reader gave no digest, so records were compared by count alone."

    def _table(self) -> Iterator[str]:
        areas = defaultdict(list)
        for result in self._scored:
            areas[result.entry.expected["area"]].append(result)
        titles = ("files", *self._depths, "crashes")
        yield f"{'area':14}" + "".join(f"{title:>9}" for title in titles)
        for area, results in (*sorted(areas.items()), ("all", self._scored)):
            passes = [sum(result.depths_passed > depth for result in results)
                      for depth in range(len(self._depths))]
            counts = (len(results), *passes, sum(result.crashed for result in results))
            yield f"{area:14}" + "".join(f"{count:9}" for count in counts)

    def failure_list(self) -> str:
        return "".join(f"{result.entry.name}  # {_printable(result.fault)}\n"
                       for result in self.results if result.fault and not result.crashed)

    def junit(self) -> bytes:
        suite = ElementTree.Element("testsuite", name="perf.data conformance")
        for result in self.results:
            case = ElementTree.SubElement(suite, "testcase", name=result.entry.name,
                                          classname=result.entry.expected["area"])
            fault = _printable(result.fault or "")
            if result.skipped:
                ElementTree.SubElement(case, "skipped", message=result.skipped)
            elif result.entry.name in self._excused:
                ElementTree.SubElement(case, "skipped", message=f"expected failure: {fault}")
            elif fault:
                tag = "error" if result.crashed else "failure"
                ElementTree.SubElement(case, tag, message=fault)
        for pattern in self.stale_excuses:
            case = ElementTree.SubElement(suite, "testcase", name=pattern,
                                          classname="expected failures")
            ElementTree.SubElement(case, "failure", message="it passes")
        suite.set("tests", str(len(suite)))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(total, str(len(suite.findall(f"*/{tag}"))))
        ElementTree.indent(suite)
        return bytes(ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True))
