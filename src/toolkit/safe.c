#include "toolkit/safe.h"

#include "format/attr.h"
#include "toolkit/dictionary.h"

#define KIND(name) PERFDATA_PRIVATE_##name
#define TASK "pid tid "
#define MAPPING (KIND(PATHS) | KIND(CODE_ADDRESSES))
#define CPUS "map_type nr cpus long_size mask any_cpu start_cpu end_cpu"

/* Every record also keeps its header and its sample_id. Names, paths, build ids and code addresses
 * are not listed: they get stand-ins. */
static const struct pd_clearance records[] = {
    [PERFDATA_RECORD_MMAP] = {TASK, MAPPING},
    [PERFDATA_RECORD_LOST] = {"id lost", 0},
    [PERFDATA_RECORD_COMM] = {TASK, KIND(THREAD_NAMES)},
    [PERFDATA_RECORD_EXIT] = {TASK "ppid ptid time", 0},
    [PD_RECORD_THROTTLE] = {"time id stream_id", 0},
    [PD_RECORD_UNTHROTTLE] = {"time id stream_id", 0},
    [PERFDATA_RECORD_FORK] = {TASK "ppid ptid time", 0},
    [PERFDATA_RECORD_READ] = {TASK "nr value time_enabled time_running id lost", 0},
    [PERFDATA_RECORD_SAMPLE] = {"", 0},
    [PERFDATA_RECORD_MMAP2] = {TASK "build_id_size prot flags", MAPPING},
    [PERFDATA_RECORD_LOST_SAMPLES] = {"lost", 0},
    [PD_RECORD_SWITCH] = {"", 0},
    [PD_RECORD_SWITCH_CPU_WIDE] = {"next_prev_pid next_prev_tid", 0},
    [PD_RECORD_KSYMBOL] = {"ksym_type flags", MAPPING},
    [PD_RECORD_CGROUP] = {"", KIND(CGROUPS)},
    [PD_RECORD_CALLCHAIN_DEFERRED] = {"cookie nr", KIND(CODE_ADDRESSES)},
    [PERFDATA_RECORD_HEADER_BUILD_ID] = {"pid build_id_size", KIND(PATHS) | KIND(BUILD_IDS)},
    [PERFDATA_RECORD_FINISHED_ROUND] = {"", 0},
    [PD_RECORD_ID_INDEX] = {"nr id idx cpu tid machine_pid vcpu", 0},
    [PD_RECORD_THREAD_MAP] = {"nr pid", KIND(THREAD_NAMES)},
    [PD_RECORD_CPU_MAP] = {CPUS, 0},
    [PD_RECORD_STAT_CONFIG] = {"nr tag val", 0},
    [PD_RECORD_STAT] = {"id cpu thread val ena run", 0},
    [PD_RECORD_STAT_ROUND] = {"round_type time", 0},
    [PD_RECORD_EVENT_UPDATE] = {"update_type id scale " CPUS, 0},
    [PD_RECORD_TIME_CONV] = {NULL, KIND(MACHINE)},
    [PERFDATA_RECORD_FINISHED_INIT] = {"", 0},
};

static const struct pd_clearance features[] = {
    [PERFDATA_FEATURE_TRACING_DATA] = {"", KIND(RAW_DATA)},
    [PERFDATA_FEATURE_BUILD_ID] = {"", KIND(PATHS) | KIND(BUILD_IDS)},
    [PERFDATA_FEATURE_HOSTNAME] = {"", KIND(HOST_NAME)},
    [PERFDATA_FEATURE_OSRELEASE] = {NULL, KIND(MACHINE)},
    [PERFDATA_FEATURE_VERSION] = {"", 0},
    [PERFDATA_FEATURE_ARCH] = {"", 0},
    [PERFDATA_FEATURE_NRCPUS] = {"nr_cpus_available nr_cpus_online", 0},
    [PERFDATA_FEATURE_CPUDESC] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_CPUID] = {NULL, KIND(MACHINE)},
    [PERFDATA_FEATURE_TOTAL_MEM] = {NULL, KIND(MACHINE)},
    [PERFDATA_FEATURE_CMDLINE] = {"nr", KIND(COMMAND_LINE)},
    [PERFDATA_FEATURE_EVENT_DESC] = {"nr attr_size nr_ids ids", 0},
    [PD_FEATURE_CPU_TOPOLOGY] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_NUMA_TOPOLOGY] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_BRANCH_STACK] = {"", 0},
    [PD_FEATURE_PMU_MAPPINGS] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_GROUP_DESC] = {"nr leader_idx nr_members", 0},
    [PD_FEATURE_STAT] = {"", 0},
    [PD_FEATURE_CACHE] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_SAMPLE_TIME] = {"first_sample_time last_sample_time", 0},
    [PD_FEATURE_MEM_TOPOLOGY] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_CLOCKID] = {"clockid_res_ns", 0},
    [PD_FEATURE_CPU_PMU_CAPS] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_CLOCK_DATA] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_HYBRID_TOPOLOGY] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_PMU_CAPS] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_CPU_DOMAIN_INFO] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_E_MACHINE] = {"e_machine e_flags", 0},
    [PD_FEATURE_CLN_SIZE] = {NULL, KIND(MACHINE)},
    [PD_FEATURE_MEMORY_RANGES] = {NULL, KIND(MACHINE)},
};

static struct pd_clearance clearance_in(const struct pd_clearance *table, size_t count,
                                        uint32_t number, bool is_dialects_own)
{
    bool is_listed =
        !is_dialects_own && number < count && (table[number].safe_fields || table[number].kinds);
    return is_listed ? table[number] : (struct pd_clearance){NULL, KIND(OTHER)};
}

struct pd_clearance pd_record_clearance(const struct pd_context *context, uint32_t type)
{
    if (type == PERFDATA_RECORD_AUXTRACE)
        return (struct pd_clearance){NULL, KIND(HARDWARE_TRACE)};
    return clearance_in(records, PD_COUNT(records), type, pd_dialect_record(context, type));
}

struct pd_clearance pd_feature_clearance(const struct pd_context *context, uint32_t bit)
{
    return clearance_in(features, PD_COUNT(features), bit, pd_dialect_feature(context, bit));
}

static uint64_t low_bits(uint64_t value, unsigned count)
{
    return value & ((UINT64_C(1) << count) - 1);
}

void pd_redact_attr(perfdata_attr *attr, uint64_t keep)
{
    /* A breakpoint or a probe has an address or a pointer in config1 and config2. */
    bool keeps_configs = keep & KIND(DATA_ADDRESSES);
    bool has_registers = keep & KIND(REGISTERS);
    perfdata_attr safe = has_registers ? *attr : (perfdata_attr){0};
    safe.type = attr->type;
    safe.size = attr->size;
    safe.config = attr->config;
    safe.sample_period = attr->sample_period;
    safe.sample_type = attr->sample_type;
    safe.read_format = low_bits(attr->read_format, PD_READ_FORMAT_BITS);
    safe.flags = low_bits(attr->flags, PD_ATTR_FLAG_BITS);
    safe.wakeup_events = attr->wakeup_events;
    safe.bp_type = attr->bp_type;
    safe.config1 = keeps_configs ? attr->config1 : 0;
    safe.config2 = keeps_configs ? attr->config2 : 0;
    safe.branch_sample_type = attr->sample_type & PERFDATA_SAMPLE_BRANCH_STACK
                                  ? attr->branch_sample_type
                                  : attr->branch_sample_type & PERFDATA_BRANCH_COUNTERS;
    safe.sample_regs_user =
        attr->sample_type & PERFDATA_SAMPLE_REGS_USER ? attr->sample_regs_user : 0;
    safe.sample_regs_intr =
        attr->sample_type & PERFDATA_SAMPLE_REGS_INTR ? attr->sample_regs_intr : 0;
    safe.sample_stack_user = attr->sample_stack_user;
    safe.clockid = attr->clockid;
    safe.sample_max_stack = attr->sample_max_stack;
    safe.aux_watermark = safe.aux_sample_size = safe.aux_action = 0;
    safe.sig_data = safe.config3 = safe.config4 = 0;
    safe.reserved_2 = safe.reserved_4 = 0;
    *attr = safe;
}

uint64_t pd_private_kinds_in_header(const struct pd_catalog *catalog)
{
    static const struct {
        uint64_t fields, kind;
    } by_field[] = {
        {PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_CALLCHAIN | PERFDATA_SAMPLE_BRANCH_STACK,
         KIND(CODE_ADDRESSES)},
        {PERFDATA_SAMPLE_ADDR | PERFDATA_SAMPLE_PHYS_ADDR, KIND(DATA_ADDRESSES)},
        {PERFDATA_SAMPLE_REGS_USER | PERFDATA_SAMPLE_REGS_INTR, KIND(REGISTERS)},
        {PERFDATA_SAMPLE_STACK_USER, KIND(STACK_COPIES)},
        {PERFDATA_SAMPLE_RAW, KIND(RAW_DATA)},
        {PERFDATA_SAMPLE_AUX, KIND(HARDWARE_TRACE)},
    };
    uint64_t kinds = 0;
    for (size_t i = 0; i < PD_COUNT(by_field); i++)
        kinds |= pd_sample_types(catalog) & by_field[i].fields ? by_field[i].kind : 0;
    for (size_t i = 0; i < catalog->event_count; i++)
        if (catalog->events[i]->name && !pd_is_generic_name(pd_text(catalog->events[i]->name)))
            kinds |= KIND(EVENT_NAMES);
    for (uint32_t bit = 0; bit < PD_FEATURE_BITS; bit++) {
        const struct pd_section *feature = catalog->features[bit];
        bool is_about_storage = bit == PERFDATA_FEATURE_COMPRESSED ||
                                bit == PERFDATA_FEATURE_DIR_FORMAT ||
                                bit == PERFDATA_FEATURE_AUXTRACE;
        if (feature && !is_about_storage &&
            !pd_all_zero(feature->public.bytes, (size_t)feature->public.size))
            kinds |= pd_feature_clearance(&catalog->context, bit).kinds;
    }
    return kinds;
}

uint64_t pd_private_kinds_in_record(const struct pd_context *context, uint32_t type)
{
    if (type == PERFDATA_RECORD_HEADER_ATTR || type == PERFDATA_RECORD_HEADER_FEATURE ||
        pd_is_carrier(type))
        return 0; /* what they hold counts for itself */
    return type == PERFDATA_RECORD_HEADER_TRACING_DATA ? KIND(RAW_DATA)
                                                       : pd_record_clearance(context, type).kinds;
}

static bool is_one_of(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static bool are_modifiers(struct pd_bytes word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!is_one_of(word.bytes[i], "ukhpPGHSD"))
            return false;
    return word.size <= 6;
}

bool pd_is_generic_name(struct pd_bytes name)
{
    static const char words[] =
        "cpu core atom cycles instructions clock task cache references misses branch branches bus "
        "ref stalled idle frontend backend page faults minor major context switches cs migrations "
        "alignment emulation dummy L1 dcache icache LLC dTLB iTLB node mem load loads store stores "
        "prefetch prefetches sched switch wakeup raw syscalls sys enter exit anon group msec ns";
    size_t start = 0;
    for (size_t end = 0; end <= name.size; end++) {
        if (end < name.size && !is_one_of(name.bytes[end], "-_:/{}"))
            continue;
        struct pd_bytes word = {name.bytes + start, end - start};
        if (!are_modifiers(word) && !pd_is_among(word, words))
            return false;
        start = end + 1;
    }
    return true;
}

bool pd_is_known_architecture(struct pd_bytes name)
{
    return pd_is_among(name, "x86_64 i386 i486 i586 i686 x86 aarch64 aarch64_be arm64 arm armv6l "
                             "armv7l armv8l ppc ppc64 ppc64le powerpc s390 s390x riscv32 riscv64 "
                             "mips mips64 sparc sparc64 loongarch64 parisc parisc64 alpha");
}

bool pd_is_generic_mapping(struct pd_bytes name)
{
    return pd_is_among(name,
                       "//anon [heap] [stack] [vdso] [vdso32] [vdsox32] [vvar] [vsyscall] "
                       "[vectors] [sigpage] [uprobes] [kernel.kallsyms] [kernel.kallsyms]_text "
                       "[kernel.kallsyms]_stext __entry_SYSCALL_64_trampoline");
}

bool pd_is_system_path(struct pd_bytes path)
{
    static const char *const places[] = {"/bin/",       "/sbin/",      "/lib/",         "/lib32/",
                                         "/lib64/",     "/usr/bin/",   "/usr/sbin/",    "/usr/lib/",
                                         "/usr/lib32/", "/usr/lib64/", "/usr/libexec/", "/system/",
                                         "/apex/"};
    for (size_t i = 1; i < path.size; i++)
        if (path.bytes[i] == '.' && path.bytes[i - 1] == '.')
            return false;
    for (size_t i = 0; i < PD_COUNT(places); i++)
        if (path.size > strlen(places[i]) && memcmp(path.bytes, places[i], strlen(places[i])) == 0)
            return true;
    return false;
}

const char *perfdata_private_name(uint64_t kind)
{
    static const char *const names[] = {
        "host-name",    "command-line",   "thread-names",   "event-names",
        "paths",        "system-files",   "build-ids",      "cgroups",
        "machine",      "code-addresses", "data-addresses", "registers",
        "stack-copies", "raw-data",       "hardware-trace", "other"};
    for (size_t i = 0; i < PD_COUNT(names); i++)
        if (kind == UINT64_C(1) << i)
            return names[i];
    return NULL;
}
