"""spec/damage.md: the causes that a reader can name without salvaging."""

import re

from .cursor import Cursor, Order

MAGICS = (b"PERFILE2", b"2ELIFREP")
CAPTURE = re.compile(rb"PERFILE2[\x10\x48\x68]\0{7}|2ELIFREP\0{7}[\x10\x48\x68]")
ENCODED_MAGIC = re.compile(b"(?:\xff\xfe|\xfe\xff)?\0?" + "PERFILE2".encode("utf-16-le")[:-1]
                           + b"|\xef\xbb\xbfPERFILE2")
RECODED_SIZE = re.compile(rb"\xef\xbf|[\xc2\xc3][\x80-\xbf]")
LFS_POINTER = b"version https://git-lfs.github.com/spec/"
CHARACTERS = re.compile(rb"(?:[\t\n\r\x1b\x20-\x7e]|[\xc2-\xdf][\x80-\xbf]"
                        rb"|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}){1,16}")


def is_prose(data: bytes, at: int) -> bool:
    found = CHARACTERS.match(data, at)
    return found is not None and len(found[0]) >= 16


def may_be_crlf(data: bytes) -> bool:
    start = data[:256 * 1024]
    return start.count(b"\n") == start.count(b"\r\n") > 0


def starts_with_attr_record(data: bytes) -> bool:
    if len(data) < 8 + 64:
        return False
    order: Order = "little" if data[0] else "big"
    c = Cursor(data, order)
    record_type, _, size, _, attr_size = (c.number(width) for width in (4, 2, 2, 4, 4))
    return record_type == 64 and attr_size % 8 == 0 and 64 <= attr_size < size
