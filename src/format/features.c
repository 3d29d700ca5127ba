#include "format/features.h"

#include "format/attr.h"
#include "format/records.h"

#include <inttypes.h>

/* The most that perf 7.2 and later accept. */
enum {
    MAX_CPUS = 1 << 20,
    MAX_ARGUMENTS = 1 << 20,
    MAX_NODES = 4096,
    MAX_PMUS = 4096,
    MAX_CAPS = 512,
    MAX_GROUPS = 32768,
    MAX_CACHES = 32768,
    MAX_BPF_OBJECTS = 131072,
    MAX_SCHED_DOMAINS = 64,
    MAX_MEMORY_RANGES = 255
};

enum {
    STRING = 4, /* the least that a string takes */
    BUILD_ID_FIXED_SIZE = 36
};

static void at_most(struct pd_walk *w, uint64_t value, uint64_t most)
{
    if (value > most)
        pd_remark(w, PD_FEATURE_VALUE, "%s's `%s` is %" PRIu64 "; perf accepts at most %" PRIu64,
                  w->subject, w->last.name, value, most);
}

/* A 32-bit count and the list that it announces. */
static uint64_t counted_list(struct pd_walk *w, const char *count_name, const char *name,
                             size_t item_size, uint64_t most)
{
    uint64_t count = pd_list(w, name, pd_count(w, count_name, 4), item_size);
    at_most(w, count, most);
    return count;
}

static void strings(struct pd_walk *w, const char *count_name, const char *name, uint64_t most)
{
    for (uint64_t n = counted_list(w, count_name, name, STRING, most); pd_more(w, &n);)
        pd_string(w, name);
}

/* Whether the layout is the known one; if it is not, the rest is handed over as bytes. */
static bool version_1(struct pd_walk *w, size_t size)
{
    uint64_t version = pd_number(w, "version", size, PERFDATA_FIELD_UNSIGNED);
    if (version == 1)
        return true;
    pd_remark(w, PD_FEATURE_VALUE, "%s's version is %" PRIu64 "; it must be 1", w->subject,
              version);
    pd_opaque(w);
    return false;
}

static bool cpus_are_known(struct pd_walk *w)
{
    if (w->context->has_cpus)
        return true;
    pd_remark(w, PD_FEATURE_NRCPUS, "%s has an entry for each CPU, but nothing says how many",
              w->subject);
    pd_opaque(w);
    return false;
}

static void build_id_entry(struct pd_walk *w)
{
    size_t room = pd_left(w);
    pd_u32(w, "type");
    uint16_t misc = (uint16_t)pd_number(w, "misc", 2, PERFDATA_FIELD_HEX);
    size_t size = pd_u16(w, "size");
    if (size < BUILD_ID_FIXED_SIZE || size > room) {
        pd_reject(w, PD_FEATURE_COUNT, "a BUILD_ID entry's size is %zu; it must be from %d to %zu",
                  size, BUILD_ID_FIXED_SIZE, room);
        return;
    }
    pd_walk_build_id(w, misc);
    pd_c_string(w, "filename", size - BUILD_ID_FIXED_SIZE);
}

static void build_ids(struct pd_walk *w)
{
    struct pd_place first_gap = {NULL, 0};
    pd_list(w, "entries", 0, 1);
    while (pd_left(w)) {
        pd_group(w, "entries");
        build_id_entry(w);
        const uint8_t *next = pd_ahead(w, BUILD_ID_FIXED_SIZE);
        if (next && pd_all_zero(next, BUILD_ID_FIXED_SIZE)) {
            pd_pad(w, "gap", BUILD_ID_FIXED_SIZE);
            first_gap = first_gap.name ? first_gap : w->last;
        }
        pd_end(w);
    }
    pd_end(w);
    if (first_gap.name) {
        w->last = first_gap;
        pd_reject(w, PD_FEATURE_BUILD_ID_GAPS,
                  "entries are followed by 36 zero bytes that their size does not count");
    }
}

#define ONE_FIELD(name, read)                                                                      \
    static void name(struct pd_walk *w)                                                            \
    {                                                                                              \
        read(w, #name);                                                                            \
    }

ONE_FIELD(hostname, pd_string)
ONE_FIELD(os_release, pd_string)
ONE_FIELD(version, pd_string)
ONE_FIELD(arch, pd_string)
ONE_FIELD(cpu_desc, pd_string)
ONE_FIELD(cpuid, pd_string)
ONE_FIELD(total_mem, pd_u64)
ONE_FIELD(clockid_res_ns, pd_u64)
ONE_FIELD(cln_size, pd_u32)

static void nrcpus(struct pd_walk *w)
{
    uint32_t available = pd_u32(w, "nr_cpus_available");
    at_most(w, available, MAX_CPUS);
    at_most(w, pd_u32(w, "nr_cpus_online"), available);
}

static void cmdline(struct pd_walk *w)
{
    strings(w, "nr", "argv", MAX_ARGUMENTS);
}

static void event_desc(struct pd_walk *w)
{
    uint64_t count = pd_count(w, "nr", 4);
    uint32_t attr_size = pd_u32(w, "attr_size");
    for (uint64_t n = pd_list(w, "events", count, 4 + STRING); pd_item(w, &n); pd_end(w)) {
        pd_walk_attr(w, attr_size);
        uint64_t id_count = pd_count(w, "nr_ids", 4);
        pd_string(w, "name");
        pd_numbers(w, "ids", id_count, 8, PERFDATA_FIELD_UNSIGNED);
    }
}

/* It has grown twice, and each part is there if bytes remain for it. */
static void cpu_topology(struct pd_walk *w)
{
    uint32_t cpus = w->context->has_cpus ? w->context->cpus_available : MAX_CPUS;
    strings(w, "nr_core_siblings", "core_siblings", cpus);
    strings(w, "nr_thread_siblings", "thread_siblings", cpus);
    if (pd_left(w) < 8 || !cpus_are_known(w))
        return;
    for (uint64_t n = pd_list(w, "cpus", cpus, 8); pd_item(w, &n); pd_end(w)) {
        pd_s32(w, "core_id");
        pd_s32(w, "socket_id");
    }
    if (pd_left(w) < 8)
        return;
    strings(w, "nr_die_siblings", "die_siblings", cpus);
    pd_numbers(w, "die_ids", cpus, 4, PERFDATA_FIELD_SIGNED);
}

static void numa_topology(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "nodes", 20 + STRING, MAX_NODES); pd_item(w, &n);
         pd_end(w)) {
        pd_u32(w, "node");
        pd_u64(w, "mem_total");
        pd_u64(w, "mem_free");
        pd_string(w, "cpus");
    }
}

static void pmu_mappings(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "pmus", 4 + STRING, MAX_PMUS); pd_item(w, &n);
         pd_end(w)) {
        pd_u32(w, "type");
        pd_string(w, "name");
    }
}

static void group_desc(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "groups", STRING + 8, MAX_GROUPS); pd_item(w, &n);
         pd_end(w)) {
        pd_string(w, "name");
        pd_u32(w, "leader_idx");
        pd_u32(w, "nr_members");
    }
}

void pd_walk_auxtrace_index(struct pd_walk *w, uint64_t count)
{
    for (uint64_t n = pd_list(w, "entries", count, 16); pd_item(w, &n); pd_end(w)) {
        pd_hex64(w, "file_offset");
        pd_u64(w, "size");
    }
}

static void auxtrace(struct pd_walk *w)
{
    pd_walk_auxtrace_index(w, pd_count(w, "nr", 8));
}

static void cache(struct pd_walk *w)
{
    if (!version_1(w, 4))
        return;
    for (uint64_t n = counted_list(w, "nr", "caches", 16 + 3 * STRING, MAX_CACHES); pd_item(w, &n);
         pd_end(w)) {
        pd_u32(w, "level");
        pd_u32(w, "line_size");
        pd_u32(w, "sets");
        pd_u32(w, "ways");
        pd_string(w, "type");
        pd_string(w, "size");
        pd_string(w, "map");
    }
}

static void sample_time(struct pd_walk *w)
{
    pd_u64(w, "first_sample_time");
    pd_u64(w, "last_sample_time");
}

static void mem_topology(struct pd_walk *w)
{
    if (!version_1(w, 8))
        return;
    pd_u64(w, "block_size");
    uint64_t n = pd_list(w, "nodes", pd_count(w, "nr", 8), 24);
    at_most(w, n, MAX_NODES);
    for (; pd_item(w, &n); pd_end(w)) {
        pd_u64(w, "node");
        pd_u64(w, "size");
        uint64_t bits = pd_count(w, "bitmap_bits", 8);
        pd_numbers(w, "bitmap", bits / 64 + (bits % 64 != 0), 8, PERFDATA_FIELD_HEX);
    }
}

static void dir_format(struct pd_walk *w)
{
    pd_u64(w, "version");
}

static void bpf_prog_info(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "programs", 16, MAX_BPF_OBJECTS); pd_item(w, &n);
         pd_end(w)) {
        uint64_t info_size = pd_count(w, "info_len", 4);
        uint64_t data_size = pd_count(w, "data_len", 4);
        pd_hex64(w, "arrays");
        pd_bytes(w, "info", info_size);
        pd_bytes(w, "data", data_size);
    }
}

static void bpf_btf(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "btfs", 8, MAX_BPF_OBJECTS); pd_item(w, &n);
         pd_end(w)) {
        pd_u32(w, "id");
        pd_bytes(w, "data", pd_count(w, "data_size", 4));
    }
}

static void compressed(struct pd_walk *w)
{
    pd_u32(w, "version");
    pd_u32(w, "type");
    pd_u32(w, "level");
    pd_u32(w, "ratio");
    pd_u32(w, "mmap_len");
}

static void caps(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr_caps", "caps", STRING + STRING, MAX_CAPS); pd_item(w, &n);
         pd_end(w)) {
        pd_string(w, "name");
        pd_string(w, "value");
    }
}

enum {
    CLOCK_DATA_SIZE = 24
};

static void clock_data(struct pd_walk *w)
{
    /* `perf stat record` leaves it all zero. */
    const uint8_t *rest = pd_ahead(w, pd_left(w));
    if (w->out || (pd_left(w) >= CLOCK_DATA_SIZE && rest && pd_all_zero(rest, pd_left(w))))
        pd_u32(w, "version");
    else if (!version_1(w, 4))
        return;
    pd_u32(w, "clockid");
    pd_u64(w, "wall_clock_ns");
    pd_u64(w, "clockid_time_ns");
}

static void hybrid_topology(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "nodes", STRING + STRING, MAX_PMUS); pd_item(w, &n);
         pd_end(w)) {
        pd_string(w, "pmu_name");
        pd_string(w, "cpus");
    }
}

static void pmu_caps(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "pmus", 4 + STRING, MAX_PMUS); pd_item(w, &n);
         pd_end(w)) {
        caps(w);
        pd_string(w, "pmu_name");
    }
}

static void below(struct pd_walk *w, uint32_t value, uint32_t bound)
{
    if (value >= bound)
        pd_remark(w, PD_FEATURE_VALUE, "%s's `%s` is %" PRIu32 "; it must be below %" PRIu32,
                  w->subject, w->last.name, value, bound);
}

static void cpu_domain_info(struct pd_walk *w)
{
    bool named = pd_u32(w, "schedstat_version") >= 17;
    uint32_t max_domains = pd_u32(w, "max_sched_domains");
    w->last_count = w->last;
    at_most(w, max_domains, MAX_SCHED_DOMAINS);
    if (!cpus_are_known(w))
        return;
    for (uint64_t n = pd_list(w, "cpus", w->context->cpus_online, 8); pd_item(w, &n); pd_end(w)) {
        below(w, pd_u32(w, "cpu"), w->context->cpus_available);
        for (uint64_t d = counted_list(w, "nr_domains", "domains", 4 + 2 * STRING, max_domains);
             pd_item(w, &d); pd_end(w)) {
            below(w, pd_u32(w, "domain"), max_domains);
            if (named)
                pd_string(w, "name");
            pd_string(w, "cpumask");
            pd_string(w, "cpulist");
        }
    }
}

static void e_machine(struct pd_walk *w)
{
    pd_u32(w, "e_machine");
    pd_number(w, "e_flags", 4, PERFDATA_FIELD_HEX);
}

static void memory_ranges(struct pd_walk *w)
{
    for (uint64_t n = counted_list(w, "nr", "ranges", 22, MAX_MEMORY_RANGES); pd_item(w, &n);
         pd_end(w)) {
        pd_hex64(w, "base");
        pd_u64(w, "length");
        pd_s32(w, "node");
        pd_number(w, "local_region_id", 1, PERFDATA_FIELD_UNSIGNED);
        pd_number(w, "remote_region_id", 1, PERFDATA_FIELD_UNSIGNED);
    }
}

static const struct pd_layout unknown = {"UNKNOWN", pd_opaque};

static const struct pd_layout layouts[PD_KNOWN_FEATURES] = {
    [1] = {"TRACING_DATA", pd_opaque},
    [2] = {"BUILD_ID", build_ids},
    [3] = {"HOSTNAME", hostname},
    [4] = {"OSRELEASE", os_release},
    [5] = {"VERSION", version},
    [6] = {"ARCH", arch},
    [7] = {"NRCPUS", nrcpus},
    [8] = {"CPUDESC", cpu_desc},
    [9] = {"CPUID", cpuid},
    [10] = {"TOTAL_MEM", total_mem},
    [11] = {"CMDLINE", cmdline},
    [12] = {"EVENT_DESC", event_desc},
    [13] = {"CPU_TOPOLOGY", cpu_topology},
    [14] = {"NUMA_TOPOLOGY", numa_topology},
    [15] = {"BRANCH_STACK", pd_no_fields},
    [16] = {"PMU_MAPPINGS", pmu_mappings},
    [17] = {"GROUP_DESC", group_desc},
    [18] = {"AUXTRACE", auxtrace},
    [19] = {"STAT", pd_no_fields},
    [20] = {"CACHE", cache},
    [21] = {"SAMPLE_TIME", sample_time},
    [22] = {"MEM_TOPOLOGY", mem_topology},
    [23] = {"CLOCKID", clockid_res_ns},
    [24] = {"DIR_FORMAT", dir_format},
    [25] = {"BPF_PROG_INFO", bpf_prog_info},
    [26] = {"BPF_BTF", bpf_btf},
    [27] = {"COMPRESSED", compressed},
    [28] = {"CPU_PMU_CAPS", caps},
    [29] = {"CLOCK_DATA", clock_data},
    [30] = {"HYBRID_TOPOLOGY", hybrid_topology},
    [31] = {"PMU_CAPS", pmu_caps},
    [32] = {"CPU_DOMAIN_INFO", cpu_domain_info},
    [33] = {"E_MACHINE", e_machine},
    [34] = {"CLN_SIZE", cln_size},
    [35] = {"MEMORY_RANGES", memory_ranges},
};

static const struct pd_layout *layout_of(const struct pd_context *context, uint32_t bit)
{
    const struct pd_layout *private_layout = pd_dialect_feature(context, bit);
    if (private_layout)
        return private_layout;
    return bit < PD_KNOWN_FEATURES && layouts[bit].name ? &layouts[bit] : &unknown;
}

const char *pd_feature_name(const struct pd_context *context, uint32_t bit)
{
    return layout_of(context, bit)->name;
}

void pd_walk_feature(struct pd_walk *w, uint32_t bit)
{
    const struct pd_layout *layout = layout_of(w->context, bit);
    w->subject = layout->name;
    w->in_feature = true;
    if (layout == &unknown)
        pd_remark(w, PD_FEATURE_UNKNOWN, "feature %" PRIu32 ", of %zu bytes, is kept as it is", bit,
                  pd_left(w));
    if (pd_left(w) == 0) {
        /* A table that has no count is rightly empty when it has no entries. */
        bool may_be_empty =
            layout->walk == pd_no_fields || layout->walk == pd_opaque || layout->walk == build_ids;
        if (!may_be_empty)
            pd_remark(w, PD_FEATURE_EMPTY, "%s has no bytes", layout->name);
        return;
    }
    layout->walk(w);

    size_t extra = pd_left(w);
    if (extra >= (w->context->pipe ? 8U : 1U)) {
        pd_fixed_bytes(w, "extra", extra);
        pd_remark(w, PD_FEATURE_TRAILING, "%s has %zu bytes more than its fields take",
                  layout->name, extra);
    }
    pd_pad_rest(w);
}
