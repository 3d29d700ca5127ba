#include "format/sample.h"

#include <inttypes.h>

const struct pd_bit_field pd_branch_flag_bits[] = {
    {"mispred", 1}, {"predicted", 1}, {"in_tx", 1},    {"abort", 1}, {"cycles", 16},
    {"type", 4},    {"spec", 2},      {"new_type", 4}, {"priv", 3},  {NULL, 0},
};

static const struct pd_bit_field weight_parts[] = {
    {"var1_dw", 32}, {"var2_w", 16}, {"var3_w", 16}, {NULL, 0}};

static uint64_t number_if(struct pd_walk *w, uint64_t present, const char *name)
{
    return present ? pd_u64(w, name) : 0;
}

static uint64_t hex_if(struct pd_walk *w, uint64_t present, const char *name)
{
    return present ? pd_hex64(w, name) : 0;
}

/* Scratch space for `count` items, or NULL when the walk does not decode. */
static void *claim(struct pd_walk *w, uint64_t count, size_t item_size)
{
    void *items = w->scratch;
    if (items)
        w->scratch += (size_t)count * (item_size / sizeof *w->scratch);
    return items;
}

static void thread(struct pd_walk *w, perfdata_sample *sample)
{
    if (sample->sample_type & PERFDATA_SAMPLE_TID) {
        sample->pid = pd_u32(w, "pid");
        sample->tid = pd_u32(w, "tid");
    }
}

static void ids_and_cpu(struct pd_walk *w, perfdata_sample *sample)
{
    if (sample->sample_type & PERFDATA_SAMPLE_ID)
        sample->id = pd_u64(w, "id");
    sample->stream_id = number_if(w, sample->sample_type & PERFDATA_SAMPLE_STREAM_ID, "stream_id");
    if (sample->sample_type & PERFDATA_SAMPLE_CPU) {
        sample->cpu = pd_u32(w, "cpu");
        pd_pad(w, "res", 4);
    }
}

static void times(struct pd_walk *w, perfdata_sample *sample, uint64_t format)
{
    sample->time_enabled =
        number_if(w, format & PERFDATA_FORMAT_TOTAL_TIME_ENABLED, "time_enabled");
    sample->time_running =
        number_if(w, format & PERFDATA_FORMAT_TOTAL_TIME_RUNNING, "time_running");
}

static void finish_counter(struct pd_walk *w, uint64_t value, perfdata_counter *counter)
{
    uint64_t format = w->plan->attr->read_format;
    uint64_t id = number_if(w, format & PERFDATA_FORMAT_ID, "id");
    uint64_t lost = number_if(w, format & PERFDATA_FORMAT_LOST, "lost");
    if (counter)
        *counter = (perfdata_counter){value, id, lost};
}

void pd_walk_counters(struct pd_walk *w, perfdata_sample *sample)
{
    uint64_t format = w->plan->attr->read_format;
    bool group = format & PERFDATA_FORMAT_GROUP;
    pd_group(w, "read");
    uint64_t first = group ? pd_count(w, "nr", 8) : pd_u64(w, "value");
    times(w, sample, format);

    size_t size = 8 + 8 * pd_count_bits(format & (PERFDATA_FORMAT_ID | PERFDATA_FORMAT_LOST));
    uint64_t n = group ? pd_list(w, "values", first, size) : 1;
    perfdata_counter *counter = claim(w, n, sizeof *counter);
    sample->counters = counter;
    sample->counter_count = (size_t)n;
    if (!group)
        finish_counter(w, first, counter);
    for (; group && pd_item(w, &n); pd_end(w))
        finish_counter(w, pd_u64(w, "value"), counter ? counter++ : NULL);
    pd_end(w);
}

static void branch_stack(struct pd_walk *w, perfdata_sample *sample)
{
    uint64_t count = pd_count(w, "branch_nr", 8);
    sample->branch_hw_index =
        number_if(w, w->plan->attr->branch_sample_type & PERFDATA_BRANCH_HW_INDEX, "hw_idx");
    count = pd_list(w, "branches", count, w->plan->branch_counters ? 32 : 24);
    perfdata_branch *branches = claim(w, count, sizeof *branches);
    sample->branches = branches;
    sample->branch_count = (size_t)count;

    perfdata_branch *next = branches;
    for (uint64_t n = count; pd_item(w, &n); pd_end(w)) {
        perfdata_branch branch = {.from = pd_hex64(w, "from")};
        branch.to = pd_hex64(w, "to");
        branch.flags = pd_bit_fields(w, "flags", 8, pd_branch_flag_bits);
        if (next)
            *next++ = branch;
    }
    if (!w->plan->branch_counters)
        return;
    const uint64_t *counters = pd_numbers(w, "branch_counters", count, 8, PERFDATA_FIELD_HEX);
    for (size_t i = 0; branches && !w->failed && i < count; i++)
        branches[i].counters = counters[i];
}

static uint64_t product_or_max(uint64_t one, uint64_t other)
{
    return other && one > UINT32_MAX / other ? UINT32_MAX : one * other;
}

static void simd_regs(struct pd_walk *w, perfdata_regs *regs)
{
    regs->nr_vectors = pd_count(w, "nr_vectors", 8);
    regs->vector_qwords = pd_u64(w, "vector_qwords");
    regs->nr_pred = pd_u64(w, "nr_pred");
    regs->pred_qwords = pd_u64(w, "pred_qwords");
    uint64_t count = product_or_max(regs->nr_vectors, regs->vector_qwords) +
                     product_or_max(regs->nr_pred, regs->pred_qwords);
    regs->simd = pd_numbers(w, "simd", count, 8, PERFDATA_FIELD_HEX);
}

static void registers(struct pd_walk *w, const char *name, uint64_t mask, perfdata_regs *regs)
{
    pd_group(w, name);
    regs->abi = pd_count(w, "abi", 8);
    /* An unknown bit ends all reading, which damaged bytes must not do to a repair. */
    if (w->context->expects_damage && pd_count_bits(regs->abi / (2 * PD_REGS_ABI_SIMD)) > 1)
        pd_object(w, PD_RECORD_VALUE, "`%s` has ABI %#" PRIx64, name, regs->abi);
    else if (regs->abi >= 2 * PD_REGS_ABI_SIMD)
        pd_object(w, PD_SAMPLE_REGS_ABI, "`%s` has ABI %#" PRIx64 "; only bits 0 to 2 are known",
                  name, regs->abi);
    if (regs->abi) {
        regs->count = pd_count_bits(mask);
        regs->values = pd_numbers(w, "regs", regs->count, 8, PERFDATA_FIELD_HEX);
    }
    if (regs->abi & PD_REGS_ABI_SIMD)
        simd_regs(w, regs);
    pd_end(w);
}

static const uint8_t *sized_bytes(struct pd_walk *w, const char *size_name, size_t size_size,
                                  const char *name, size_t *size)
{
    uint64_t stated = pd_count(w, size_name, size_size);
    *size = (size_t)stated;
    return pd_bytes(w, name, stated);
}

static void user_stack(struct pd_walk *w, perfdata_sample *sample)
{
    sample->stack = sized_bytes(w, "stack_size", 8, "stack", &sample->stack_size);
    sample->stack_dyn_size = number_if(w, sample->stack_size, "dyn_size");
    if (sample->stack_dyn_size > sample->stack_size)
        pd_object(w, PD_RECORD_VALUE, "`dyn_size` is %" PRIu64 "; the stack has only %zu bytes",
                  sample->stack_dyn_size, sample->stack_size);
}

void pd_walk_sample(struct pd_walk *w, perfdata_sample *sample)
{
    const perfdata_attr *attr = w->plan->attr;
    uint64_t type = sample->sample_type = attr->sample_type;

    sample->id = number_if(w, type & PERFDATA_SAMPLE_IDENTIFIER, "identifier");
    sample->ip = hex_if(w, type & PERFDATA_SAMPLE_IP, "ip");
    thread(w, sample);
    sample->time = number_if(w, type & PERFDATA_SAMPLE_TIME, "time");
    sample->addr = hex_if(w, type & PERFDATA_SAMPLE_ADDR, "addr");
    ids_and_cpu(w, sample);
    sample->period = number_if(w, type & PERFDATA_SAMPLE_PERIOD, "period");
    if (type & PERFDATA_SAMPLE_READ)
        pd_walk_counters(w, sample);
    if (type & PERFDATA_SAMPLE_CALLCHAIN) {
        uint64_t count = pd_count(w, "callchain_nr", 8);
        sample->callchain = pd_numbers(w, "callchain", count, 8, PERFDATA_FIELD_HEX);
        sample->callchain_count = (size_t)count;
    }
    if (type & PERFDATA_SAMPLE_RAW)
        sample->raw = sized_bytes(w, "raw_size", 4, "raw", &sample->raw_size);
    if (type & PERFDATA_SAMPLE_BRANCH_STACK)
        branch_stack(w, sample);
    if (type & PERFDATA_SAMPLE_REGS_USER)
        registers(w, "regs_user", attr->sample_regs_user, &sample->regs_user);
    if (type & PERFDATA_SAMPLE_STACK_USER)
        user_stack(w, sample);
    sample->weight =
        number_if(w, type & (PERFDATA_SAMPLE_WEIGHT | PERFDATA_SAMPLE_WEIGHT_STRUCT), "weight");
    if (type & PERFDATA_SAMPLE_WEIGHT_STRUCT)
        pd_parts(w, sample->weight, weight_parts);
    sample->data_src = hex_if(w, type & PERFDATA_SAMPLE_DATA_SRC, "data_src");
    sample->transaction = hex_if(w, type & PERFDATA_SAMPLE_TRANSACTION, "transaction");
    if (type & PERFDATA_SAMPLE_REGS_INTR)
        registers(w, "regs_intr", attr->sample_regs_intr, &sample->regs_intr);
    sample->phys_addr = hex_if(w, type & PERFDATA_SAMPLE_PHYS_ADDR, "phys_addr");
    sample->cgroup = number_if(w, type & PERFDATA_SAMPLE_CGROUP, "cgroup");
    sample->data_page_size = number_if(w, type & PERFDATA_SAMPLE_DATA_PAGE_SIZE, "data_page_size");
    sample->code_page_size = number_if(w, type & PERFDATA_SAMPLE_CODE_PAGE_SIZE, "code_page_size");
    if (type & PERFDATA_SAMPLE_AUX)
        sample->aux = sized_bytes(w, "aux_size", 8, "aux", &sample->aux_size);

    if (w->context->stack_ids && pd_left(w) >= 8) {
        pd_hex64(w, "stack_id");
        pd_object(w, PD_DIALECT_PRIVATE, "hiperf ends samples with a stack id of its own");
    }
}

void pd_walk_trailer(struct pd_walk *w, perfdata_sample *sample)
{
    uint64_t type = sample->sample_type = w->plan->trailer_type;
    if (!type)
        return;
    pd_group(w, "sample_id");
    thread(w, sample);
    sample->time = number_if(w, type & PERFDATA_SAMPLE_TIME, "time");
    ids_and_cpu(w, sample);
    if (type & PERFDATA_SAMPLE_IDENTIFIER)
        sample->id = pd_u64(w, "identifier");
    pd_end(w);
}
