"""`dump --hex`, and `--at` with the locations that `check` prints."""

import re
import unittest

from builder.containers import Directory, File, Pipe
from builder.events import EVENT
from builder.records import auxtrace
from builder.streams import Packed
from builder.zstd import Frame, Raw
from support import CaptureTest, corpus_cases, in_parallel, lines_of, needs_zstd, parse, run

ROW = re.compile(r"([ >]) ([0-9a-f]{8,})  ((?:[0-9a-f]{2} )+)")


def bytes_shown(output):
    """What the rows say, as {offset: byte}. A "*" repeats the row before it."""
    shown, last, repeats = {}, None, False
    for line in lines_of(output):
        repeats = repeats or line == "  *"
        if match := ROW.match(line):
            offset = int(match[2], 16)
            if repeats:
                for skipped in range(last[0], offset, 8):
                    shown.update(enumerate(last[1], skipped))
            last, repeats = (offset, bytes.fromhex(match[3])), False
            shown.update(enumerate(last[1], offset))
    return shown


def first_finding_and_its_bytes(case):
    capture, options, expected = case
    report = parse(run("check", "--json", *options, capture).stdout)
    finding = next(found for found in report["findings"]
                   if found["rule"] == expected["findings"][0]["rule"])
    return finding, run("dump", "--hex", "--at", finding["location"], *options, capture)


class Hex(CaptureTest):
    def test_every_byte_of_a_capture_is_shown_at_its_offset(self):
        records = [*EVENT.run(), auxtrace(100)]
        for recipe in (File(records), File(records, order="big"), Pipe(records)):
            path = self.save(recipe)
            self.assertEqual(bytes_shown(self.output("dump", "--hex", "--bytes", path)),
                             dict(enumerate(path.read_bytes())))

    def test_an_offset_inside_a_record_shows_that_record(self):
        members = {"data.0": EVENT.samples(1), "data.1": EVENT.samples(2, 3)}
        path = self.save(Directory(members=members))
        expected = self.output("dump", "--at", "data.1:0x28", path)
        self.assertIn("time = 3000", expected)
        for arguments in (("data.1:0x4f", path), ("data.1:40", path), (f"{path}/data.1:0x28:",),
                          ("data.1:0x28",)):
            self.assertEqual(self.output("dump", "--at", *arguments, cwd=self.folder), expected)

    def test_the_location_may_name_the_input_or_the_input_may_be_a_pipe(self):
        path = self.save(Pipe(), "a:b.data")
        expected = self.output("dump", "--at", "0x10", path)
        self.assertIn("HEADER_ATTR", expected)
        self.assertEqual(self.output("dump", "--at", f"{path}:0x10"), expected)
        with path.open("rb") as stream:
            self.assertEqual(self.output("dump", "--at", "0x10", "-", stdin=stream), expected)

    @needs_zstd
    def test_an_inner_record_that_is_cut_shows_the_bytes_that_it_has(self):
        path = self.save(File([Packed(EVENT.samples(1, 2), Frame(), Raw(60))]))
        [report] = self.objects("check", path, status=3)
        [cut] = [found for found in report["findings"] if found["rule"] == "ZSTD-INNER-CUT"]
        shown = bytes_shown(self.output("dump", "--at", cut["location"], path, status=3))
        self.assertEqual(shown, dict(enumerate(EVENT.sample(2).stored("little")[:20], 40)))

    def test_a_location_past_the_end_is_refused(self):
        path = self.save(File())
        for location in ("0x100000", "0x100+0x8", "0xffffffffffffffff"):
            self.assert_refused("dump", "--at", location, path, saying="nothing was read at")

    def test_a_finding_of_each_rule_is_shown_and_its_field_marked(self):
        cases = {}
        for case in corpus_cases():
            for finding in case[2]["findings"][:1]:
                inner = "unpacked_offset" in finding
                cases.setdefault((finding["rule"], inner, "file" in finding), case)
        cases = [case for key, case in cases.items() if not key[0].startswith(("NEEDS", "TARGET"))]
        for (capture, _, _), (finding, done) in in_parallel(first_finding_and_its_bytes, cases):
            with self.subTest(capture):
                self.assertIn(f"[{finding['rule']}]: ", done.stdout)
                start = finding.get("unpacked_offset", finding["offset"])
                field = start + finding.get("field_offset", -1)
                if "field" in finding and field in bytes_shown(done.stdout):
                    marked = [line for line in lines_of(done.stdout) if line.startswith("> 0")]
                    self.assertIn(field, bytes_shown("\n".join([*marked, ""])))


if __name__ == "__main__":
    unittest.main()
