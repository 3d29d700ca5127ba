"""A tracepoint's fields are those of its recipe, and those that perf decodes."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import recordings
from builder import tracing
from builder.containers import File
from builder.features import F
from builder.fields import ORDERS, pack, u32
from builder.records import Record
from support import ROOT, deep_findings, json_lines, perf, perfdata, save, scratch

EXPECTED = {**tracing.VALUES, "mac": "abcd", "owner": hex(tracing.VALUES["owner"])}
VALID = ROOT / "corpus/valid"
EVENTS = ("sched:sched_switch,sched:sched_process_exec,sched:sched_process_fork,"
          "sched:sched_process_exit,syscalls:sys_enter_openat,syscalls:sys_exit_openat,"
          "raw_syscalls:sys_enter")


def samples_of(capture, *options):
    return json_lines("dump", "--json", "--type", "SAMPLE", *options, capture)


def traced(content, raw=tracing.raw()):
    return File(tracing.run(raw), [tracing.TRACEPOINT], {F.TRACING_DATA: content})


class Recipes(unittest.TestCase):
    def test_every_kind_of_field_in_both_orders_and_containers(self):
        for name in [*(f"RAW--ok-{order}" for order in ORDERS), "FORMAT--ok-pipe"]:
            sample, = samples_of(VALID / f"PROFILE-TRACEPOINT-{name}.data")
            self.assertEqual(sample["fields"], EXPECTED)

    def test_as_text(self):
        shown = perfdata("dump", VALID / "PROFILE-TRACEPOINT-RAW--ok-little.data").stdout
        self.assertIn(' queue="inbound" delta=-2 mac=abcd path="/etc/motd" owner=0xffff888000001000'
                      ' slots=[7,4000000000] note="again" ports=[80,443]\n', shown)

    def test_only_the_fields_that_do_not_fit_are_left_out(self):
        sample, = samples_of(VALID / "PROFILE-TRACEPOINT-RAW--data-loc.data")
        self.assertEqual(sample["fields"], {k: v for k, v in EXPECTED.items() if k != "path"})

    def test_a_field_of_size_0_runs_to_the_end(self):
        content = tracing.tracing(tracing.format_text([tracing.Field("char rest[]", 58, 0)]))
        sample, = samples_of(save(scratch(self), traced(content)))
        self.assertEqual(sample["fields"]["rest"], "/etc/motd")

    def test_simpleperfs_records_whole_and_split(self):
        content = pack(tracing.tracing(tracing.format_text()), "little")
        whole = Record(32777, [u32(len(content)), content, bytes(-(len(content) + 4) % 8)])
        stored = whole.stored("little")
        splits = [[Record(32772, stored[:cut]), Record(32772, stored[cut:]), Record(32773)]
                  for cut in (3, 400)]
        for records in [whole], *splits:
            capture = File([*records, *tracing.run()], [tracing.TRACEPOINT], {129: b"a\0b\0"})
            sample, = samples_of(save(scratch(self), capture))
            self.assertEqual(sample["fields"], EXPECTED)

    def test_tracing_data_that_is_cut_anywhere_is_reported(self):
        content, folder = pack(tracing.tracing(tracing.format_text()), "little"), scratch(self)
        cuts = [save(folder, traced(content[:size]), str(size))
                for size in range(1, len(content), 7)]
        for report in json_lines("check", "--deep", "--json", *cuts):
            self.assertIn("PROFILE-TRACING-DATA", [each["rule"] for each in report["findings"]])

    def test_what_the_spec_says_that_perf_does(self):
        def script(name):
            return perf("script", "--force", "-i", VALID / f"PROFILE-{name}.data")

        if "delta=-2" not in script("TRACEPOINT-RAW--ok-little").stdout:
            self.skipTest("this perf does not read tracepoints")
        self.assertIn("queue=inbound delta=-2 path=/etc/motd note=again",
                      script("TRACEPOINT-RAW--ok-little").stdout)
        self.assertNotIn("queue=inbound", script("TRACEPOINT-RAW--type").stdout)
        self.assertIn("path= note=/", script("TRACEPOINT-RAW--short").stdout)
        for name in "TRACING-DATA--cut", "TRACING-DATA--no-id", "TRACEPOINT-FORMAT--other-id":
            self.assertEqual(script(name).stdout, "")
            report, = json_lines("check", "--deep", "--json", VALID / f"PROFILE-{name}.data")
            self.assertEqual(report["readable_by"], [])


def in_our_form(theirs, ours):
    """perf's Python binding gives any array but a string as bytes, or as a list."""
    if isinstance(theirs, dict):
        data = bytes.fromhex(theirs["hex"])
        if isinstance(ours, list):
            size = len(data) // len(ours)
            return [in_our_form(int.from_bytes(data[n * size:][:size], sys.byteorder), item)
                    for n, item in enumerate(ours)]
        return data.hex() if ours == data.hex() else data.partition(b"\0")[0].decode()
    if isinstance(theirs, list):
        return [in_our_form(*pair) for pair in zip(theirs, ours, strict=True)]
    if isinstance(theirs, int) and isinstance(ours, str):
        return hex(theirs % 2**64) if ours.startswith("0x") else str(theirs)
    return theirs


class AgainstPerf(unittest.TestCase):
    def assert_as_perf(self, capture):
        script = perf("script", "--force", "-s", Path(__file__).with_name("print_fields.py"),
                      "-i", capture)
        if "ython" in script.stderr and not script.stdout:
            self.skipTest("this perf runs no Python scripts")
        theirs = [json.loads(line) for line in script.stdout.splitlines()]
        ours = samples_of(capture, "--sort", "time")
        self.assertEqual([int(sample["time"]) for sample in ours], [time for time, _ in theirs])
        for sample, (_, fields) in zip(ours, theirs):
            own = {k: v for k, v in sample["fields"].items() if not k.startswith("common_")}
            self.assertEqual(own, {name: in_our_form(value, own.get(name))
                                   for name, value in fields.items()})
        self.assertLessEqual(set(deep_findings(capture)), {"PROFILE-STRAY"})
        return {sample["event_name"] for sample in ours}

    def test_sched_and_syscall_events_of_a_fresh_recording(self):
        """tracefs is mounted for the recording alone, in a mount namespace of its own."""
        recordings.require_perf()
        if os.geteuid() != 0 or not shutil.which("unshare"):
            self.skipTest("recording tracepoints needs root")
        folder = scratch(self)
        private = ["unshare", "--mount", "sh", "-c",
                   'cd /sys/kernel/tracing/events || mount -t tracefs none /sys/kernel/tracing; '
                   'exec env -i "$@"', "sh"]
        for name, output in ("file", folder / "file"), ("pipe", "-"):
            done = subprocess.run([*private, recordings.perf(), "record", "--no-buildid-cache",
                                   "--no-bpf-event", "-e", EVENTS, "-o", output, "--",
                                   "/bin/sh", "-c", "/bin/sleep 0.01; /bin/true"],
                                  capture_output=True, check=False)
            if done.returncode:
                self.skipTest(f"cannot record tracepoints: {done.stderr[-200:]}")
            if name == "pipe":
                (folder / name).write_bytes(done.stdout)
            self.assertEqual(self.assert_as_perf(folder / name), set(EVENTS.split(",")))


if __name__ == "__main__":
    unittest.main()
