/* Records: their header, and the layout of each type. */
#ifndef PERFDATA_FORMAT_RECORDS_H
#define PERFDATA_FORMAT_RECORDS_H

#include "format/sample.h"

enum {
    PD_RECORD_HEADER_SIZE = 8,
    PD_COMPRESSED2_HEADER_SIZE = 16,
    PD_FEATURE_RECORD_HEADER_SIZE = 16,
    PD_THREAD_ENTRY_SIZE = 24,

    PD_RECORD_THROTTLE = 5,
    PD_RECORD_UNTHROTTLE = 6,
    PD_RECORD_AUX = 11,
    PD_RECORD_ITRACE_START = 12,
    PD_RECORD_SWITCH = 14,
    PD_RECORD_SWITCH_CPU_WIDE = 15,
    PD_RECORD_NAMESPACES = 16,
    PD_RECORD_KSYMBOL = 17,
    PD_RECORD_BPF_EVENT = 18,
    PD_RECORD_CGROUP = 19,
    PD_RECORD_TEXT_POKE = 20,
    PD_RECORD_CALLCHAIN_DEFERRED = 22,
    PD_FIRST_USER_TYPE = 64,
    PD_RECORD_HEADER_EVENT_TYPE = 65,
    PD_RECORD_ID_INDEX = 69,
    PD_RECORD_AUXTRACE_INFO = 70,
    PD_RECORD_AUXTRACE_ERROR = 72,
    PD_RECORD_THREAD_MAP = 73,
    PD_RECORD_CPU_MAP = 74,
    PD_RECORD_STAT_CONFIG = 75,
    PD_RECORD_STAT = 76,
    PD_RECORD_STAT_ROUND = 77,
    PD_RECORD_EVENT_UPDATE = 78,
    PD_RECORD_TIME_CONV = 79,
    PD_RECORD_BPF_METADATA = 84,

    PD_MISC_MMAP_BUILD_ID = 1 << 14
};

/* NULL for an unknown type. */
const struct pd_layout *pd_record_layout(const struct pd_context *context, uint32_t type);
const struct pd_layout *pd_kernel_layout(uint32_t type);
const struct pd_layout *pd_user_layout(uint32_t type);

static inline bool pd_is_mmap(uint32_t type)
{
    return type == PERFDATA_RECORD_MMAP || type == PERFDATA_RECORD_MMAP2;
}

/* Whether it changes what later samples of one process mean. */
static inline bool pd_describes_a_task(uint32_t type)
{
    return pd_is_mmap(type) || type == PERFDATA_RECORD_COMM || type == PERFDATA_RECORD_FORK ||
           type == PERFDATA_RECORD_EXIT || type == PD_RECORD_NAMESPACES;
}

/* Whether the kernel may have made the record too long, leaving junk after its sample_id. */
static inline bool pd_may_end_in_junk(uint32_t type)
{
    return type == PD_RECORD_KSYMBOL || type == PD_RECORD_BPF_EVENT || type == PD_RECORD_TEXT_POKE;
}

/* Whether the field is what a record has after those that its type gives it. */
static inline bool pd_is_leftover(const perfdata_field *field)
{
    return field->depth == 0 &&
           (strcmp(field->name, "padding") == 0 || strcmp(field->name, "extra") == 0);
}

/* Walk a whole record, and fill in what it has of a sample, which may be NULL. Without w->plan, the
 * body of a kernel record is only bytes. */
void pd_walk_record(struct pd_walk *w, const perfdata_record *record, perfdata_sample *sample);

/* What follows the header in a HEADER_BUILD_ID record and in an entry of the BUILD_ID feature, up
 * to the `filename`. */
void pd_walk_build_id(struct pd_walk *w, uint16_t misc);

/* A build id in a space of 20 bytes, whose length byte is `length_at` bytes from the cursor; with
 * 0 it has none, and fills the space. */
void pd_walk_build_id_bytes(struct pd_walk *w, ptrdiff_t length_at);

static inline uint16_t pd_misc(const struct pd_walk *w)
{
    struct pd_cursor record = w->cursor;
    if (w->out)
        record = (struct pd_cursor){.start = w->out->bytes, .end = w->out->size};
    const uint8_t *misc = pd_cursor_peek(&record, 4, 2);
    return misc ? pd_load16(misc, w->context->big_endian) : 0;
}

#endif
