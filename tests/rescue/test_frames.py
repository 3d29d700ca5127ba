"""Damage to the compressed form that `compress` writes costs only the frames that it touches."""

import unittest
from collections import Counter

import trials
from rescue import CHAINS, RescueTest, recording
from support import Parsed

HEADERS_SIZE = 8 + 12  # a compressed record's, a frame's, and most of its first block's


class Frames(RescueTest):
    def setUp(self):
        super().setUp()
        self.subject = trials.Subject(trials.packed(self.save(recording(count=4000))))

    def saved_from(self, content):
        return Counter(self.parse("repair", self.save(bytes(content))).of_type(9))

    def test_seeded_damage(self):
        score = trials.score(self.subject, range(8))
        self.assertEqual((score.saved, score.wrong), (score.untouched, 0))

    def test_each_flipped_bit_of_a_frames_headers(self):
        start, _, touched = self.subject.units[2]
        others = self.subject.samples - Counter(touched)
        for bit in range(8 * HEADERS_SIZE):
            with self.subTest(bit=bit):
                content = bytearray(self.subject.content)
                content[start + bit // 8] ^= 1 << bit % 8
                self.assertIn(self.saved_from(content), (others, self.subject.samples))

    def test_a_frame_whose_record_has_another_type_is_reported_as_lost(self):
        start, _, touched = self.subject.units[2]
        for other_type in 9, 200:
            with self.subTest(type=other_type):
                content = bytearray(self.subject.content)
                content[start] = other_type
                self.assertEqual(self.saved_from(content), self.subject.samples - Counter(touched))
                self.assertRegex(self.report, "lost .*DATA-DAMAGED")

    def test_a_sample_outside_the_frames_is_kept_as_assumed(self):
        packed = self.rewrite("compress", self.save(recording(count=40)), "--pipe").read_bytes()
        recorded = self.saved_from(packed)
        self.assertNotIn("checksum", self.report)
        stray = CHAINS.sample(41).stored("little")
        self.assertEqual(self.saved_from(packed + stray), recorded + Counter([stray]))
        self.assertRegex(self.report, "assumed .*1 sample outside the frames")

    def test_frames_past_the_announced_end_are_kept(self):
        content = bytearray(self.subject.content)
        parsed = Parsed(self.subject.content)
        content[48:56] = (self.subject.units[3][0] - parsed.number(40)).to_bytes(8, "little")
        self.assertEqual(self.saved_from(content), self.subject.samples)
        self.assertEqual(self.saved_from(content[:self.subject.units[-1][1]]), self.subject.samples)

    def test_a_frame_that_is_cut_before_its_checksum_is_kept_as_assumed(self):
        end = self.subject.units[-1][1]
        self.assertEqual(self.saved_from(self.subject.content[:end - 2]), self.subject.samples)
        self.assertRegex(self.report, "assumed .*before its checksum")
        self.saved_from(self.subject.content[:end])
        self.assertNotIn("checksum", self.report)


if __name__ == "__main__":
    unittest.main()
