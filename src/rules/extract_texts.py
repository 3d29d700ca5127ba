"""Turn the spec's rules into C strings: extract_texts.py OUTPUT DEPFILE RULES_DEF SPEC_FOLDER."""

import re
import sys
from pathlib import Path

RULE = re.compile(r"^### ([A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+)\n(.*?)(?=^#|\Z)", re.M | re.S)


def plain(markdown: str) -> str:
    """Drop the markup that means nothing on a terminal."""
    without_links = re.sub(r"\[([^]]+)\]\([^)]*\)", r"\1", markdown)
    return re.sub(r"\*{1,2}([A-Za-z][^*\n]*)\*{1,2}", r"\1", without_links).strip()


def c_string(text: str) -> str:
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
        for byte in text.encode()
    )
    return '"' + "".join(escaped) + '"'


def main(output: str, depfile: str, table: str, spec: str) -> None:
    chapters = sorted(Path(spec).glob("*.md"))
    texts = {
        rule: plain(text)
        for chapter in chapters
        for rule, text in RULE.findall(chapter.read_text(encoding="utf-8"))
    }
    rules = re.findall(r'^RULE\((\w+), "([^"]+)"', Path(table).read_text(encoding="utf-8"), re.M)
    # A rule that the spec lacks gets no text here; tests/spec is what reports it.
    lines = [f"#define TEXT_{symbol} {c_string(texts.get(rule, ''))}\n" for symbol, rule in rules]
    Path(output).write_text("".join(lines), encoding="ascii")
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [Path(spec), *chapters])
    Path(depfile).write_text(f"{output}: {inputs}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
