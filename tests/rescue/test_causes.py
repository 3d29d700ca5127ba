"""Each cause of damage is named, and `repair` saves exactly the samples that it has left."""

import random
import re
import subprocess
import unittest
from dataclasses import replace

from builder.containers import Claim, Directory, File, Pipe
from builder.events import Event, S
from builder.features import NONE, F, event_desc
from builder.fields import ORDERS, fixed, pack, string, u64
from builder.records import Type, build_id
from builder.streams import Cut, Packed
from builder.zstd import Frame, Raw
from rescue import CHAINS, FORMS, RescueTest, overwritten, place, recording, stored_samples
from support import Parsed, needs_zstd, run

OUTPUT = b"one more step is done\n" * 400


class AmongTheRecords(RescueTest):
    def each_form(self):
        for container, order in FORMS:
            with self.subTest(container=container.__name__, order=order):
                capture = recording(container, order=order)
                yield capture, stored_samples(capture)

    def test_a_page_of_zeros_costs_the_records_that_it_touches(self):
        for capture, samples in self.each_form():
            start, end = place(capture, "sample 50") + 40, place(capture, "sample 110") + 3
            damaged = overwritten(capture, start, bytes(end - start + 5))
            self.assert_rescued(damaged, "DATA-ZEROS", samples[:50] + samples[111:])

    def test_a_damaged_time_before_a_span_costs_no_record_after_it(self):
        for capture, samples in self.each_form():
            start, end = place(capture, "sample 51"), place(capture, "sample 62")
            damaged = bytearray(overwritten(capture, start, bytes(end - start)))
            time = place(capture, "sample 50") + 32
            damaged[time:time + 8] = b"\x26" * 8
            wrong = bytes(damaged[time - 32:start])
            self.assert_rescued(bytes(damaged), "DATA-ZEROS", [*samples[:50], wrong, *samples[62:]])

    def test_check_gives_each_span_with_its_extent(self):
        capture = recording()
        content = bytearray(capture.build().content())
        spans = [(place(capture, f"sample {a}"), place(capture, f"sample {b}"))
                 for a, b in ((20, 30), (200, 203))]
        for start, end in spans:
            content[start:end] = bytes(end - start)
        source = self.save(bytes(content))
        self.assertEqual([(span["offset"], span["offset"] + span["size"])
                          for span in self.check(source)["repair"]["damage"]], spans)
        said = run("check", source).stdout.decode()
        self.assertRegex(said, f"{spans[1][0]:#x}: damaged span of .* up to {spans[1][1]:#x}")
        self.assertIn("can save 287 samples", said)

    def test_output_over_the_first_records(self):
        for order in ORDERS:
            capture = recording(order=order)
            start = place(capture, "data")
            damaged = overwritten(capture, start, OUTPUT[:place(capture, "sample 9") + 1 - start])
            self.assert_rescued(damaged, "DATA-TEXT", stored_samples(capture)[10:])

    def test_text_that_is_added_between_records_costs_nothing(self):
        for order in ORDERS:
            capture = recording(order=order)
            content, at = capture.build().content(), place(capture, "sample 5")
            output = self.assert_rescued(content[:at] + OUTPUT[:1001] + content[at:], "DATA-SIZE",
                                         stored_samples(capture))
            self.assertEqual(Parsed(output.read_bytes()).features[F.HOSTNAME],
                             Parsed(content).features[F.HOSTNAME])

    def test_text_inside_a_record_of_a_pipe_costs_that_record(self):
        capture = recording(Pipe)
        content, at = capture.build().content(), place(capture, "sample 100") + 20
        samples = stored_samples(capture)
        self.assert_rescued(content[:at] + OUTPUT[:30] + content[at:], "DATA-DAMAGED",
                            samples[:100] + samples[101:])

    def test_a_repeated_block_doubles_nothing(self):
        for capture, samples in self.each_form():
            content = capture.build().content()
            start, end = place(capture, "sample 40") + 8, place(capture, "sample 90") + 24
            output = self.rewrite("repair", self.save(content[:end] + content[start:]))
            saved = Parsed(output.read_bytes()).of_type(9)
            self.assertEqual([each for each in saved if each != samples[90]],
                             samples[:90] + samples[91:])
            self.assertIn("DATA-REPEATED", self.report)

    def test_a_repeat_of_whole_records_is_dropped_only_where_bytes_were_added(self):
        by_perf = {F.VERSION: string("6.1")}
        for container in File, Pipe:
            capture = recording(container, features=by_perf)
            content, samples = capture.build().content(), stored_samples(capture)
            start, end = place(capture, "sample 40"), place(capture, "sample 91")
            saved = self.parse("repair", self.save(content[:end] + content[start:]))
            self.assertEqual(saved.of_type(9), samples)
        twice = recording().items * 2
        for meant in File(twice, [CHAINS], by_perf), Pipe(twice, [CHAINS]):
            self.assertEqual(self.parse("repair", self.save(meant)).of_type(9), samples * 2)

    def test_a_tail_of_zeros(self):
        for capture, samples in self.each_form():
            content, at = capture.build().content(), place(capture, "sample 250") + 24
            zeroed = content[:at] + bytes(len(content) - at)
            self.assert_rescued(zeroed, "DATA-ZEROS", samples[:250])

    def test_a_damaged_file_of_a_directory(self):
        records = recording().items
        source = self.save(Directory(records[:2], [CHAINS], members={
            "data.0": [*records[2:52], bytes(999), *records[52:102]], "data.1": records[102:]}))
        self.assertEqual([span["file"] for span in self.check(source)["repair"]["damage"]],
                         ["data.0"])
        self.assertEqual(self.parse("repair", source).of_type(9), stored_samples(recording()))

    def test_noise_holds_no_record(self):
        capture = recording(Pipe)
        noise = random.Random(1).randbytes(4 << 20)
        mostly_zeros = noise.translate(bytes(200) + bytes(range(56)))  # as in a program's data
        for tail in noise, b"\xff" * 8 + mostly_zeros + noise[:1 << 16]:
            source = self.save(capture.build().content() + tail)
            saved = self.parse("repair", source, "--max-memory", "16M")
            self.assertEqual(saved.of_type(9), stored_samples(capture)[:-1])
            self.assertLessEqual(set(saved.types()), {Type.COMM, Type.MMAP2, Type.SAMPLE})

    def test_repair_is_not_advised_where_it_would_save_nothing(self):
        capture = recording()
        start, end = place(capture, "sample 0"), place(capture, "data end")
        for filling in (bytes(end - start), (OUTPUT * 3)[:end - start]):
            source = self.save(overwritten(capture, start, filling))
            for options in ((), ("--json",)):
                said = run("check", *options, source).stdout.decode()
                self.assertIn("no sample is left to save", said)
                self.assertNotIn("perfdata repair", said)


class InTheHeader(RescueTest):
    def test_a_wrong_data_size(self):
        for order in ORDERS:
            capture = recording(order=order)
            sound = Parsed(capture.build().content())
            for error in (-4096, -100, 8, 100, 1 << 33):
                with self.subTest(order=order, error=error):
                    size = pack(u64(sound.number(48) + error), order)
                    output = self.assert_rescued(overwritten(capture, 48, size), "DATA-SIZE",
                                                 stored_samples(capture))
                    self.assertLessEqual(sound.features.items(),
                                         Parsed(output.read_bytes()).features.items())

    def test_destroyed_attrs_are_taken_from_event_desc(self):
        for order in ORDERS:
            capture = recording(order=order, features={F.EVENT_DESC: event_desc(CHAINS)})
            size = place(capture, "data") - 104
            for filling in (bytes(size), OUTPUT[:size]):
                output = self.rewrite("repair", self.save(overwritten(capture, 104, filling)))
                saved = Parsed(output.read_bytes())
                self.assertEqual(saved.of_type(9), stored_samples(capture))
                self.assertEqual(saved.attrs, [pack(CHAINS.attr(), order)])
                self.assertRegex(self.report, "assumed +that the events are as EVENT_DESC")

    def test_an_event_desc_of_other_events_is_no_copy_of_the_attrs(self):
        described = event_desc(Event(), Event(config=1, ids=(13, 14)))
        capture = recording(event=Event(says_size=0), features={F.EVENT_DESC: described})
        saved = self.parse("repair", self.save(capture))
        self.assertEqual(saved.of_type(9), stored_samples(capture))
        self.assertNotIn("as EVENT_DESC", self.report)

    def test_cut_event_types_are_named_wherever_an_empty_feature_lies(self):
        capture = recording(features={**NONE, F.HOSTNAME: b""})
        content = bytearray(capture.build().content())
        content[56:72] = pack(u64(len(content), 72), "little")
        for offset in (len(content), len(content) + 1000):
            content[-16:] = pack(u64(offset, 0), "little")
            self.assert_rescued(bytes(content), "ATTR-CUT", stored_samples(capture))

    def test_attrs_that_overwrite_the_first_records(self):
        capture = recording()
        size = place(capture, "data end") - 104
        self.assert_rescued(replace(capture, claims={"data": Claim(104, size)}).build().content(),
                            "DATA-UNDER-ATTRS", stored_samples(capture))

    def test_a_pipe_without_its_header(self):
        for order in ORDERS:
            capture = recording(Pipe, order=order)
            self.assert_rescued(capture.build().content()[16:], "PIPE-NO-HEADER",
                                stored_samples(capture))


class InTransit(RescueTest):
    def test_translated_line_feeds_are_restored(self):
        for container, order in FORMS:
            capture = recording(container, order=order)
            self.assert_rescued(capture.build().content().replace(b"\n", b"\r\n"), "FILE-CRLF",
                                stored_samples(capture))

    def test_a_translated_capture_that_is_also_cut_is_not_called_sound(self):
        capture = recording()
        for end, state in ((None, "sound"), (place(capture, "sample 200") + 8, "still truncated")):
            source = self.save(capture.build().content()[:end].replace(b"\n", b"\r\n"))
            self.assertRegex(run("check", source).stdout.decode(),
                             rf"without those the capture is {state} \[FILE-CRLF\]")

    @needs_zstd
    def test_translated_line_feeds_in_compressed_data(self):
        plain = recording()
        for container in (File, Pipe):
            content = container([Packed(plain.items)], plain.events).build().content()
            self.assert_rescued(content.replace(b"\n", b"\r\n"), "FILE-CRLF", stored_samples(plain))

    def test_a_greeting(self):
        for order in ORDERS:
            capture = recording(order=order)
            self.assert_rescued(b"Last login: today\r\n$ " + capture.build().content(),
                                "FILE-PREFIX", stored_samples(capture))

    def test_what_cannot_be_undone_is_refused_with_its_cause(self):
        recoded = recording().build().content().decode("latin-1").encode("utf-16")
        self.assert_refused(1, "FILE-RECODED", "repair", self.save(recoded))
        pointer = self.save(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
        self.assertIn("git lfs pull", run("check", pointer).stdout.decode())


class Joined(RescueTest):
    def test_all_are_saved_under_the_first_ones_ids(self):
        later_event = replace(CHAINS, ids=tuple(each + 500 for each in CHAINS.ids))
        for first_container, order in FORMS:
            for later_container in (File, Pipe):
                with self.subTest(first=first_container, later=later_container, order=order):
                    parts = [recording(first_container, 100, order=order),
                             recording(later_container, 100, 101, later_event, order=order),
                             recording(later_container, 100, 201, later_event, order=order)]
                    self.assert_rescued(b"".join(part.build().content() for part in parts),
                                        "FILE-JOINED", stored_samples(recording(order=order)))

    @needs_zstd
    def test_an_id_is_not_renumbered_by_an_attr_that_follows_its_sample(self):
        late = replace(CHAINS, config=1, ids=(21, 22))
        sample = late.sample(11, callchain=u64(0))
        for checksum in (False, True):
            steps = Frame(checksum=checksum), Raw(), Cut(), late.header_record(), Raw(0, last=True)
            later = Pipe([Packed([sample], *steps)], [CHAINS])
            first = recording(Pipe, 10)
            with self.subTest(checksum=checksum):
                source = self.save(first.build().content() + later.build().content())
                self.assertEqual(self.parse("repair", source).of_type(9),
                                 stored_samples(first) + stored_samples(later))

    def test_captures_that_all_claim_the_same_bytes_are_given_up(self):
        def claiming(left):
            """Its data runs on over the later captures, and its event types are the shared tail."""
            content = bytearray(one)
            data_offset = Parsed(one).number(40)
            content[48:72] = pack(u64(left * len(one) - data_offset, left * len(one), len(tail)),
                                  "little")
            return content

        one, tail = recording(count=2, features=NONE).build().content(), bytes(1 << 20)
        for count, gives_up in (100, False), (400, True):
            self.parse("repair", self.save(b"".join(map(claiming, range(count, 0, -1))) + tail))
            self.assertEqual("claim the same bytes" in self.report, gives_up, self.report)

    def test_their_build_ids_are_united(self):
        def ids(path):
            return build_id(fixed(path, 68), record_type=0).fields()

        joined = b"".join(recording(features={F.BUILD_ID: ids(path)}).build().content()
                          for path in ("/opt/first", "/opt/later"))
        for source in ((self.save(joined),), ("-",)):
            output = self.fresh()
            run("repair", *source, "-o", output, input=joined)
            table = Parsed(output.read_bytes()).features[F.BUILD_ID]
            self.assertEqual(re.findall(rb"/opt/\w+", table), [b"/opt/first", b"/opt/later"])

    def test_other_events_are_left_with_advice_that_cuts_them_out(self):
        first, other = recording(), recording(event=Event(CHAINS.sample_type | S.CPU))
        source = self.save(first.build().content() + other.build().content())
        self.assertEqual(self.parse("repair", source).of_type(9), stored_samples(first))
        command = re.search(r"`(\(set -C; tail .*?)`", self.report)[1]
        subprocess.run(["sh", "-c", command.replace("FILE", str(source))], cwd=self.folder,
                       check=True)
        self.assertEqual((self.folder / "later.data").read_bytes(), other.build().content())


if __name__ == "__main__":
    unittest.main()
