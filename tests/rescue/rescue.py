"""What the tests of rescue share: a capture with known samples, and what becomes of them."""

import json
from dataclasses import replace

from builder.containers import File, Pipe
from builder.events import BASIC, Event, S
from builder.fields import ORDERS, u64
from support import Parsed, RewriteTest, run

CHAINS = Event(BASIC | S.IDENTIFIER | S.CALLCHAIN)
FORMS = [(container, order) for container in (File, Pipe) for order in ORDERS]


def recording(container=File, count=300, first=1, event=CHAINS, **options):
    samples = [event.sample(number, callchain=u64(2, 0x7f0000401000, 0x7f0000400000 + number))
               for number in range(first, first + count)]
    labelled = [replace(sample, label=f"sample {n}") for n, sample in enumerate(samples)]
    return container([event.comm(), event.mmap2(), *labelled], [event], **options)


def stored_samples(capture):
    return [each.stored for each in capture.build().deliveries if each.type == 9]


def place(capture, name):
    return capture.build().locate(name).offset


def overwritten(capture, start, filling):
    content = capture.build().content()
    return content[:start] + filling + content[start + len(filling):]


class RescueTest(RewriteTest):
    def check(self, path):
        return json.loads(run("check", "--json", path).stdout)

    def assert_rescued(self, damaged, rule, samples, *options):
        """`check` names the rule and foresees the count; `repair` gives just those samples."""
        source = self.save(damaged) if isinstance(damaged, bytes) else damaged
        verdict = self.check(source)
        prospect = verdict["repair"]
        self.assertIn(rule, [*(each["rule"] for each in verdict["findings"] + prospect["damage"]),
                             *prospect["causes"]])
        self.assertEqual(prospect["samples"], len(samples))
        output = self.rewrite("repair", source, *options)
        self.assert_valid(output)
        self.assertEqual(Parsed(output.read_bytes()).of_type(9), samples)
        piped = run("repair", "-", "-o", "-", input=source.read_bytes())
        self.assertEqual(Parsed(piped.stdout).of_type(9), samples)
        return output
