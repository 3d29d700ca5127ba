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
static const char *context_name(const perfdata_field *field)
{
    const char *name;
    switch ((int64_t)field->value) {
    case -32:
        name = "[hypervisor]";
        break;
    case -128:
        name = "[kernel]";
        break;
    case -512:
        name = "[user]";
        break;
    case -640:
        name = "[user_deferred]";
        break;
    case -2048:
        name = "[guest]";
        break;
    case -2176:
        name = "[guest_kernel]";
        break;
    case -2560:
        name = "[guest_user]";
        break;
    default:
        return NULL;
    }
    return !strcmp(field->name, "callchain") || !strcmp(field->name, "ips") ? name : NULL;
}

static const char *const *bit_names(const char *field_name)
{
    switch (field_name[0]) {
    case 's':
        return strcmp(field_name, "sample_type") ? NULL : sample_bits;
    case 'r':
        return strcmp(field_name, "read_format") ? NULL : read_bits;
    case 'b':
        return strcmp(field_name, "branch_sample_type") ? NULL : branch_bits;
    default:
        return NULL;
    }
}

/* Every field of every record comes here, so the first letter spares most comparisons. */
static bool is_misc(const perfdata_field *field)
{
    return field->name[0] == 'm' && !strcmp(field->name, "misc");
}

static bool is_time(const perfdata_field *field)
{
    return field->bits == 64 && field->name[0] == 't' && !strcmp(field->name, "time");
}

bool has_meaning(const perfdata_field *field)
{
    return field->value &&
           (is_misc(field) || is_time(field) || context_name(field) || bit_names(field->name));
}

void print_meaning(struct out *out, const perfdata_field *field, uint32_t record_type)
{
    const char *context = context_name(field);
    const char *const *names = bit_names(field->name);
    if (context)
        out_str(out, context);
    else if (names)
        print_bits(out, field->value, names, "|");
    else if (is_misc(field))
        print_misc(out, field->value, record_type);
    else
        print_seconds(out, field->value);
}
