#include "cli/names.h"

enum {
    RECORD_SWITCH = 14,
    RECORD_SWITCH_CPU_WIDE = 15,
    MISC_CPUMODE = 7,
    MISC_FIRST_FLAG = 12,
    MISC_FLAG_COUNT = 4
};

/* Each list names bits from 0 up, and ends with NULL. */
static const char *const sample_bits[] = {"ip",
                                          "tid",
                                          "time",
                                          "addr",
                                          "read",
                                          "callchain",
                                          "id",
                                          "cpu",
                                          "period",
                                          "stream_id",
                                          "raw",
                                          "branch_stack",
                                          "regs_user",
                                          "stack_user",
                                          "weight",
                                          "data_src",
                                          "identifier",
                                          "transaction",
                                          "regs_intr",
                                          "phys_addr",
                                          "aux",
                                          "cgroup",
                                          "data_page_size",
                                          "code_page_size",
                                          "weight_struct",
                                          NULL};

static const char *const read_bits[] = {
    "total_time_enabled", "total_time_running", "id", "group", "lost", NULL};

static const char *const branch_bits[] = {
    "user",     "kernel",    "hv",        "any",      "any_call",   "any_return", "ind_call",
    "abort_tx", "in_tx",     "no_tx",     "cond",     "call_stack", "ind_jump",   "call",
    "no_flags", "no_cycles", "type_save", "hw_index", "priv_save",  "counters",   NULL};

static const char *const cpu_modes[MISC_CPUMODE + 1] = {NULL,         "kernel",       "user",
                                                        "hypervisor", "guest_kernel", "guest_user"};

/* Bits 12 to 15 of `misc`. */
static const char *const misc_flags[][MISC_FLAG_COUNT] = {
    [PERFDATA_RECORD_MMAP] = {"proc_map_timeout", "data"},
    [PERFDATA_RECORD_COMM] = {NULL, "exec"},
    [PERFDATA_RECORD_FORK] = {NULL, "exec"},
    [PERFDATA_RECORD_SAMPLE] = {NULL, NULL, "exact_ip"},
    [PERFDATA_RECORD_MMAP2] = {"proc_map_timeout", "data", "build_id"},
    [PERFDATA_RECORD_LOST_SAMPLES] = {NULL, NULL, NULL, "bpf"},
    [RECORD_SWITCH] = {NULL, "out", "preempt"},
    [RECORD_SWITCH_CPU_WIDE] = {NULL, "out", "preempt"},
    [PERFDATA_RECORD_HEADER_BUILD_ID] = {NULL, NULL, NULL, "build_id_size"},
};

const char *record_name(const perfdata_reader *reader, uint32_t type)
{
    const char *name = perfdata_record_name(reader, type);
    return name ? name : "UNKNOWN";
}

static void print_bits(struct out *out, uint64_t bits, const char *const *names,
                       const char *separator)
{
    if (!bits)
        out_str(out, "none");
    for (uint64_t bit = 1; *names; names++, bit <<= 1) {
        if (!(bits & bit))
            continue;
        out_str(out, *names);
        bits &= ~bit;
        if (bits)
            out_str(out, separator);
    }
    if (bits)
        out_hex(out, bits);
}

void print_sample_type(struct out *out, uint64_t sample_type, const char *separator)
{
    print_bits(out, sample_type, sample_bits, separator);
}

void print_seconds(struct out *out, uint64_t nanoseconds)
{
    out_unsigned(out, nanoseconds / NANOSECONDS_PER_SECOND);
    /* The leading 1 keeps the fraction's zeros, and then gives way to the point. */
    char *point = out_room(out, 32);
    out_unsigned(out, NANOSECONDS_PER_SECOND + nanoseconds % NANOSECONDS_PER_SECOND);
    *point = '.';
}

static void print_misc_part(struct out *out, const char *name, uint64_t bits, uint64_t *rest)
{
    if (!name || !(*rest & bits))
        return;
    out_str(out, name);
    *rest &= ~bits;
    if (*rest)
        out_char(out, '|');
}

static void print_misc(struct out *out, uint64_t misc, uint32_t record_type)
{
    print_misc_part(out, cpu_modes[misc & MISC_CPUMODE], MISC_CPUMODE, &misc);
    if (record_type < sizeof misc_flags / sizeof *misc_flags)
        for (unsigned i = 0; misc && i < MISC_FLAG_COUNT; i++)
            print_misc_part(out, misc_flags[record_type][i], UINT64_C(1) << (MISC_FIRST_FLAG + i),
                            &misc);
    if (misc)
        out_hex(out, misc);
}

/* The markers that say whose addresses follow in a call chain. */
static const char *context_name(uint64_t frame)
{
    switch ((int64_t)frame) {
    case -32:
        return "[hypervisor]";
    case -128:
        return "[kernel]";
    case -512:
        return "[user]";
    case -640:
        return "[user_deferred]";
    case -2048:
        return "[guest]";
    case -2176:
        return "[guest_kernel]";
    case -2560:
        return "[guest_user]";
    default:
        return NULL;
    }
}

enum meaning meaning_of(const char *field_name)
{
    static const struct {
        const char *name;
        enum meaning meaning;
    } fields[] = {
        {"misc", MEANING_MISC},
        {"time", MEANING_TIME},
        {"callchain", MEANING_FRAME},
        {"ips", MEANING_FRAME},
        {"sample_type", MEANING_SAMPLE_TYPE},
        {"read_format", MEANING_READ_FORMAT},
        {"branch_sample_type", MEANING_BRANCH_SAMPLE_TYPE},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (!strcmp(field_name, fields[i].name))
            return fields[i].meaning;
    return MEANING_NONE;
}

bool has_meaning(enum meaning meaning, uint64_t value)
{
    return meaning == MEANING_FRAME ? context_name(value) != NULL : meaning && value;
}

void print_meaning(struct out *out, enum meaning meaning, uint64_t value, uint32_t record_type)
{
    const char *context = meaning == MEANING_FRAME ? context_name(value) : NULL;
    if (context)
        out_str(out, context);
    else if (meaning == MEANING_MISC)
        print_misc(out, value, record_type);
    else if (meaning == MEANING_TIME)
        print_seconds(out, value);
    else if (meaning == MEANING_SAMPLE_TYPE)
        print_bits(out, value, sample_bits, "|");
    else
        print_bits(out, value, meaning == MEANING_READ_FORMAT ? read_bits : branch_bits, "|");
}
