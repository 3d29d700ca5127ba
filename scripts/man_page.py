"""Write the man page from docs/commands.md, so that the reference is kept in one place.

usage: man_page.py commands.md VERSION perfdata.1

It knows the Markdown which that page uses: headings, paragraphs, lists, tables and fenced blocks.
"""

import re
import sys
from pathlib import Path

HEAD = r""".TH PERFDATA 1 "" "perfdata {version}" "User Commands"
.nh
.ad l
.SH NAME
perfdata \- check, inspect, compress and repair Linux perf.data captures
.SH SYNOPSIS
\fBperfdata\fR \fICOMMAND\fR [\fIOPTION\fR...] [\fIINPUT\fR...]
.SH DESCRIPTION"""
TAIL = r""".SH SEE ALSO
\fBperf\fR(1), \fBperf\-record\fR(1), \fBzstd\fR(1)
.PP
The specification, the JSON schemas, the corpus and the pages named above are installed in
\fIshare/perfdata\fR."""


def literal(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", escaped, flags=re.MULTILINE)


def link(match: re.Match[str]) -> str:
    text, page = match[1], match[2].removeprefix("../")
    return f"{text} ({page})" if page else text


def inline(text: str) -> str:
    text = re.sub(r"\[([^][]*)\]\(([^)#]*)[^)]*\)", link, " ".join(text.split()))
    return re.sub(r"(`|\*\*)(.*?)\1", r"\\fB\2\\fR", literal(text))


def convert(block: str) -> list[str]:
    if block.startswith("```"):
        return [".PP", ".RS 4", ".EX", *literal(block).splitlines()[1:-1], ".EE", ".RE"]
    if block.startswith("## "):
        return [f".SH {inline(block[3:].upper())}"]
    if block.startswith("### "):
        return [f".SS {inline(block[4:])}"]
    if block.startswith("|"):
        rows = [row.strip("|").split("|") for row in block.splitlines()[2:]]
        return [f".TP\n{inline(tag)}\n{': '.join(inline(cell) for cell in cells if cell.strip())}"
                for tag, *cells in rows]
    if block.startswith("- "):
        return [f".IP \\(bu 2\n{inline(item)}" for item in block[2:].split("\n- ")]
    return [".PP", inline(block)]


def main() -> None:
    source, version, output = sys.argv[1:]
    _, *blocks = re.findall(r"^```(?s:.*?)^```|(?:^.+\n)+", Path(source).read_text("utf-8"),
                            re.MULTILINE)
    body = [line for block in blocks for line in convert(block)]
    page = "\n".join([HEAD.format(version=version), *body, TAIL, ""])
    # A heading starts a paragraph by itself.
    Path(output).write_text(re.sub(r"^(\.S[HS] .*\n)\.PP\n", r"\1", page, flags=re.MULTILINE),
                            "utf-8")


if __name__ == "__main__":
    main()
