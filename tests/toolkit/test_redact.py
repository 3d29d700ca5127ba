"""`redact` on recipes, with a secret in every place but those that its page says still show."""

import os
import re
import unittest
from dataclasses import replace
from pathlib import Path

from builder import tracing
from builder.containers import File, Pipe
from builder.events import BASIC, CONTEXT_USER, FIRST, SECOND, TEXT_START, Event, S
from builder.features import F
from builder.fields import string, strings, text, u16, u32, u64
from builder.producer import CODE, JIT, LIBRARY, MODULE, TEXT, Producer, deferring
from builder.records import PID, ROUND, Record, Type, auxtrace
from support import run
from tools import CLEAN, ToolTest, as_pipe, in_rounds

SECRET = b"\xa7\xa7"  # in either byte order, and in a field of any width but one byte
WORD = int.from_bytes(SECRET * 4, "little")


def leaks(path):
    return [match.start() for match in re.finditer(SECRET, Path(path).read_bytes())]


def secret(size):
    return SECRET[:1] * size


def hidden(size=24):
    """A text that is a secret, with more of it after its NUL."""
    return [secret(size - 9), b"\0", secret(8)]


def hidden_string():
    return [u32(24), hidden()]


def full_of_secrets(order):
    """Every record and feature that has a place for one."""
    event = Event(sum(S) & ~S.WEIGHT, size=184,
                  at={56: u64(WORD, WORD), 104: [u32(WORD >> 32), u16(0, 0), u32(WORD >> 32, 0)],
                      120: u64(WORD, WORD, WORD), 176: secret(8)})
    given = {"cpu": [u32(1), secret(4)]}
    sample = event.sample(
        ip=u64(WORD), addr=u64(WORD), callchain=u64(3, CONTEXT_USER, WORD, CODE + 8),
        raw=[u32(12), secret(12)], branch_stack=u64(1, WORD, WORD, 0),
        regs_user=u64(2, WORD, WORD, WORD), stack_user=[u64(32), secret(32), u64(16)],
        regs_intr=u64(2, WORD, WORD), phys_addr=u64(WORD), cgroup=u64(WORD),
        aux=[u64(16), secret(16)], **given)
    task, place = u32(PID, PID), u64(0xa7a7_a7a7_a000, 0x2000, 0xa7a7_a7a7_a000)
    kernel = u64(0xffff_a7a7_a7a7_0000, 2**64 - 1 - 0xffff_a7a7_a7a7_0000, 0xffff_a7a7_a7a7_0000)
    bodies = [
        (Type.COMM, [task, hidden()], 0),
        (Type.MMAP, [task, place, b"/", hidden(23)], 2),
        (Type.MMAP, [task, place, b"[stack", hidden(18)], 2),
        (Type.MMAP, [task, kernel, b"[kernel.kallsyms]", hidden(15)], 1),
        (Type.MMAP, [task, kernel, b"[", hidden(23)], 4),
        (Type.MMAP2, [task, place, secret(24), u32(5, 2), hidden()], 2),
        (Type.MMAP2, [task, place, bytes([16]), secret(23), u32(5, 2), b"/", hidden(23)], 0x4002),
        (Type.KSYMBOL, [u64(WORD), u32(64), u16(1, 0), secret(15), b"\0"], 0),
        (Type.BPF_EVENT, [u16(1, 0), secret(12)], 0),
        (Type.CGROUP, [u64(WORD), hidden()], 0),
        (Type.NAMESPACES, [task, u64(1, WORD, WORD)], 0),
        (Type.TEXT_POKE, [u64(WORD), u16(2, 2), secret(4)], 0),
        (Type.AUX, u64(WORD, WORD, WORD), 0),
        (Type.AUX_OUTPUT_HW_ID, u64(WORD), 0),
        (Type.CALLCHAIN_DEFERRED, u64(1, 1, WORD), 0),
        (Type.EXIT, [u32(7, 7, 7, 7), u64(1), secret(16)], 0),
    ]
    records = [event.record(kind, body, misc, **given) for kind, body, misc in bodies]
    named = [u32(2**32 - 1), secret(20), bytes([20]), secret(3), hidden(28)]
    records += [
        sample, replace(sample, body=[sample.body, secret(16)]), Record(40, secret(32)),
        Record(200, secret(32)), Record(Type.HEADER_BUILD_ID, named, 0x8002),
        Record(Type.HEADER_EVENT_TYPE, [u64(0), hidden()]),
        Record(Type.THREAD_MAP, [u64(1, PID), hidden(16)]),
        Record(Type.CPU_MAP, [u16(0, 1, 1), secret(2)]),
        *(Record(Type.EVENT_UPDATE, [u64(kind, 11), hidden()]) for kind in (0, 2, 9)),
        Record(Type.TIME_CONV, u64(WORD, WORD, WORD)),
        Record(Type.BPF_METADATA, [hidden(512), u64(1), hidden(64), hidden(256)]),
        Record(Type.AUXTRACE_INFO, secret(24)), replace(auxtrace(64), payload=secret(64)),
        Record(Type.AUXTRACE_ERROR, [secret(20), u32(0), u64(WORD), hidden(64)]),
        Record(Type.FINISHED_INIT, secret(8)), ROUND]
    features = {bit: hidden_string() for bit in
                (F.HOSTNAME, F.OSRELEASE, F.VERSION, F.ARCH, F.CPUDESC, F.CPUID)}
    features |= {
        F.NRCPUS: [u32(2, 2), secret(16)], F.TOTAL_MEM: u64(WORD),
        F.CMDLINE: [u32(2), hidden_string(), hidden_string()],
        F.EVENT_DESC: [u32(1, 184), event.attr(), u32(2), hidden_string(), u64(11, 12)],
        F.GROUP_DESC: [u32(1), hidden_string(), u32(0, 1)],
        F.BUILD_ID: Record(0, named, 0x8002).fields(),
        F.TRACING_DATA: [tracing.tracing(tracing.format_text(), order=order), secret(16)],
        F.PMU_MAPPINGS: [u32(1, 8), hidden_string()], F.CLOCK_DATA: [u32(1, 1), u64(WORD, WORD)],
        F.BPF_BTF: [u32(1, 1, 16), secret(16)], 100: secret(32)}
    return File(records, [event], features, order, event_types=[u64(0), hidden(64)])


class Secrets(ToolTest):
    def test_none_is_left_of_those_in_a_recipe(self):
        for order, pipe_in, pipe_out in ("little", False, False), ("big", True, False), (
                "big", False, True), ("little", True, True):
            with self.subTest(order=order, pipe_in=pipe_in, pipe_out=pipe_out):
                capture = full_of_secrets(order)
                source = self.save(as_pipe(capture) if pipe_in else capture)
                self.assertGreater(len(leaks(source)), 1000)
                output = self.rewrite("redact", source, *["--pipe"] * pipe_out)
                self.assertEqual(leaks(output), [])
                self.assertEqual(self.assert_valid(output)["samples"], 2)

    @unittest.skipUnless(os.environ.get("PERFDATA_SAMPLES"), "PERFDATA_SAMPLES is not set")
    def test_no_path_is_left_in_a_public_sample(self):
        redacted = 0
        for path in sorted(Path(os.environ["PERFDATA_SAMPLES"]).rglob("*")):
            output = self.folder / "public.data"
            if path.is_dir() or run("redact", path, "-fo", output, "--no-sync").returncode:
                continue
            redacted += 1
            with self.subTest(path.name):
                self.assertEqual(set(re.findall(rb"/(?!redacted|cgroup)[a-z]{3,}/[\w./-]{3,}",
                                                output.read_bytes())), set())
        self.assertTrue(redacted)


class Meaning(ToolTest):
    def test_samples_stay_in_their_mappings_under_consistent_stand_ins(self):
        producer = Producer().copy("mmap library", addr=LIBRARY + 0x3200, len=0x100,
                                   name="/opt/app")
        for capture in in_rounds(producer), as_pipe(in_rounds(deferring(producer), "big")):
            source = self.save(capture)
            output = self.rewrite("redact", source)
            self.assert_valid(output, "--deep")
            before, after = self.shown(source), self.shown(output)
            self.assertEqual([(*line[:3], line[5]) for line in after],
                             [(*line[:3], line[5]) for line in before])
            for column in 3, 4:
                pairs = {(old[column], new[column]) for old, new in zip(before, after)}
                self.assertEqual(len(pairs), len(dict(pairs)))
                self.assertEqual(len(pairs), len({new for _, new in pairs}))
            stored = output.read_bytes()
            for address in CODE, LIBRARY, JIT, TEXT, MODULE:
                self.assertNotIn(address.to_bytes(8, capture.order), stored)

    def test_frames_move_with_their_mappings(self):
        output = self.rewrite("redact", self.save(Producer(["kernel"], 1).file()))
        self.assert_valid(output, *CLEAN)
        kernel, _, app, library, *_ = (int(mapping["addr"], 16) for mapping in
                                       self.records(output, "--type", "MMAP,MMAP2"))
        (chain,), = self.shown(output, keys=["callchain"])
        self.assertEqual([int(frame, 16) for frame in chain],
                         [2**64 - 128, kernel + 0x3000, kernel + 0x1100, 2**64 - 512,
                          library + 0x500, app + 0x200, app + 0x100])

    def test_a_pgoff_that_would_show_an_address_is_cleared(self):
        event = Event()
        for pgoff, kept in ((0x3000, 0x3000), (TEXT_START, 0), (1 << 40, 0)):
            body = [u32(PID, PID), u64(TEXT_START, 0x1000, pgoff), text("/opt/demo")]
            source = self.save(File([event.record(Type.MMAP, body, 2), event.sample(1)], [event]))
            [sample] = self.shown(self.rewrite("redact", source), keys=("file_offset",))
            self.assertEqual(sample, (hex(kept + 1),))

    def test_a_sample_with_no_room_for_its_padding_is_refused_and_not_dropped(self):
        event = Event(BASIC | S.RAW)
        sample = event.sample(raw=[u32(65489), bytes(65489)])
        self.assert_refused(2, "over 65535 bytes", "redact", self.save(File([sample], [event])))

    def test_each_kind_can_be_kept_alone(self):
        event = Event(BASIC | S.ADDR | S.RAW | S.REGS_USER | S.STACK_USER)
        marks = {kind: f"<{kind[:6]}>".ljust(8, "_").encode() for kind in
                 "host-name command-line thread-names event-names paths build-ids cgroups machine "
                 "data-addresses registers stack-copies raw-data".split()}
        marks |= {"system-files": b"/usr/lib/libc.so", "code-addresses": b"\0\x10\x40" + bytes(5)}
        word = {kind: mark.decode() for kind, mark in marks.items()}
        library = event.record(Type.MMAP, [u32(PID, PID), u64(LIBRARY, 8, 0),
                                           text("/usr/lib/libc.so")], 2)
        sample = event.sample(addr=marks["data-addresses"],
                              raw=[u32(12), marks["raw-data"], u32(0)],
                              regs_user=[u64(2, 0, 0), marks["registers"]],
                              stack_user=[u64(8), marks["stack-copies"], u64(8)])
        identity = [bytes([8, 0, 0, 0]), marks["build-ids"], bytes(12)]
        source = self.save(File(
            [event.comm(text(word["thread-names"])), library,
             event.mmap2(identity, 0x4002, text("/usr/lib/../" + word["paths"])),
             event.record(Type.CGROUP, [u64(5), text(word["cgroups"])]), sample], [event],
            {F.HOSTNAME: string(word["host-name"]), F.CMDLINE: strings(word["command-line"]),
             F.CPUDESC: string(word["machine"]),
             F.EVENT_DESC: [u32(1, 112), event.attr(), u32(2), string(word["event-names"]),
                            u64(11, 12)]}))
        self.assertCountEqual(self.info(source)["private"], set(marks) - {"system-files"})
        for kind in marks:
            with self.subTest(kind):
                stored = self.rewrite("redact", source, "--keep", kind).read_bytes()
                self.assertEqual({name for name, mark in marks.items() if mark in stored},
                                 {kind, "system-files"} if kind == "paths" else {kind})

    def test_a_record_keeps_its_event_if_only_its_junk_has_the_id(self):
        symbol = SECOND.record(Type.KSYMBOL, [u64(TEXT_START), u32(1), u16(1, 0), text("f")],
                               cpu=u32(1, 0), identifier=u64(7)).longer([secret(40), u64(22)])
        source = self.save(File([symbol], [FIRST, SECOND]))
        for path in (source, self.rewrite("redact", source)):
            [record] = self.records(path, "--type", "KSYMBOL")
            self.assertEqual(record["event"], 1)

    def test_a_later_attr_that_lists_the_id_in_a_records_junk_again(self):
        symbol = SECOND.record(Type.KSYMBOL, [u64(TEXT_START), u32(1), u16(1, 0), text("f")],
                               identifier=u64(0)).longer([secret(40), u64(22)])
        rival = replace(SECOND, config=2)
        source = self.save(Pipe([symbol, rival.header_record()], [FIRST, SECOND]))
        self.assert_valid(source)
        self.assert_refused(1, "KSYMBOL of event 1 would be read as one of event 0",
                            "redact", source, "--pipe")

    def test_kinds_that_cannot_be_kept(self):
        source = self.save(Producer().file())
        self.assert_refused(2, "did you mean paths?", "redact", source, "--keep", "cgroups,path")
        self.assert_refused(2, "cannot be kept", "redact", source, "--keep", "other")


if __name__ == "__main__":
    unittest.main()
