"""spec/features.md, and the dialects that features tell."""

from typing import Callable, Optional

from .capture import Capture
from .cursor import Cursor, Fault, Fields, text_of
from .records import misc_of
from .user_records import build_id

HOSTNAME, VERSION, ARCH, NRCPUS, CMDLINE, EVENT_DESC = 3, 5, 6, 7, 11, 12
AUXTRACE, DIR_FORMAT, LAST_FEATURE = 18, 24, 35
Layout = Callable[[Cursor, Capture], Fields]


def _numbers(size: int, names: str) -> Layout:
    return lambda c, _: c.fields(size, names)


def _string(name: str) -> Layout:
    return lambda c, _: {name: c.string()}


def _list(name: str, entry: Callable[[Cursor], Fields], count_size: int = 4) -> Layout:
    def layout(c: Cursor, _: Capture) -> Fields:
        count = c.number(count_size)
        return {"nr": count, name: c.each(count, lambda: entry(c))}

    return layout


def _versioned(size: int, layout: Layout) -> Layout:
    """Only version 1 is known."""
    return lambda c, capture: {"version": 1, **layout(c, capture)} if c.number(size) == 1 else {}


def _build_ids(c: Cursor, _: Capture) -> Fields:
    entries: list[Fields] = []
    while c.left:
        if entries and c.data[c.at:c.at + 36] == bytes(36):
            raise Fault("FEATURE-BUILD-ID-GAPS")
        size = Cursor(c.data, c.order, c.at + 6, "FEATURE").number(2)
        entry = Cursor(c.counted(size), c.order, 8)
        try:
            entries.append({**build_id(entry), "misc": misc_of(entry),
                            "filename": text_of(entry.take(entry.left))})
        except Fault:
            raise Fault("FEATURE-COUNT") from None
    return {"entries": entries}


def _cmdline(c: Cursor, capture: Capture) -> Fields:
    if capture.dialect == "hiperf":
        return {"cmdline": c.string()}
    argv = c.strings()
    return {"nr": len(argv), "argv": argv}


def _event_desc(c: Cursor, _: Capture) -> Fields:
    def entry() -> Fields:
        c.counted(attr_size)
        id_count = c.number(4)
        return {"name": c.string(), "ids": c.numbers(8, id_count)}

    count, attr_size = c.number(4), c.number(4)
    return {"events": c.each(count, entry)}


def _cpu_count(capture: Capture, which: str) -> Optional[int]:
    return capture.features.get(NRCPUS, {}).get(which)


def _cpu_topology(c: Cursor, capture: Capture) -> Fields:
    fields: Fields = {"core_siblings": c.strings(), "thread_siblings": c.strings()}
    count = _cpu_count(capture, "nr_cpus_available")
    if count is not None and c.left >= 8:
        fields["cpus"] = c.each(count, lambda: c.fields(4, "core_id socket_id"))
        if c.left >= 8:
            fields.update(die_siblings=c.strings(), die_ids=c.numbers(4, count))
    return fields


def _auxtrace(c: Cursor, capture: Capture) -> Fields:
    count = c.left // 16 if capture.dialect == "simpleperf" else c.number(8)
    return {"entries": c.each(count, lambda: c.fields(8, "file_offset size"))}


def _memory_node(c: Cursor) -> Fields:
    node = c.fields(8, "node size bitmap_bits")
    return {**node, "bitmap": c.numbers(8, (node["bitmap_bits"] + 63) // 64)}


def _program(c: Cursor) -> Fields:
    fields = {**c.fields(4, "info_len data_len"), "arrays": c.number(8)}
    return {**fields, "info": c.counted(fields["info_len"]).hex(),
            "data": c.counted(fields["data_len"]).hex()}


def _strings(c: Cursor, names: str) -> Fields:
    return {name: c.string() for name in names.split()}


def _caps(c: Cursor) -> Fields:
    return {"caps": c.each(c.number(4), lambda: _strings(c, "name value"))}


def _cpu_domains(c: Cursor, capture: Capture) -> Fields:
    fields = c.fields(4, "schedstat_version max_sched_domains")
    names = "name cpumask cpulist" if fields["schedstat_version"] >= 17 else "cpumask cpulist"
    return {**fields, "cpus": c.each(_cpu_count(capture, "nr_cpus_online") or 0, lambda: {
        "cpu": c.number(4),
        "domains": c.each(c.number(4), lambda: {"domain": c.number(4), **_strings(c, names)})})}


FEATURES: dict[int, tuple[str, Layout]] = {
    2: ("BUILD_ID", _build_ids),
    HOSTNAME: ("HOSTNAME", _string("hostname")),
    4: ("OSRELEASE", _string("os_release")),
    VERSION: ("VERSION", _string("version")),
    ARCH: ("ARCH", _string("arch")),
    NRCPUS: ("NRCPUS", _numbers(4, "nr_cpus_available nr_cpus_online")),
    8: ("CPUDESC", _string("cpu_desc")),
    9: ("CPUID", _string("cpuid")),
    10: ("TOTAL_MEM", _numbers(8, "total_mem")),
    CMDLINE: ("CMDLINE", _cmdline),
    EVENT_DESC: ("EVENT_DESC", _event_desc),
    13: ("CPU_TOPOLOGY", _cpu_topology),
    14: ("NUMA_TOPOLOGY", _list("nodes", lambda c: {
        "node": c.number(4), **c.fields(8, "mem_total mem_free"), "cpus": c.string()})),
    16: ("PMU_MAPPINGS", _list("pmus", lambda c: {"type": c.number(4), "name": c.string()})),
    17: ("GROUP_DESC", _list("groups", lambda c: {
        "name": c.string(), **c.fields(4, "leader_idx nr_members")})),
    AUXTRACE: ("AUXTRACE", _auxtrace),
    20: ("CACHE", _versioned(4, _list("caches", lambda c: {
        **c.fields(4, "level line_size sets ways"), **_strings(c, "type size map")}))),
    21: ("SAMPLE_TIME", _numbers(8, "first_sample_time last_sample_time")),
    22: ("MEM_TOPOLOGY", _versioned(8, lambda c, capture: {
        "block_size": c.number(8), **_list("nodes", _memory_node, 8)(c, capture)})),
    23: ("CLOCKID", _numbers(8, "clockid_res_ns")),
    DIR_FORMAT: ("DIR_FORMAT", _numbers(8, "version")),
    25: ("BPF_PROG_INFO", _list("programs", _program)),
    26: ("BPF_BTF", _list("btfs", lambda c: {
        "id": c.number(4), "data": c.counted(c.number(4)).hex()})),
    27: ("COMPRESSED", _numbers(4, "version type level ratio mmap_len")),
    28: ("CPU_PMU_CAPS", lambda c, _: _caps(c)),
    29: ("CLOCK_DATA", _versioned(4, lambda c, _: {
        "clockid": c.number(4), **c.fields(8, "wall_clock_ns clockid_time_ns")})),
    30: ("HYBRID_TOPOLOGY", _list("nodes", lambda c: _strings(c, "pmu_name cpus"))),
    31: ("PMU_CAPS", _list("pmus", lambda c: {**_caps(c), "pmu_name": c.string()})),
    32: ("CPU_DOMAIN_INFO", _cpu_domains),
    33: ("E_MACHINE", _numbers(4, "e_machine e_flags")),
    34: ("CLN_SIZE", _numbers(4, "cln_size")),
    35: ("MEMORY_RANGES", _list("ranges", lambda c: {
        **c.fields(8, "base length"), "node": c.number(4),
        **c.fields(1, "local_region_id remote_region_id")})),
}


def dialect_of(bits: set[int]) -> Optional[str]:
    """The dialect that these features show, if any."""
    if bits & set(range(192, 199)):
        return "hiperf"
    is_bare = {ARCH, CMDLINE} <= bits and not bits & {HOSTNAME, VERSION, NRCPUS, EVENT_DESC}
    return "simpleperf" if bits & set(range(128, 135)) or is_bare else None


def add_feature(capture: Capture, bit: int, content: bytes) -> None:
    """Raises Fault, and leaves the feature out. Of two with one number, the first stands."""
    if bit in FEATURES and content:
        fields = FEATURES[bit][1](Cursor(content, capture.order, 0, "FEATURE"), capture)
        capture.features.setdefault(bit, fields)
    capture.feature_bits.add(bit)
    if capture.is_pipe:
        capture.dialect = dialect_of({bit}) or capture.dialect
    if bit == CMDLINE:
        program = (capture.features.get(CMDLINE, {}).get("argv") or [""])[0]
        if program.rpartition("/")[2].startswith("simpleperf"):
            capture.dialect = "simpleperf"
    for index, entry in enumerate(capture.features.get(EVENT_DESC, {}).get("events", [])):
        capture.name_event(index, entry["name"])
