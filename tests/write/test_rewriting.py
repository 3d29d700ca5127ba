"""What a rewrite does to each part of a capture. The inputs come from the corpus's builder."""

import json
import random
import struct
import unittest
from dataclasses import replace

from builder.events import BASIC, EVENT, FIRST, RUN, SAMPLE_ID_ALL, SECOND, Event, S
from builder.containers import Claim, Directory, File, Pipe
from builder.features import NONE, F, event_desc, tracing_content
from builder.fields import pack, strings, text, u32, u64
from builder.records import ROUND, Record, Type, auxtrace, build_id, feature_record, tracing_data
from builder.streams import Packed
from builder.zstd import Frame, Raw
from recipes.dialects import EVENT_ID, KERNEL_SYMBOL, SIMPLEPERF, SPLIT, SPLIT_END
from support import CORPUS, Parsed, RewriteTest, needs_zstd, run

ORDERS = ("little", "big")
RAW = Event(BASIC | S.RAW)


def stored(records, order="little"):
    return [record.stored(order) for record in records]


def bare_pipe(*items):
    return Pipe(items, [], {**NONE, F.COMPRESSED: None}, end_mark=None)


def raw_sample(number, content):
    return RAW.sample(number, raw=[u32(len(content)), content])


def mixed_samples(count, seed=1):
    """About 1 KiB each, of which a quarter is noise."""
    generator = random.Random(seed)
    return [raw_sample(n + 1, generator.randbytes(252) + bytes(768)) for n in range(count)]


class Containers(RewriteTest):
    def test_tracing_data_moves_between_feature_and_record(self):
        for order in ORDERS:
            content = pack(tracing_content(order == "big"), order)
            padded = content + bytes(-len(content) % 8)
            source = self.save(File(features={F.TRACING_DATA: content}, order=order))
            pipe = self.rewrite("decompress", source, "--pipe")
            self.assertEqual(Parsed(pipe.read_bytes()).of_type(66),
                             stored([tracing_data(padded)], order))
            back = self.parse("decompress", pipe)
            self.assertEqual(back.features[F.TRACING_DATA], padded)
            self.assertEqual([record[2] for record in back.records], stored(RUN, order))

    def test_build_ids_move_between_feature_and_records(self):
        names = [text("/opt/demo", 64), text("/opt/other", 64)]
        table = [build_id(name, record_type=0).fields() for name in names]
        pipe = self.rewrite("decompress", self.save(File(features={F.BUILD_ID: table})), "--pipe")
        self.assert_valid(pipe, "--strict")
        self.assertEqual(Parsed(pipe.read_bytes()).of_type(67),
                         stored(build_id([name, bytes(4)]) for name in names))
        self.assertEqual(self.parse("decompress", pipe).features[F.BUILD_ID], b"".join(
            stored(build_id([name, bytes(4)], record_type=0) for name in names)))

    def test_a_feature_too_large_for_a_pipe_is_listed(self):
        source = self.save(File(features={F.CMDLINE: strings("x" * 70000)}))
        self.assert_valid(self.rewrite("decompress", source, "--pipe", "--quiet"), "--strict")
        self.assertRegex(self.report, r"\Adropped +feature 11, CMDLINE: .*65519\n\Z")

    def test_an_event_that_comes_late_in_a_pipe_reaches_the_file(self):
        late = replace(SECOND, size=128)
        items = [*FIRST.samples(1, 2), late.header_record(), late.sample(3)]
        output = self.rewrite("decompress", self.save(Pipe(items, [FIRST])))
        self.assertEqual(self.assert_valid(output, "--strict")["samples"], 3)
        attrs = [pack(event.attr(), "little") for event in (replace(FIRST, size=128), late)]
        self.assertEqual(Parsed(output.read_bytes()).attrs, attrs)

    def test_a_late_event_that_would_confuse_earlier_samples_is_refused(self):
        items = [*EVENT.samples(1, 2), SECOND.header_record()]
        self.assert_refused(2, "pipe", "decompress", self.save(Pipe(items)))

    def test_a_late_event_to_which_event_id_has_given_an_id_is_refused(self):
        meta_info = feature_record(129, b"key\0val\0")  # which makes the pipe simpleperf's
        given = Record(EVENT_ID, u64(1, 1, FIRST.ids[0]))
        items = [meta_info, given, SECOND.header_record(), FIRST.sample()]
        source = self.save(Pipe(items, [FIRST]))
        self.assert_valid(source)
        self.assert_refused(2, "pipe", "decompress", source)

    def test_a_directory_is_merged_in_time_order_with_rounds(self):
        samples = mixed_samples(3000)
        members = {f"data.{n}": samples[n::3] for n in range(3)}
        output = self.rewrite("decompress", self.save(Directory([], [RAW], members=members)))
        self.assert_valid(output, "--strict")
        merged = Parsed(output.read_bytes())
        self.assertEqual(merged.of_type(9), stored(samples))
        self.assertGreaterEqual(merged.types().count(68), 2)
        self.assertNotIn(F.DIR_FORMAT, merged.features)

    def check_index(self, command):
        for order in ORDERS:
            items = [*RUN, auxtrace(24), *EVENT.samples(4, 5), auxtrace(70000), auxtrace(0)]
            source = self.save(File(items, features={F.AUXTRACE: u64(1, 8, 48)}, order=order))
            output = self.parse(command, source)
            offsets = [offset for offset, kind, _ in output.records if kind == 71]
            self.assertEqual(output.of_type(71), stored((r for r in items if r.type == 71), order))
            self.assertEqual(output.features[F.AUXTRACE],
                             pack([u64(3), [u64(offset, 48) for offset in offsets]], order))

    def test_the_auxtrace_index_is_redone(self):
        self.check_index("decompress")

    @needs_zstd
    def test_the_auxtrace_index_is_redone_among_compressed_records(self):
        self.check_index("compress")


@needs_zstd
class Compression(RewriteTest):
    def test_the_bytes_do_not_depend_on_the_threads(self):
        source = self.save(File([*mixed_samples(600), auxtrace(200000), ROUND], [RAW]))
        outputs = {self.rewrite("compress", source, "--frame-size", "20K", "--threads", threads)
                   .read_bytes() for threads in (1, 2, 7)}
        self.assertEqual(len(outputs), 1)

    def test_every_perf_reads_the_default_form(self):
        for order in ORDERS:
            source = self.save(File([*mixed_samples(2500), ROUND], [RAW], order=order))
            output = self.rewrite("compress", source)
            self.assert_valid(output, "--strict", "--target", "perf-5.2")
            self.assert_valid(output, "--strict", "--target", "perf-7.4")
            payloads = [record[8:] for record in Parsed(output.read_bytes()).of_type(81)]
            starts = [payload for payload in payloads if payload[:4] == b"\x28\xb5\x2f\xfd"]
            self.assertEqual(len(starts), 3)  # 2.5 MiB of records
            self.assertTrue(all(start[4] & 4 for start in starts), "a frame has no checksum")

    def test_frames_of_stack_copies_are_longer(self):
        event = Event(BASIC | S.STACK_USER)
        copies = [event.sample(n + 1, stack_user=[u64(8192), bytes(8192), u64(8)])
                  for n in range(600)]  # 4.7 MiB
        for container in (File, Pipe):
            source = self.save(container(copies, [event]))
            for options, frames in (([], 3), (["--pipe"], 3), (["-l3"], 2), (["-l9"], 1),
                                    (["--frame-size=1M"], 5)):
                output = self.rewrite("compress", source, *options)
                self.assertEqual(output.read_bytes().count(b"\x28\xb5\x2f\xfd"), frames, options)

    def test_type_83_is_aligned(self):
        source = self.save(File(mixed_samples(300), [RAW]))
        output = self.rewrite("compress", source, "--compressed2")
        self.assert_valid(output, "--strict", "--target", "perf-7.4")
        self.assertEqual(set(Parsed(output.read_bytes()).types()), {83})

    def test_the_largest_records_are_compressed_if_they_fit(self):
        noise = random.Random(2).randbytes(65484)
        for form in ([], ["--compressed2"]):
            for content, plain in ((bytes(65484), 0), (noise, 3)):
                samples = [raw_sample(n, content[n:] + content[:n]) for n in (1, 2, 3)]
                samples[1] = raw_sample(2, content[::-1])
                self.assertEqual(len(samples[0]), 65528)
                packed = self.rewrite("compress", self.save(File(samples, [RAW])), *form)
                self.assert_valid(packed, "--strict")
                self.assertEqual(Parsed(packed.read_bytes()).types().count(9), plain)
                self.assertEqual(self.parse("decompress", packed).of_type(9), stored(samples))

    def test_a_big_endian_file_gets_the_hostname_that_perf_needs(self):
        source = self.save(File(order="big", features={F.HOSTNAME: None}))
        self.assert_valid(self.rewrite("compress", source), "--target", "perf-6.1")
        self.assertRegex(self.report, "assumed +an empty HOSTNAME")


class Targets(RewriteTest):
    def retarget(self, capture, target, *options):
        output = self.rewrite("decompress", self.save(capture), "--target", target, *options)
        self.assert_valid(output, "--target", target)
        return Parsed(output.read_bytes())

    def test_a_zero_tail_is_cut_to_the_targets_size(self):
        for order in ORDERS:
            for target, size in (("perf-5.2", 112), ("perf-6.1", 128), ("perf-6.12", 136)):
                output = self.retarget(File(events=[Event(size=144)], order=order), target)
                self.assertEqual(output.attrs, [pack(Event(size=size).attr(), order)])

    def test_a_tail_in_use_is_refused(self):
        source = self.save(File(events=[Event(size=136, at={128: u64(1)})]))
        self.assert_refused(1, "NEEDS-ATTR-SIZE", "decompress", source, "--target", "perf-6.1")

    def test_an_unknown_sample_field_is_refused(self):
        event = Event(BASIC | S.WEIGHT_STRUCT | S.DATA_SRC)
        source = self.save(File(event.run(), [event]))
        self.assert_refused(1, "NEEDS-SAMPLE-FIELD", "decompress", source, "--target", "perf-5.4")

    def test_a_deferred_call_chain_is_not_dropped(self):
        source = self.save(File([*RUN, Record(82), EVENT.record(22, u64(7, 1, 0x401000))]))
        self.assert_refused(1, "CALLCHAIN_DEFERRED", "decompress", source, "--target", "perf-6.1")

    def test_records_that_the_target_cannot_skip_are_dropped_and_listed(self):
        output = self.retarget(File([Record(99, u64(1)), *RUN, Record(40, u64(1))]), "perf-6.1")
        self.assertEqual([record[2] for record in output.records], stored(RUN))
        self.assertEqual(self.report.count("dropped"), 2)

    def test_padding_goes_before_the_sample_id(self):
        unaligned = File([EVENT.comm(b"demo\0"), *EVENT.samples(1)])
        self.assertEqual(self.retarget(unaligned, "perf-7.2").of_type(3), stored([EVENT.comm()]))
        self.assertEqual(self.retarget(unaligned, "perf-7.1").of_type(3),
                         stored(unaligned.items[:1]))

    def test_padding_never_takes_the_place_of_a_ksymbols_sample_id(self):
        body = [u64(0xffff0000), u32(16, 1), text("bpf_prog")]
        right = EVENT.record(Type.KSYMBOL, body)
        for odd in EVENT.record(Type.KSYMBOL, [*body, bytes(7)]), right.longer(b"\xff" * 11):
            output = self.retarget(File([odd, *EVENT.samples(1)]), "perf-7.2")
            self.assertEqual(output.of_type(Type.KSYMBOL), stored([right]))

    def test_a_newer_feature_is_kept_out_of_an_old_targets_pipe(self):
        self.retarget(File(features={34: u32(64)}), "perf-6.1", "--pipe")
        self.assertRegex(self.report, "dropped +feature 34")


class Repair(RewriteTest):
    def test_the_other_commands_refuse_damage_and_point_to_repair(self):
        source = self.save(File().build().content()[:300])
        self.assert_refused(3, "perfdata repair", "decompress", source)

    def test_every_cut_of_a_pipe_keeps_the_whole_records_before_it(self):
        items = [*EVENT.samples(1), tracing_data(bytes(16)), auxtrace(16), *EVENT.samples(2)]
        content = Pipe(items).build().content()
        start = len(content) - sum(map(len, items))
        for length in range(start + len(items[0]), len(content), 7):
            saved = self.parse("repair", self.save(content[:length]), "--pipe")
            self.assertEqual(b"".join(saved.of_type(9, 66, 71)), b"".join(
                record.stored("little") for n, record in enumerate(items)
                if start + sum(map(len, items[:n + 1])) <= length))

    def test_a_killed_recording_gets_what_perf_needs(self):
        fields = BASIC | S.CPU | S.RAW
        event = Event(fields, at={0: [u32(2, 112), u64(316, 1, fields, 4)]})  # tracepoint 316
        image = File(event.run(), [event]).build()
        content = bytearray(image.content()[:image.locate("data end").offset])
        content[48:56] = bytes(8)
        output = self.rewrite("repair", self.save(bytes(content)))
        self.assert_valid(output, "--strict")
        saved = Parsed(output.read_bytes())
        self.assertEqual([record[2] for record in saved.records], stored(event.run()))
        self.assertEqual(saved.features[F.NRCPUS], pack(u32(2, 2), "little"))
        self.assertIn(b"ID: 316\n", saved.features[F.TRACING_DATA])
        self.assertRegex(self.report, r"(?s)kept +3 samples.*lost .*DATA-UNFINISHED.*assumed")

    def test_the_gaps_in_a_build_id_table_are_closed(self):
        entries = [build_id(text(name, 64), record_type=0) for name in ("/a", "/b")]
        source = self.save(File(features={F.BUILD_ID: [[e.fields(), bytes(36)] for e in entries]}))
        saved = self.parse("repair", source)
        self.assertEqual(saved.features[F.BUILD_ID], b"".join(stored(entries)))

    @needs_zstd
    def test_damage_costs_only_its_frame(self):
        samples, content, fourth = self.ten_frames()
        content[fourth + 1000] ^= 0x10
        saved = self.parse("repair", self.save(bytes(content)))
        self.assertEqual(saved.of_type(9), stored(samples[:30] + samples[40:]))
        self.assertIn("lost", self.report)

    def ten_frames(self):
        """The samples, the capture, and the offset of its fourth frame's record."""
        samples = mixed_samples(100)
        packed = self.rewrite("compress", self.save(File(samples, [RAW])), "--frame-size",
                              10 * len(samples[0])).read_bytes()
        return samples, bytearray(packed), Parsed(packed).records[3][0]

    @needs_zstd
    def test_a_wrong_record_size_costs_at_most_its_frame(self):
        samples, content, fourth = self.ten_frames()
        size = int.from_bytes(content[fourth + 6:fourth + 8], "little")
        for change in (-1000, -8, -1, 1, 3, 8, 1000, 9000):
            with self.subTest(change=change):
                content[fourth + 6:fourth + 8] = (size + change).to_bytes(2, "little")
                saved = self.parse("repair", self.save(bytes(content)))
                whole = samples if change > 0 else samples[:30] + samples[40:]
                self.assertEqual([record[2] for record in saved.records], stored(whole))

    @needs_zstd
    def test_a_damaged_magic_spares_the_frame_before(self):
        samples, content, fourth = self.ten_frames()
        content[fourth + 8] ^= 1
        saved = self.parse("repair", self.save(bytes(content)))
        self.assertEqual(saved.of_type(9), stored(samples[:30] + samples[40:]))

    @needs_zstd
    def test_records_of_wild_types_are_kept_after_compressed_ones(self):
        wild = [Record(kind, [u64(7)]) for kind in (0x12345678, 0x1234)]
        saved = self.parse("repair", self.save(File([Packed(RUN), *wild, ROUND, *wild])))
        self.assertEqual([record[2] for record in saved.records],
                         stored([*RUN, *wild, ROUND, *wild]))

    def test_damage_to_a_register_abi_costs_only_its_sample(self):
        event = Event(BASIC | S.REGS_USER, at={80: u64(7)})
        first, damaged, newer, last = (event.sample(n + 1, regs_user=u64(abi, 1, 2, 3))
                                       for n, abi in enumerate((2, 0x7f29781d3ed0, 8 | 2, 2)))
        saved = self.parse("repair", self.save(File([first, damaged, last], [event])))
        self.assertEqual(saved.of_type(9), stored([first, last]))
        self.assertIn("lost", self.report)
        source = self.save(File([first, newer], [event]))
        self.assert_refused(4, "SAMPLE-REGS-ABI", "repair", source)

    @needs_zstd
    def test_a_later_file_that_decodes_to_nonsense_is_not_repaired(self):
        first = self.save(File([Packed(RUN, Frame(), Raw(last=True))]))
        second = self.save(File([Packed([*RUN, Record(9)], Frame(), Raw(last=True))]))
        self.assert_refused(1, "may be missing", "repair", first, second)

    def test_a_stray_id_list_or_event_types_section_costs_no_sample(self):
        path = self.save(File(RUN))
        sound = path.read_bytes()
        attr_size, attrs, _, data = struct.unpack_from("<4Q", sound, 16)
        whole = self.parse("decompress", path).of_type(9)
        for at in (56, attrs + attr_size - 16):
            for offset in (data, 2**40, 2**63):
                path.write_bytes(sound[:at] + struct.pack("<2Q", offset, 8) + sound[at + 16:])
                self.assertEqual(self.parse("repair", path).of_type(9), whole)

    def test_a_series_that_does_not_join_is_not_blamed_on_its_first_file(self):
        first, second = self.save(File(RUN)), self.save(File([*RUN, bytes(8)]))
        self.assert_refused(1, "must be all the files of one", "decompress", first, second)

    @needs_zstd
    def test_a_payload_keeps_its_place_among_compressed_records(self):
        items = [*RUN, auxtrace(24), *EVENT.samples(4, 5)]
        saved = self.parse("repair", self.rewrite("compress", self.save(File(items))))
        self.assertEqual([record[2] for record in saved.records], stored(items))

    @needs_zstd
    def test_the_defects_of_type_83_lose_nothing(self):
        paths = [path for rule in ("ZSTD-AIO-DEFECT", "ZSTD-SIZE-WRAPPED")
                 for path in (CORPUS / "invalid").glob(f"{rule}--*.data")]
        self.assertTrue(paths)
        for path in paths:
            expected = json.loads(path.with_suffix(".expect.json").read_text())
            self.assertEqual(self.parse("repair", path).tally().samples, expected["samples"])

    def test_a_split_record_is_kept_wherever_it_is_cut(self):
        whole = Record(KERNEL_SYMBOL, [u32(4), b"abc\n"]).stored("little")
        for cut in 0, 8, len(whole):
            items = [Record(SPLIT, whole[:cut]), Record(SPLIT, whole[cut:]), Record(SPLIT_END)]
            saved = self.parse("repair", self.save(File(items, features=SIMPLEPERF)))
            self.assertEqual([record[2] for record in saved.records], stored(items))

    @needs_zstd
    def test_text_in_a_pipe_does_not_cut_the_compressed_record_before_it(self):
        like_a_carrier = b"\x51\0\0\0\0\0\x20\0\x28\xb5\x2f\xfd"
        samples = [RAW.sample(1, raw=[u32(12), like_a_carrier])]
        source = self.save(Pipe([Packed(samples, Frame(), Raw()), b"A message.\n"], [RAW]))
        self.assertEqual(self.parse("repair", source).tally().samples, 1)
        self.assertNotIn("lost", self.report)

    def test_long_text_in_a_pipe_does_not_cost_the_record_before_it(self):
        sample = RAW.sample(1, raw=[u32(4), b"text"])
        source = self.save(Pipe([sample, b"A message.\n" * 10000, RAW.sample(2)], [RAW]))
        self.assertEqual(self.parse("repair", source).tally().samples, 2)

    def test_attrs_that_come_last_in_a_pipe_are_put_first(self):
        samples = EVENT.samples(1, 2, 3)
        source = self.save(bare_pipe(*samples, EVENT.header_record(), EVENT.comm()))
        self.assert_refused(1, "--tail-synthesize", "decompress", source)
        saved = self.rewrite("repair", source)
        self.assertEqual([record[2] for record in Parsed(saved.read_bytes()).records],
                         stored([EVENT.comm(), *samples]))
        self.assertNotIn("lost", self.report)
        piped = self.fresh()
        run("repair", "-", "-o", piped, input=source.read_bytes())
        self.assertEqual(piped.read_bytes(), saved.read_bytes())

    def test_attrs_are_not_late_after_text_that_reads_as_a_record(self):
        line = b" " * (0x2020 - 1) + b"\n"  # its "size" leads to the attr
        source = self.save(bare_pipe(line, EVENT.header_record(), *EVENT.samples(1, 2)))
        self.assertEqual(self.parse("repair", source).tally().samples, 2)
        self.assertNotIn("are now first", self.report)

    def test_attrs_that_come_last_are_found_past_text_and_payloads(self):
        for first in auxtrace(24), b"The workload says hello.\n":
            source = self.save(bare_pipe(first, *EVENT.samples(1, 2), EVENT.header_record()))
            saved = self.parse("repair", source)
            self.assertEqual(saved.tally().samples, 2)
            self.assertIn("are now first", self.report)

    def test_an_empty_attrs_section_is_not_destroyed_wherever_it_lies(self):
        for offset in 104, 2**20:
            empty = File([], [], {F.EVENT_DESC: event_desc(EVENT)},
                         claims={"attrs": Claim(offset=offset)}, entry_size=128)
            self.rewrite("repair", self.save(empty))
            self.assertNotIn("as EVENT_DESC describes", self.report)

    def test_entries_whose_size_omits_the_ids_are_not_destroyed(self):
        capture = File(FIRST.run(), (FIRST, SECOND), {F.EVENT_DESC: event_desc(FIRST, SECOND)},
                       entry_size=FIRST.size)
        for claims in {}, {"attrs": Claim(size=2 * FIRST.size)}:
            self.rewrite("repair", self.save(replace(capture, claims=claims)))
            self.assertNotIn("as EVENT_DESC describes", self.report)

    def assert_repair_keeps_order(self, head, records):
        for tail in [], [EVENT.comm(), *EVENT.samples(1, 2)]:
            saved = self.parse("repair", self.save(bare_pipe(head, EVENT.header_record(), *tail)))
            self.assertNotIn("are now first", self.report)
            kept = [record[2] for record in saved.records if record[2] != ROUND.stored("little")]
            self.assertEqual(kept, stored([*records, *tail]))

    @needs_zstd
    def test_attrs_are_not_late_after_compressed_records_that_need_none(self):
        self.assert_repair_keeps_order(Record(Type.COMPRESSED), [])
        init = [Record(Type.FINISHED_INIT)]
        self.assert_repair_keeps_order(Packed(init), init)

    def test_attrs_are_not_late_after_a_kernel_record_of_unknown_type(self):
        self.assert_repair_keeps_order(Record(50), [Record(50)])

    @needs_zstd
    def test_attrs_are_late_after_a_compressed_sample_wherever_it_stands(self):
        records = [Record(Type.FINISHED_INIT), *EVENT.samples(1)]
        pipe = bare_pipe(Packed(records), EVENT.header_record())
        self.assertEqual(self.parse("repair", self.save(pipe)).tally().samples, 1)
        self.assertIn("are now first", self.report)

    def test_the_report_says_how_large_a_hole_is_and_what_is_uncertain(self):
        self.rewrite("repair", self.save(File([*RUN, bytes(80), *EVENT.samples(7, 8)])))
        self.assertIn("lost     80 of the input's", self.report)
        self.assertIn("there is no checksum", self.report)

    def test_the_report_says_when_another_container_changes_the_order_of_replay(self):
        untimed = Event(flags=EVENT.flags & ~SAMPLE_ID_ALL)
        for event, container, options, is_late, differs in (
                (untimed, File, ["--pipe"], True, True), (untimed, Pipe, [], True, True),
                (untimed, File, [], True, False), (untimed, Pipe, [], False, False),
                (EVENT, Pipe, [], True, False)):
            records = [event.comm(), event.sample(1), *[event.mmap2()] * is_late]
            self.rewrite("decompress", self.save(container(records, [event])), *options)
            self.assertEqual("mapping without a time" in self.report, differs, self.report)

    def test_a_missing_file_is_reported(self):
        self.rewrite("decompress", CORPUS / "valid/DIR-GAP--middle.data")
        self.assertIn("assumed  that a missing file held no samples", self.report)

    @needs_zstd
    def test_a_directory_is_saved_past_a_damaged_file(self):
        members = {"data.0": [Packed(EVENT.samples(1)), bytes(8)], "data.1": EVENT.samples(2)}
        saved = self.parse("repair", self.save(Directory(members=members)))
        self.assertEqual(saved.of_type(9), stored(EVENT.samples(1, 2)))


if __name__ == "__main__":
    unittest.main()
