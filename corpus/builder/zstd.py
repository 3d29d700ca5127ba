"""Zstandard (RFC 8878) written step by step, so that a recipe decides every byte of the stream.

Each block takes the next `size` bytes of the inner records; without a size, all that remain.
"""

from dataclasses import dataclass
from typing import Optional, Union

from .xxh64 import xxh64

MAGIC = b"\x28\xb5\x2f\xfd"
RAW, RLE, COMPRESSED, RESERVED = range(4)


def _little(value: int, size: int) -> bytes:
    return value.to_bytes(size, "little")


def block_header(kind: int, size: int, last: bool = False) -> bytes:
    return _little(size << 3 | kind << 1 | last, 3)


def skippable(content: bytes, variant: int = 0) -> bytes:
    return _little(0x184D2A50 + variant, 4) + _little(len(content), 4) + content


@dataclass(frozen=True)
class Frame:
    """A frame header. By default, perf's at level 1."""

    window_log: int = 19
    eighths: int = 0  # adds this many eighths to the window
    checksum: bool = False
    content_size: Optional[int] = None
    size_width: int = 4  # of the content size; 1 needs single_segment
    single_segment: bool = False
    dictionary: Optional[int] = None

    def header(self) -> bytes:
        flags = self.single_segment << 5 | self.checksum << 2
        fields = b"" if self.single_segment else bytes([self.window_log - 10 << 3 | self.eighths])
        if self.dictionary is not None:
            flags |= 1
            fields += _little(self.dictionary, 1)
        if self.content_size is not None:
            flags |= self.size_width.bit_length() - 1 << 6
            fields += _little(self.content_size - 256 * (self.size_width == 2), self.size_width)
        return MAGIC + bytes([flags]) + fields


@dataclass(frozen=True)
class Block:
    size: Optional[int] = None
    last: bool = False  # closes the frame
    checksum_error: int = 0


class Raw(Block):
    """Stored bytes. Unlike other blocks, a part of one yields output."""


class Rle(Block):
    """One byte, repeated."""


@dataclass(frozen=True)
class Match(Block):
    """A compressed block: 8 bytes copied from `distance` bytes back, then literals."""

    distance: int = 40


Step = Union[Frame, Block, bytes]


class Encoder:
    def __init__(self, content: bytes) -> None:
        self.wire = b""
        self._content = content
        self._done = 0
        self._frame = Frame()
        self._frame_start = 0
        self._blocks: list[tuple[int, int, bool]] = []  # content end, wire end, is raw

    def add(self, step: Step) -> None:
        if isinstance(step, Frame):
            self._frame, self._frame_start = step, self._done
            self.wire += step.header()
        elif isinstance(step, Block):
            self._add_block(step)
        else:
            self.wire += step

    def wire_needed(self, content_end: int) -> Optional[int]:
        """How much of the stream yields the content up to there; None if all of it does not."""
        for block_end, wire_end, is_raw in self._blocks:
            if content_end <= block_end:
                return wire_end - (block_end - content_end if is_raw else 0)
        return None

    def _add_block(self, block: Block) -> None:
        content = self._content[self._done:][:block.size]
        if isinstance(block, Rle):
            assert len(set(content)) == 1, "an RLE block's bytes must be equal"
            self.wire += block_header(RLE, len(content), block.last) + content[:1]
        elif isinstance(block, Match):
            body = self._match(content, block.distance)
            self.wire += block_header(COMPRESSED, len(body), block.last) + body
        else:
            self.wire += block_header(RAW, len(content), block.last) + content
        self._done += len(content)
        self._blocks.append((self._done, len(self.wire), isinstance(block, Raw)))
        if block.last and self._frame.checksum:
            checksum = xxh64(self._content[self._frame_start:self._done]) ^ block.checksum_error
            self.wire += _little(checksum % 2**32, 4)

    def _match(self, content: bytes, distance: int) -> bytes:
        """Raw literals and one sequence, whose three codes are given directly (RLE mode)."""
        length = 8
        assert self._content[self._done - distance:][:length] == content[:length], "no match there"
        literals = content[length:]
        # The bit stream is a marker bit and the offset's extra bits: together, the offset's value.
        offset = distance + 3
        codes = bytes([0, offset.bit_length() - 1, length - 3])
        return (_little(len(literals) << 4 | 0b0100, 2) + literals + b"\x01\x54" + codes
                + _little(offset, (offset.bit_length() + 7) // 8))
