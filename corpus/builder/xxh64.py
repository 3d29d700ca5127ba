"""XXH64 with seed 0. A zstd frame's checksum is its low 32 bits."""

import struct

P1, P2, P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
P4, P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
MASK = 2**64 - 1


def _rotate(value: int, bits: int) -> int:
    value &= MASK
    return (value << bits | value >> 64 - bits) & MASK


def _round(accumulator: int, lane: int) -> int:
    return _rotate(accumulator + lane * P2, 31) * P1 & MASK


def _stripes(data: bytes) -> int:
    lanes = [P1 + P2, P2, 0, -P1]
    for stripe in struct.iter_unpack("<4Q", data):
        lanes = [_round(lane, word) for lane, word in zip(lanes, stripe)]
    state = sum(_rotate(lane, bits) for lane, bits in zip(lanes, (1, 7, 12, 18)))
    for lane in lanes:
        state = (state ^ _round(0, lane)) * P1 + P4
    return state


def xxh64(data: bytes) -> int:
    whole = len(data) // 32 * 32
    state = (_stripes(data[:whole]) if whole else P5) + len(data)
    rest = data[whole:]
    while len(rest) >= 8:
        state = _rotate(state ^ _round(0, int.from_bytes(rest[:8], "little")), 27) * P1 + P4
        rest = rest[8:]
    if len(rest) >= 4:
        state = _rotate(state ^ int.from_bytes(rest[:4], "little") * P1, 23) * P2 + P3
        rest = rest[4:]
    for byte in rest:
        state = _rotate(state ^ byte * P5, 11) * P1
    for shift, prime in ((33, P2), (29, P3), (32, 1)):
        state &= MASK
        state = (state ^ state >> shift) * prime
    return state & MASK
