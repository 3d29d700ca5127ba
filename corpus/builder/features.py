"""Feature bits, and the features that most files carry."""

from enum import IntEnum
from typing import Mapping, Optional

from .events import Event
from .fields import Data, string, u32, u64

F = IntEnum("F", {
    "TRACING_DATA": 1, "BUILD_ID": 2, "HOSTNAME": 3, "OSRELEASE": 4, "VERSION": 5, "ARCH": 6,
    "NRCPUS": 7, "CPUDESC": 8, "CPUID": 9, "TOTAL_MEM": 10, "CMDLINE": 11, "EVENT_DESC": 12,
    "CPU_TOPOLOGY": 13, "NUMA_TOPOLOGY": 14, "BRANCH_STACK": 15, "PMU_MAPPINGS": 16,
    "GROUP_DESC": 17, "AUXTRACE": 18, "STAT": 19, "CACHE": 20, "SAMPLE_TIME": 21,
    "MEM_TOPOLOGY": 22, "CLOCKID": 23, "DIR_FORMAT": 24, "BPF_PROG_INFO": 25, "BPF_BTF": 26,
    "COMPRESSED": 27, "CPU_PMU_CAPS": 28, "CLOCK_DATA": 29, "HYBRID_TOPOLOGY": 30, "PMU_CAPS": 31,
    "CPU_DOMAIN_INFO": 32, "E_MACHINE": 33, "CLN_SIZE": 34, "MEMORY_RANGES": 35,
})

# What a recipe changes: None takes a feature out.
Features = Mapping[int, Optional[Data]]

USUAL: Features = {F.HOSTNAME: string("corpus"), F.ARCH: string("x86_64"), F.NRCPUS: u32(2, 2)}
NONE: Features = dict.fromkeys(USUAL)


def compressed(mmap_len: int = 528384, version: int = 0, kind: int = 1) -> Data:
    return u32(version, kind, 1, 1, mmap_len)


def event_desc(*events: Event) -> Data:
    names = ("cpu-clock", "task-clock", "page-faults")
    entries = [[event.attr(), u32(len(event.ids)), string(names[event.config]), u64(*event.ids)]
               for event in events]
    return [u32(len(events), events[0].size), entries]


def tracing_content(big_endian: bool = False) -> Data:
    """The least that perf accepts: a page header, and no formats, symbols or printk strings."""
    page = b"".join(b"\tfield: %s;\toffset:%d;\tsize:%d;\tsigned:0;\n" % field for field in (
        (b"u64 timestamp", 0, 8), (b"local_t commit", 8, 8), (b"char data", 16, 4080)))
    return [b"\x17\x08Dtracing0.5\0", bytes([big_endian, 8]), u32(4096),
            b"header_page\0", u64(len(page)), page, b"header_event\0", u64(0), u32(0, 0, 0, 0)]
