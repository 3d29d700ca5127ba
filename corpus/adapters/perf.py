"""perf: it accepts or refuses a file, and `perf script -D` shows each sample that it delivers.

The program is the command after `--`, or else `perf`. It names no rules, and gives no digest
because it prints records after swapping their bytes.
"""

import re

from runner.readers import REFUSED, Answer, Job, Skip

# perf exits with 0 after some of these. Any of them counts as its having noticed a fault.
COMPLAINT = re.compile("failed to process|failed to decompress|unexpected end|data size field is 0")
SAMPLE = re.compile(r"\]: PERF_RECORD_SAMPLE\(")


def read(job: Job) -> Answer:
    if job.options:
        raise Skip("perf has no such option")
    # No field is asked for, and no AUX trace decoded, so that only the reading is judged.
    result = job.run(*(job.command or ["perf"]), "script", "-D", "--force", "--no-itrace",
                     "-F", "event", "-i", str(job.path))
    refused = result.returncode != 0 or COMPLAINT.search(result.stderr)
    return {"verdict": REFUSED if refused else "valid",
            "samples": len(SAMPLE.findall(result.stdout))}
