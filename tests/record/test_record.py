"""`perfdata record` on this kernel, judged by perf and by `check --strict`."""

import json
import os
import pty
import re
import resource
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import recordings
from programs import perfdata

NOBODY = 65534
PATIENCE = 60
ENVIRONMENT = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
ENVIRONMENT["PATH"] = "/usr/bin:/bin"
LINUX = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


def workload(seconds=0.05):
    return recordings.workload_command(seconds)


def check(capture):
    done = subprocess.run(perfdata("check", "--json", "--strict", capture), capture_output=True)
    return json.loads(done.stdout)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.05)


class RecordCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.capture = self.folder / "out.data"
        self.program = perfdata()

    def start(self, *arguments, output=None, **how):
        how = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **how}
        process = subprocess.Popen(
            [*self.program, "record", "-o", output or self.capture, *arguments], env=ENVIRONMENT,
            cwd=self.folder, stderr=subprocess.PIPE, start_new_session=True, **how)
        self.addCleanup(self.end, process)
        return process

    def end(self, process):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.__exit__(None, None, None)

    def finish(self, process, status=0):
        self.printed, said = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, said)
        return said.decode()

    def record(self, *arguments, status=0, **how):
        return self.finish(self.start(*arguments, **how), status)

    def assert_sound(self, said, capture=None):
        """We, the reader and perf agree on the samples. Returns how many there are."""
        report = check(capture or self.capture)
        self.assertEqual(report["verdict"], "valid", report["findings"])
        self.assertEqual(report["samples"], recordings.perf_sample_count(capture or self.capture))
        self.assertRegex(said, rf"{report['samples']:,} samples? of (cycles|cpu-clock)")
        return report["samples"]

    def assert_names_the_workload(self, capture=None, callers=()):
        report = subprocess.run(
            [recordings.perf(), "report", "--force", "--stdio", "-i", capture or self.capture],
            env={}, capture_output=True, text=True, check=True).stdout
        for name in (*recordings.WORKLOAD_FUNCTIONS, *callers):
            self.assertRegex(report, rf"workload +\[\.\] {name}\b")

    def wait_for_samples(self):
        wait_until(lambda: self.capture.exists() and check(self.capture)["samples"] >= 200)


class Usage(RecordCase):
    def test_wrong_usage_runs_nothing(self):
        for arguments, complaint in [([], "name the command"), (["-z23"], "22"),
                                     (["-z0"], "22"), (["-F", "0"], "frequency"),
                                     (["-F", "fast"], "fast")]:
            with self.subTest(arguments):
                command = ["--", "touch", "ran"] if arguments else []
                self.assertIn(complaint, self.record(*arguments, *command, status=2))
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_existing_output_is_kept(self):
        self.capture.write_text("precious")
        self.assertIn("--force", self.record("--", "touch", "ran", status=2))
        self.assertEqual(self.capture.read_text(), "precious")
        self.assertFalse((self.folder / "ran").exists())

    def test_the_command_does_not_run_if_the_output_cannot_be_made(self):
        said = self.record("--", "touch", "ran", output="missing/out.data", status=6)
        self.assertIn("No such file or directory", said)
        self.assertEqual(list(self.folder.iterdir()), [])


class LiveCase(RecordCase):
    def setUp(self):
        recordings.require_perf()
        super().setUp()


class Recording(LiveCase):
    def test_perf_names_the_functions_and_their_callers(self):
        said = self.record("-z", "-g", "--", *workload())
        self.assertGreater(self.assert_sound(said), 100)
        self.assertRegex(said, r"compressed \d+\.\d to 1")
        self.assert_names_the_workload(callers=("descend", "run_job"))
        self.assertGreater(check(self.capture)["compressed_records"], 0)
        self.assertEqual(self.capture.stat().st_mode & 0o777, 0o600)

    def test_build_ids_survive_compression(self):
        if LINUX < (5, 12):
            self.skipTest("MMAP2 has build ids since Linux 5.12")
        self.record("-z19", "--", *workload())
        notes = subprocess.check_output(["readelf", "-n", recordings.workload()], text=True)
        build_id = re.search(r"Build ID: (\w+)", notes)[1]
        mappings = recordings.perf_script(self.capture, "--show-mmap-events")
        self.assertTrue(any(build_id in line and "workload" in line for line in mappings))

    def test_threads_and_children_are_followed(self):
        run = shlex.join(workload())
        self.assert_sound(self.record("--", "sh", "-c", f"{run} & {run}; wait"))
        self.assertEqual(check(self.capture)["compressed_records"], 0)
        lines = recordings.perf_script(self.capture, "-F", "comm,pid,tid")
        tasks = {line.split()[1] for line in lines if line.split()[0] == "workload"}
        self.assertEqual(len(tasks), 4)
        self.assertEqual(len({task.split("/")[0] for task in tasks}), 2)

    def test_the_frequency_sets_the_sample_count(self):
        # Two threads of 0.2 s at 500 Hz. Cycles take a few samples to settle on the period.
        samples = self.assert_sound(self.record("-F", "500", "--", *workload(0.2)))
        self.assertTrue(100 < samples < 400, samples)

    def test_a_frequency_above_the_kernels_limit_is_lowered(self):
        self.assertIn("perf_event_max_sample_rate", self.record("-F", "4000000000", "--", "true"))

    def test_kernel_functions_are_named(self):
        if not re.search(r"[1-9a-f]\w* T _text$", Path("/proc/kallsyms").read_text(), re.M):
            self.skipTest("the kernel's addresses are hidden")
        said = self.record("--", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=20")
        if ":u" in said:
            self.skipTest("only user space may be sampled")
        lines = recordings.perf_script(self.capture, "-F", "ip,sym,dso")
        named = [line for line in lines if "kernel" in line and "[unknown]" not in line]
        self.assertGreater(len(named), len(lines) / 2)

    def test_a_pipe_holds_only_the_capture(self):
        many_words = ["word"] * 2000
        said = self.record("-z", "--", "sh", "-c", f"echo hello; {shlex.join(workload())}",
                           *many_words, output="-")
        self.assertIn("hello", said)
        self.capture.write_bytes(self.printed)
        self.assertGreater(self.assert_sound(said), 100)
        self.assertEqual(check(self.capture)["container"], "pipe")

    def test_lost_samples_are_counted(self):
        """The recorder is stopped while the command overfills the rings and ends."""
        if LINUX < (6, 0):
            self.skipTest("the last losses are counted since Linux 6.0")
        cpu = min(os.sched_getaffinity(0))
        script = f"kill -STOP $PPID; {shlex.join(workload(0.5))}; kill -CONT $PPID"
        said = self.record("-g", "-F", "20000", "--", "taskset", "-c", str(cpu), "sh", "-c", script)
        if "lowered" in said:
            self.skipTest("the kernel does not allow a rate that fills a ring")
        samples = self.assert_sound(said)
        lost = int(re.search(r"(\d+) lost", said)[1])
        self.assertGreater(lost, samples / 2)
        stats = subprocess.run([recordings.perf(), "report", "--stats", "-i", self.capture],
                               capture_output=True, text=True).stdout
        self.assertIn("LOST_SAMPLES", stats)

    def test_an_ordinary_user_records_user_space(self):
        if os.getuid() != 0 or int(PARANOID.read_text()) != 2:
            self.skipTest("needs root, to become nobody, and perf_event_paranoid 2")
        os.chown(self.folder, NOBODY, NOBODY)
        self.program = [shutil.copy(self.program[-1], self.folder)]
        said = self.record("-z", "-g", "--", *workload(), user=NOBODY, group=NOBODY,
                           extra_groups=[])
        self.assertRegex(said, r"of (cycles|cpu-clock):u")
        self.assertEqual(self.capture.stat().st_uid, NOBODY)
        os.chown(self.capture, 0, 0)
        self.assertGreater(self.assert_sound(said), 100)
        self.assert_names_the_workload(callers=("descend",))


class TheCommand(LiveCase):
    def test_its_exit_status_is_passed_on(self):
        for script, status in [("exit 0", 0), ("exit 42", 42), ("kill -USR1 $$", 138)]:
            with self.subTest(script):
                self.assert_sound(self.record("-z", "--force", "sh", "-c", script, status=status))

    def test_one_that_cannot_run_leaves_the_old_capture(self):
        self.capture.write_text("precious")
        for command, status, why in [("no-such-command", 127, "No such file"),
                                     ("/dev/null", 126, "Permission denied")]:
            with self.subTest(command):
                said = self.record("--force", "--", command, status=status)
                self.assertIn(f"cannot run {command}: {why}", said)
                self.assertEqual(list(self.folder.iterdir()), [self.capture])
                self.assertEqual(self.capture.read_text(), "precious")

    def test_it_inherits_no_descriptor_or_signal_setting_of_ours(self):
        command = ["sh", "-c", "ls /proc/self/fd; grep -E '^Sig(Ign|Blk)' /proc/self/status"]
        self.record("--", *command)
        self.assertEqual(self.printed, subprocess.check_output(command, stdin=subprocess.DEVNULL))

    def test_what_it_leaves_running_does_not_hold_up_the_capture(self):
        said = self.record("--", "sh", "-c", f"sleep {2 * PATIENCE} >&- 2>&- & echo $!")
        os.kill(int(self.printed), signal.SIGKILL)
        self.assert_sound(said)


class Interruptions(LiveCase):
    @unittest.skipUnless(os.path.exists("/dev/pts/ptmx"), "there are no terminals here")
    def test_ctrl_c_finishes_the_capture(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)

        def take_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.close(os.open(os.ttyname(terminal), os.O_RDWR))

        process = self.start("-z", "--", *workload(PATIENCE), stdin=terminal,
                             preexec_fn=take_terminal)
        self.wait_for_samples()
        os.write(keyboard, b"\x03")
        self.assertGreaterEqual(self.assert_sound(self.finish(process, 130)), 200)

    def test_a_signal_to_the_recorder_alone_reaches_the_command(self):
        for sent, at_start, status in [(signal.SIGTERM, signal.SIG_DFL, 143),
                                       (signal.SIGINT, signal.SIG_DFL, 130),
                                       (signal.SIGINT, signal.SIG_IGN, 143)]:
            with self.subTest(sent=sent, at_start=at_start):
                self.capture.unlink(missing_ok=True)
                process = self.start("--", "sleep", str(PATIENCE),
                                     preexec_fn=lambda: signal.signal(sent, at_start))
                wait_until(self.capture.exists)
                process.send_signal(sent)
                self.assert_sound(self.finish(process, status))

    def test_repair_recovers_a_killed_recording(self):
        process = self.start("-z", "-g", "--", *workload(PATIENCE))
        self.wait_for_samples()
        os.killpg(process.pid, signal.SIGKILL)
        self.finish(process, -signal.SIGKILL)
        killed = check(self.capture)
        self.assertEqual(killed["verdict"], "truncated")

        repaired = self.folder / "repaired.data"
        subprocess.run(perfdata("repair", self.capture, "-o", repaired), check=True,
                       capture_output=True)
        self.assertGreaterEqual(killed["samples"], 200)
        self.assertEqual(recordings.perf_sample_count(repaired), killed["samples"])
        self.assert_names_the_workload(repaired)

    def test_a_failed_write_lets_the_command_finish(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        said = self.record("-g", "--", "sh", "-c", f"{shlex.join(workload(0.1))}; echo done",
                           status=6, preexec_fn=limit_file_size)
        self.assertIn("File too large", said)
        self.assertEqual(self.printed, b"done\n")
        self.assertEqual(check(self.capture)["verdict"], "truncated")


if __name__ == "__main__":
    unittest.main()
