"""Print how many test cases passed, failed and were skipped, from Meson's testlog.json.

Meson counts programs. The cases inside one are taken from what cmocka or unittest printed.
"""

import json
import re
import sys
from collections import Counter


def total(pattern: str, output: str) -> int:
    return sum(int(number) for number in re.findall(pattern, output, re.MULTILINE))


def count_cases(result: str, output: str) -> Counter[str]:
    """Count one program's cases. A program that names none is one case."""
    endings = "\n".join(re.findall(r"^(?:OK|FAILED) \(.*\)$", output, re.MULTILINE))
    ran = total(r"^Ran (\d+) tests? in ", output) + total(r"\] (\d+) test\(s\) run", output)
    skipped = total(r"skipped=(\d+)", endings) + total(r"SKIPPED \].* (\d+) test\(s\)", output)
    failed = total(r"(?:failures|errors)=(\d+)", endings)
    failed += total(r"FAILED  \].* (\d+) test\(s\)", output)
    if result == "SKIP":
        return Counter(skipped=max(ran, 1))
    if result != "OK":
        failed = max(failed, 1)
    passed = max(max(ran, 1) - failed - skipped, 0)
    return Counter(passed=passed, failed=failed, skipped=skipped)


def main() -> None:
    cases: Counter[str] = Counter()
    with open(sys.argv[1], encoding="utf-8") as log:
        for line in log:
            test = json.loads(line)
            output = f"{test.get('stdout', '')}\n{test.get('stderr', '')}"
            cases += count_cases(test["result"], output)
    print(f"{cases['passed']} passed, {cases['failed']} failed, {cases['skipped']} skipped")


if __name__ == "__main__":
    main()
