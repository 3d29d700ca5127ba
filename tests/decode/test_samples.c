/* Every field of a SAMPLE, visited and as a perfdata_sample, in both byte orders. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

/* mispred, in_tx, cycles 0x1234, type 5, spec 2, new_type 3 and priv 1, as compilers lay them out.
 */
#define BRANCH_FLAGS "Lx:4523514e00000000 Bx:a123458c80000000"
#define BRANCH_FIELDS                                                                              \
    "flags=0x4e512345 mispred=1 in_tx=1 cycles=0x1234 type=5 spec=2 new_type=3 priv=1"

#define U64S(...) ((const uint64_t[]){__VA_ARGS__})

struct row {
    const char *name;
    uint64_t bit;
    uint64_t option; /* read_format or branch_sample_type */
    const char *body;
    const char *expected;
    perfdata_sample typed;
};

/* clang-format off */
/* One row for each field, in stored order. */
static const struct row fields[] = {
    {"IDENTIFIER", PERFDATA_SAMPLE_IDENTIFIER, 0, "8:11", "identifier=11", {.id = 11}},
    {"IP", PERFDATA_SAMPLE_IP, 0, "8:0xffffffff81000010", "ip=0xffffffff81000010",
     {.ip = 0xffffffff81000010}},
    {"TID", PERFDATA_SAMPLE_TID, 0, "4:100 4:101", "pid=100 tid=101", {.pid = 100, .tid = 101}},
    {"TIME", PERFDATA_SAMPLE_TIME, 0, "8:0x123456789a", "time=0x123456789a", {.time = 0x123456789a}},
    {"ADDR", PERFDATA_SAMPLE_ADDR, 0, "8:0x7ffe0010", "addr=0x7ffe0010", {.addr = 0x7ffe0010}},
    {"ID", PERFDATA_SAMPLE_ID, 0, "8:11", "id=11", {.id = 11}},
    {"STREAM_ID", PERFDATA_SAMPLE_STREAM_ID, 0, "8:12", "stream_id=12", {.stream_id = 12}},
    {"CPU", PERFDATA_SAMPLE_CPU, 0, "4:1 4:0", "cpu=1", {.cpu = 1}},
    {"PERIOD", PERFDATA_SAMPLE_PERIOD, 0, "8:250000", "period=250000", {.period = 250000}},
    {"READ", PERFDATA_SAMPLE_READ, 0x17, "8:5000 8:60 8:50 8:11 8:3",
     "read{ value=5000 time_enabled=60 time_running=50 id=11 lost=3 }",
     {.time_enabled = 60, .time_running = 50, .counter_count = 1,
      .counters = (const perfdata_counter[]){{5000, 11, 3}}}},
    {"CALLCHAIN", PERFDATA_SAMPLE_CALLCHAIN, 0, "8:3 8:-512 8:0x401000 8:0x402000",
     "callchain_nr=3 callchain[ -512 0x401000 0x402000 ]",
     {.callchain_count = 3, .callchain = U64S(0xfffffffffffffe00, 0x401000, 0x402000)}},
    {"RAW", PERFDATA_SAMPLE_RAW, 0, "4:4 x:01020304", "raw_size=4 raw=#01020304",
     {.raw_size = 4, .raw = (const uint8_t *)"\1\2\3\4"}},
    {"BRANCH_STACK", PERFDATA_SAMPLE_BRANCH_STACK, 0,
     "8:2 8:0x10 8:0x20 " BRANCH_FLAGS " 8:0x30 8:0x40 8:0",
     "branch_nr=2 branches[ { from=0x10 to=0x20 " BRANCH_FIELDS " } "
     "{ from=0x30 to=0x40 flags=0 } ]",
     {.branch_count = 2,
      .branches = (const perfdata_branch[]){{0x10, 0x20, 0x4e512345, 0}, {0x30, 0x40, 0, 0}}}},
    {"REGS_USER", PERFDATA_SAMPLE_REGS_USER, 0, "8:2 8:0xa1 8:0xa2",
     "regs_user{ abi=2 regs[ 0xa1 0xa2 ] }",
     {.regs_user = {.abi = 2, .count = 2, .values = U64S(0xa1, 0xa2)}}},
    {"STACK_USER", PERFDATA_SAMPLE_STACK_USER, 0, "8:8 t8:stacked 8:7",
     "stack_size=8 stack=#737461636b656400 dyn_size=7",
     {.stack_size = 8, .stack = (const uint8_t *)"stacked", .stack_dyn_size = 7}},
    {"WEIGHT", PERFDATA_SAMPLE_WEIGHT, 0, "8:300", "weight=300", {.weight = 300}},
    {"DATA_SRC", PERFDATA_SAMPLE_DATA_SRC, 0, "8:0x1e05080021", "data_src=0x1e05080021",
     {.data_src = 0x1e05080021}},
    {"TRANSACTION", PERFDATA_SAMPLE_TRANSACTION, 0, "8:0x500000006", "transaction=0x500000006",
     {.transaction = 0x500000006}},
    {"REGS_INTR", PERFDATA_SAMPLE_REGS_INTR, 0, "8:1 8:0xb1 8:0xb2 8:0xb3",
     "regs_intr{ abi=1 regs[ 0xb1 0xb2 0xb3 ] }",
     {.regs_intr = {.abi = 1, .count = 3, .values = U64S(0xb1, 0xb2, 0xb3)}}},
    {"PHYS_ADDR", PERFDATA_SAMPLE_PHYS_ADDR, 0, "8:0x1f000", "phys_addr=0x1f000",
     {.phys_addr = 0x1f000}},
    {"CGROUP", PERFDATA_SAMPLE_CGROUP, 0, "8:9", "cgroup=9", {.cgroup = 9}},
    {"DATA_PAGE_SIZE", PERFDATA_SAMPLE_DATA_PAGE_SIZE, 0, "8:4096", "data_page_size=4096",
     {.data_page_size = 4096}},
    {"CODE_PAGE_SIZE", PERFDATA_SAMPLE_CODE_PAGE_SIZE, 0, "8:0x200000", "code_page_size=0x200000",
     {.code_page_size = 0x200000}},
    {"AUX", PERFDATA_SAMPLE_AUX, 0, "8:8 t8:auxdata", "aux_size=8 aux=#6175786461746100",
     {.aux_size = 8, .aux = (const uint8_t *)"auxdata"}},
};

/* The other forms that fields take. */
static const struct row variants[] = {
    {"READ of a group", PERFDATA_SAMPLE_READ, 0x1f, "8:2 8:60 8:50 8:5000 8:11 8:3 8:6000 8:12 8:4",
     "read{ nr=2 time_enabled=60 time_running=50 "
     "values[ { value=5000 id=11 lost=3 } { value=6000 id=12 lost=4 } ] }",
     {.time_enabled = 60, .time_running = 50, .counter_count = 2,
      .counters = (const perfdata_counter[]){{5000, 11, 3}, {6000, 12, 4}}}},
    {"READ with the running time alone", PERFDATA_SAMPLE_READ, 6, "8:5000 8:50 8:11",
     "read{ value=5000 time_running=50 id=11 }",
     {.time_running = 50, .counter_count = 1, .counters = (const perfdata_counter[]){{5000, 11, 0}}}},
    {"an empty CALLCHAIN", PERFDATA_SAMPLE_CALLCHAIN, 0, "8:0", "callchain_nr=0 callchain[ ]", {0}},
    {"BRANCH_STACK with an index and counters", PERFDATA_SAMPLE_BRANCH_STACK,
     PERFDATA_BRANCH_HW_INDEX | PERFDATA_BRANCH_COUNTERS, "8:1 8:31 8:0x10 8:0x20 8:0 8:0x55",
     "branch_nr=1 hw_idx=31 branches[ { from=0x10 to=0x20 flags=0 } ] branch_counters[ 0x55 ]",
     {.branch_hw_index = 31, .branch_count = 1,
      .branches = (const perfdata_branch[]){{0x10, 0x20, 0, 0x55}}}},
    {"REGS_USER of a kernel thread", PERFDATA_SAMPLE_REGS_USER, 0, "8:0", "regs_user{ abi=0 }", {0}},
    {"REGS_USER with SIMD", PERFDATA_SAMPLE_REGS_USER, 0,
     "8:6 8:0xa1 8:0xa2 8:1 8:2 8:3 8:1 8:0xc1 8:0xc2 8:0xd1 8:0xd2 8:0xd3",
     "regs_user{ abi=6 regs[ 0xa1 0xa2 ] nr_vectors=1 vector_qwords=2 nr_pred=3 pred_qwords=1 "
     "simd[ 0xc1 0xc2 0xd1 0xd2 0xd3 ] }",
     {.regs_user = {6, U64S(0xa1, 0xa2), 2, 1, 2, 3, 1, U64S(0xc1, 0xc2, 0xd1, 0xd2, 0xd3)}}},
    {"an empty STACK_USER", PERFDATA_SAMPLE_STACK_USER, 0, "8:0", "stack_size=0 stack=#", {0}},
    {"WEIGHT_STRUCT", PERFDATA_SAMPLE_WEIGHT_STRUCT, 0, "L4:300 L2:20 L2:1 B2:1 B2:20 B4:300",
     "weight=0x100140000012c var1_dw=300 var2_w=20 var3_w=1", {.weight = 0x100140000012c}},
};
/* clang-format on */

static void compare_array(const void *found, const void *expected, size_t size)
{
    if (size)
        assert_memory_equal(found, expected, size);
}

static void compare_regs(const perfdata_regs *found, const perfdata_regs *expected)
{
    assert_int_equal(found->abi, expected->abi);
    assert_int_equal(found->count, expected->count);
    compare_array(found->values, expected->values, 8 * expected->count);
    assert_int_equal(found->nr_vectors, expected->nr_vectors);
    assert_int_equal(found->vector_qwords, expected->vector_qwords);
    assert_int_equal(found->nr_pred, expected->nr_pred);
    assert_int_equal(found->pred_qwords, expected->pred_qwords);
    uint64_t words =
        expected->nr_vectors * expected->vector_qwords + expected->nr_pred * expected->pred_qwords;
    compare_array(found->simd, expected->simd, 8 * (size_t)words);
}

/* With `alone`, the members that `expected` leaves zero must be zero; else they are not compared.
 */
static void compare_typed(const perfdata_sample *found, const perfdata_sample *expected, bool alone)
{
#define SAME(member)                                                                               \
    if (alone || expected->member)                                                                 \
    assert_int_equal(found->member, expected->member)
    SAME(pid);
    SAME(tid);
    SAME(cpu);
    SAME(ip);
    SAME(time);
    SAME(addr);
    SAME(id);
    SAME(stream_id);
    SAME(period);
    SAME(time_enabled);
    SAME(time_running);
    SAME(counter_count);
    SAME(callchain_count);
    SAME(raw_size);
    SAME(branch_hw_index);
    SAME(branch_count);
    SAME(stack_size);
    SAME(stack_dyn_size);
    SAME(weight);
    SAME(data_src);
    SAME(transaction);
    SAME(phys_addr);
    SAME(cgroup);
    SAME(data_page_size);
    SAME(code_page_size);
    SAME(aux_size);
#undef SAME
    compare_array(found->counters, expected->counters,
                  expected->counter_count * sizeof(perfdata_counter));
    compare_array(found->callchain, expected->callchain, 8 * expected->callchain_count);
    compare_array(found->raw, expected->raw, expected->raw_size);
    compare_array(found->branches, expected->branches,
                  expected->branch_count * sizeof(perfdata_branch));
    compare_array(found->stack, expected->stack, expected->stack_size);
    compare_array(found->aux, expected->aux, expected->aux_size);
    if (alone || expected->regs_user.abi)
        compare_regs(&found->regs_user, &expected->regs_user);
    if (alone || expected->regs_intr.abi)
        compare_regs(&found->regs_intr, &expected->regs_intr);
}

static void append(char *text, size_t size, const char *more)
{
    size_t length = strlen(text);
    assert_true((size_t)snprintf(text + length, size - length, " %s", more) < size - length);
}

/* A sample made of these rows' fields, one after the other. */
static void check_rows(const struct row *rows, size_t count)
{
    char body[1024] = "", expected[1536] = "";
    struct recipe recipe = {.regs_user = 0x81,
                            .regs_intr = 0x10000000006,
                            .type = PERFDATA_RECORD_SAMPLE,
                            .misc = 0x4002,
                            .body = body};
    for (size_t i = 0; i < count; i++) {
        recipe.sample_type |= rows[i].bit;
        *(rows[i].bit == PERFDATA_SAMPLE_READ ? &recipe.read_format : &recipe.branch_sample_type) |=
            rows[i].option;
        append(body, sizeof body, rows[i].body);
        append(expected, sizeof expected, rows[i].expected);
    }
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, &recipe, big_endian);
        expect_record(&capture, &recipe, expected);
        const perfdata_sample *sample = perfdata_read_sample(capture.reader);
        assert_non_null(sample);
        assert_int_equal(sample->sample_type, recipe.sample_type);
        assert_int_equal(sample->misc, 0x4002);
        assert_int_equal(capture.record->time, sample->time);
        for (size_t i = 0; i < count; i++)
            compare_typed(sample, &rows[i].typed, count == 1);
        capture_close(&capture);
    }
}

static void decodes_alone(void **state)
{
    check_rows(*state, 1);
}

/* The reader finds fixed fields by offsets that it plans from the attr, so try many attrs. */
static void every_run_of_fields_decodes(void **state)
{
    (void)state;
    for (size_t first = 0; first < COUNT(fields); first++)
        for (size_t count = 2; first + count <= COUNT(fields); count++)
            check_rows(fields + first, count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_run_of_fields_decodes)};
    return run_table(fields, COUNT(fields), sizeof *fields, decodes_alone) |
           run_table(variants, COUNT(variants), sizeof *variants, decodes_alone) |
           cmocka_run_group_tests(tests, NULL, NULL);
}
