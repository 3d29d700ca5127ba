/* Write, then read, is the identity: over seeded options, attrs and records. */
#include "scratch.h"

enum {
    SEEDS = 150,
    STEPS = 120,
    EVENTS = 2,
    POOL_WORDS = 4096,
    MOST_ITEMS = 6
};

enum kind {
    SAMPLE,
    COMM,
    MMAP2,
    FORK,
    EXIT,
    ROUND,
    FLUSH,
    KINDS
};

static uint64_t pool[POOL_WORDS]; /* what arrays point into */
static perfdata_counter counters[MOST_ITEMS];
static perfdata_branch branches[MOST_ITEMS];
static const char *const names[] = {"", "a", "seven77", "eight888", "/usr/lib/libexample.so.1"};

static uint64_t draw(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    return value ^ value >> 27;
}

static size_t below(uint64_t *state, size_t limit)
{
    return (size_t)(draw(state) % limit);
}

static perfdata_write_options draw_options(uint64_t *state)
{
    perfdata_write_options options = {.flags = PERFDATA_WRITE_STRICT};
    options.flags |= below(state, 2) ? PERFDATA_WRITE_PIPE : 0U;
    options.flags |= below(state, 2) ? PERFDATA_WRITE_BIG_ENDIAN : PERFDATA_WRITE_LITTLE_ENDIAN;
    options.flags |= below(state, 2) ? PERFDATA_WRITE_COMPRESSED2 : 0U;
    options.threads = (uint32_t)below(state, 4);
    options.frame_size = below(state, 3) ? 1 + below(state, 20000) : 0;
#ifdef PD_HAVE_ZSTD
    options.level = below(state, 4) ? 1 + below(state, PERFDATA_MAX_LEVEL) : 0;
#endif
    return options;
}

static perfdata_attr draw_attr(uint64_t *state)
{
    perfdata_attr attr = {.size = sizeof attr, .type = 1};
    attr.config = draw(state);
    attr.sample_type = draw(state) % (1 << 25) | PERFDATA_SAMPLE_IDENTIFIER;
    attr.read_format = draw(state) % 32 | PERFDATA_FORMAT_ID;
    attr.flags = (draw(state) % (1 << 26)) | PERFDATA_ATTR_SAMPLE_ID_ALL;
    attr.branch_sample_type = draw(state) % (1 << 20);
    attr.sample_regs_user = draw(state) % 4096;
    attr.sample_regs_intr = draw(state) % 4096;
    attr.config3 = below(state, 2);
    return attr;
}

static perfdata_regs draw_regs(uint64_t *state, uint64_t mask)
{
    static const uint64_t abis[] = {0, 1, 2, 6};
    perfdata_regs regs = {.abi = abis[below(state, 4)], .values = pool + below(state, 64)};
    regs.count = regs.abi ? (size_t)__builtin_popcountll(mask) : 0;
    if (regs.abi == 6)
        regs = (perfdata_regs){regs.abi, regs.values, regs.count, 3, 2, 1, 1, pool + 7};
    return regs;
}

static perfdata_sample draw_sample(uint64_t *state, const perfdata_attr *attr, uint64_t time)
{
    perfdata_sample sample = {.size = sizeof sample, .misc = 2, .time = time};
    uint64_t *words[] = {&sample.ip,
                         &sample.addr,
                         &sample.stream_id,
                         &sample.period,
                         &sample.time_enabled,
                         &sample.time_running,
                         &sample.weight,
                         &sample.data_src,
                         &sample.transaction,
                         &sample.phys_addr,
                         &sample.cgroup,
                         &sample.data_page_size,
                         &sample.code_page_size,
                         &sample.branch_hw_index};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        *words[i] = draw(state);
    sample.pid = (uint32_t)draw(state);
    sample.tid = (uint32_t)draw(state);
    sample.cpu = (uint32_t)below(state, 4);
    sample.counters = counters;
    sample.counter_count = attr->read_format & PERFDATA_FORMAT_GROUP ? below(state, MOST_ITEMS) : 1;
    sample.callchain = pool + below(state, 64);
    sample.callchain_count = below(state, 40);
    sample.branches = branches;
    sample.branch_count = below(state, MOST_ITEMS);
    sample.raw = sample.stack = sample.aux = (const uint8_t *)pool + below(state, 64);
    sample.raw_size = 4 + 8 * below(state, 9);
    sample.stack_size = 8 * below(state, below(state, 10) ? 4 : POOL_WORDS - 8);
    sample.stack_dyn_size = sample.stack_size / 2;
    sample.aux_size = 8 * below(state, 4);
    sample.regs_user = draw_regs(state, attr->sample_regs_user);
    sample.regs_intr = draw_regs(state, attr->sample_regs_intr);
    return sample;
}

struct step {
    enum kind kind;
    size_t event;
    perfdata_sample sample;
    const char *name;
    perfdata_mapping mapping;
};

static struct step draw_step(uint64_t *state, const perfdata_attr *attrs, uint64_t time)
{
    struct step step = {.kind = below(state, 2) ? SAMPLE : (enum kind)below(state, KINDS)};
    step.event = below(state, EVENTS);
    step.sample = draw_sample(state, &attrs[step.event], time);
    step.name = names[below(state, sizeof names / sizeof *names)];
    step.mapping =
        (perfdata_mapping){sizeof step.mapping,   step.name,           1, 2, 3, 4, 5, 6, 7, 8, 9,
                           (const uint8_t *)pool, 10 * below(state, 3)};
    return step;
}

static perfdata_status write_step(perfdata_writer *writer, const struct step *step)
{
    switch (step->kind) {
    case SAMPLE:
        return perfdata_write_sample(writer, step->event, &step->sample);
    case COMM:
        return perfdata_write_comm(writer, step->event, &step->sample, step->name);
    case MMAP2:
        return perfdata_write_mmap2(writer, step->event, &step->sample, &step->mapping);
    case FORK:
        return perfdata_write_fork(writer, step->event, &step->sample, 41, 42);
    case EXIT:
        return perfdata_write_exit(writer, step->event, &step->sample, 41, 42);
    case ROUND:
        return perfdata_write_round(writer);
    default:
        return perfdata_flush(writer);
    }
}

#define assert_field(bit, member)                                                                  \
    assert_int_equal(read->member, present &PERFDATA_SAMPLE_##bit ? given->member : 0)

static void assert_items(const void *read, const void *given, size_t size)
{
    if (size)
        assert_memory_equal(read, given, size);
}

static void assert_regs(const perfdata_regs *read, const perfdata_regs *given)
{
    assert_int_equal(read->abi, given->abi);
    assert_int_equal(read->count, given->count);
    assert_items(read->values, given->values, 8 * read->count);
    assert_int_equal(read->nr_vectors, given->nr_vectors);
    assert_int_equal(read->vector_qwords, given->vector_qwords);
    assert_items(read->simd, given->simd, given->simd ? 8 * 7 : 0);
}

static void assert_arrays(const perfdata_sample *read, const perfdata_sample *given,
                          const perfdata_attr *attr)
{
    assert_items(read->callchain, given->callchain, 8 * read->callchain_count);
    assert_items(read->raw, given->raw, read->raw_size);
    assert_items(read->stack, given->stack, read->stack_size);
    assert_items(read->aux, given->aux, read->aux_size);
    for (size_t i = 0; i < read->counter_count; i++)
        assert_items(&read->counters[i], &counters[i],
                     attr->read_format & PERFDATA_FORMAT_LOST ? 24 : 16);
    for (size_t i = 0; i < read->branch_count; i++)
        assert_items(&read->branches[i], &branches[i],
                     attr->branch_sample_type & PERFDATA_BRANCH_COUNTERS ? 32 : 24);
    if (attr->sample_type & PERFDATA_SAMPLE_REGS_USER)
        assert_regs(&read->regs_user, &given->regs_user);
    if (attr->sample_type & PERFDATA_SAMPLE_REGS_INTR)
        assert_regs(&read->regs_intr, &given->regs_intr);
    if (attr->sample_type & PERFDATA_SAMPLE_READ &&
        attr->read_format & PERFDATA_FORMAT_TOTAL_TIME_RUNNING)
        assert_int_equal(read->time_running, given->time_running);
}

static void assert_values(const perfdata_sample *read, const struct step *step,
                          const perfdata_attr *attr)
{
    const perfdata_sample *given = &step->sample;
    uint64_t present = attr->sample_type;
    assert_non_null(read);
    assert_field(TID, pid);
    assert_field(TID, tid);
    assert_field(TIME, time);
    assert_field(STREAM_ID, stream_id);
    assert_field(CPU, cpu);
    if (step->kind != SAMPLE)
        return;
    assert_field(IP, ip);
    assert_field(ADDR, addr);
    assert_field(PERIOD, period);
    assert_field(READ, counter_count);
    assert_field(CALLCHAIN, callchain_count);
    assert_field(RAW, raw_size);
    assert_field(BRANCH_STACK, branch_count);
    assert_field(STACK_USER, stack_size);
    assert_field(STACK_USER, stack_dyn_size);
    assert_field(DATA_SRC, data_src);
    assert_field(TRANSACTION, transaction);
    assert_field(PHYS_ADDR, phys_addr);
    assert_field(CGROUP, cgroup);
    assert_field(DATA_PAGE_SIZE, data_page_size);
    assert_field(CODE_PAGE_SIZE, code_page_size);
    assert_field(AUX, aux_size);
    if (present & (PERFDATA_SAMPLE_WEIGHT | PERFDATA_SAMPLE_WEIGHT_STRUCT))
        assert_int_equal(read->weight, given->weight);
    assert_arrays(read, given, attr);
}

static perfdata_field field_of(perfdata_reader *reader, const perfdata_record *record,
                               const char *name)
{
    perfdata_field field;
    assert_true(perfdata_record_field(reader, record, name, &field, sizeof field));
    return field;
}

static void assert_text(perfdata_field field, const char *text)
{
    assert_int_equal(field.value, strlen(text));
    assert_items(field.bytes, text, strlen(text));
}

/* A pipe has an EVENT_UPDATE with the name of each event. */
static bool names_an_event(perfdata_reader *reader, const perfdata_record *record)
{
    if (record->type != 78)
        return false;
    assert_int_equal(perfdata_summary_of(reader)->container, PERFDATA_PIPE);
    size_t event = 0;
    while (event + 1 < EVENTS && pool[2 * event] != field_of(reader, record, "id").value)
        event++;
    assert_text(field_of(reader, record, "name"), names[event + 1]);
    return true;
}

static void read_step(perfdata_reader *reader, const struct step *step, const perfdata_attr *attrs)
{
    static const uint32_t types[] = {9, 3, 10, 7, 4, 68};
    if (step->kind == FLUSH)
        return;
    const perfdata_record *record;
    do
        assert_non_null(record = perfdata_next(reader));
    while (record->type == PERFDATA_RECORD_HEADER_ATTR ||
           record->type == PERFDATA_RECORD_HEADER_FEATURE || names_an_event(reader, record));
    assert_int_equal(record->type, types[step->kind]);
    if (step->kind == ROUND)
        return;
    assert_int_equal(record->event->index, step->event);
    assert_values(perfdata_read_sample(reader), step, &attrs[step->event]);
    if (step->kind == COMM)
        assert_text(field_of(reader, record, "comm"), step->name);
    if (step->kind == FORK || step->kind == EXIT)
        assert_int_equal(field_of(reader, record, "ptid").value, 42);
    if (step->kind == MMAP2) {
        assert_text(field_of(reader, record, "filename"), step->name);
        assert_int_equal(field_of(reader, record, "pgoff").value, 3);
        if (step->mapping.build_id_size)
            assert_items(field_of(reader, record, "build_id").bytes, pool, 10);
        else
            assert_int_equal(field_of(reader, record, "ino").value, 8);
    }
}

static void assert_header(perfdata_reader *reader, const perfdata_attr *attrs)
{
    for (size_t i = 0; i < EVENTS; i++) {
        const perfdata_event *event = perfdata_event_at(reader, i);
        perfdata_attr read = *event->attr;
        read.size = sizeof read;
        assert_memory_equal(&read, &attrs[i], sizeof read);
        assert_string_equal(event->name, names[i + 1]);
        assert_int_equal(event->id_count, 2);
        assert_memory_equal(event->ids, pool + 2 * i, 16);
    }
    perfdata_field field;
    assert_true(perfdata_section_field(reader, perfdata_feature(reader, PERFDATA_FEATURE_HOSTNAME),
                                       "hostname", &field, sizeof field));
    assert_text(field, "here");
}

static void round_trip(uint64_t seed)
{
    const perfdata_host host = {
        sizeof host, "here", "6.1", "1", "x86_64", "cpu", (const char *const[]){"app", "-v", NULL},
        4,           3,      1024};
    struct scratch scratch = start_scratch(draw_options(&seed));
    perfdata_attr attrs[EVENTS];
    for (size_t i = 0; i < EVENTS; i++) {
        attrs[i] = draw_attr(&seed);
        assert_written(&scratch, perfdata_write_event(scratch.writer, &attrs[i], names[i + 1],
                                                      pool + 2 * i, 2));
    }
    assert_written(&scratch, perfdata_write_host(scratch.writer, &host));

    uint64_t state = seed;
    for (uint64_t time = 1; time <= STEPS; time++) {
        struct step step = draw_step(&state, attrs, time);
        assert_written(&scratch, write_step(scratch.writer, &step));
    }
    read_scratch(&scratch);
    for (uint64_t time = 1; time <= STEPS; time++) {
        struct step step = draw_step(&seed, attrs, time);
        read_step(scratch.reader, &step, attrs);
    }
    assert_null(perfdata_next(scratch.reader));
    assert_header(scratch.reader, attrs);
    end_scratch(&scratch);
}

static void what_is_written_is_read(void **unused)
{
    (void)unused;
    uint64_t state = 0;
    for (size_t i = 0; i < POOL_WORDS; i++)
        pool[i] = draw(&state);
    memcpy(counters, pool, sizeof counters);
    memcpy(branches, pool, sizeof branches);
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        round_trip(seed << 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_written_is_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
