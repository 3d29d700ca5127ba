/* Every record type but SAMPLE, field by field, in both byte orders. */
#include "harness.h"

#include <string.h>

struct row {
    const char *name;
    uint32_t type;
    uint16_t misc;
    const char *body;
    const char *expected;
};

/* A kernel record's sample_id, with every field that one can have. */
#define TRAILER_BITS                                                                               \
    (PERFDATA_SAMPLE_TID | PERFDATA_SAMPLE_TIME | PERFDATA_SAMPLE_ID | PERFDATA_SAMPLE_STREAM_ID | \
     PERFDATA_SAMPLE_CPU | PERFDATA_SAMPLE_IDENTIFIER)
#define ID " 4:900 4:901 8:0x123456789a 8:11 8:12 4:1 4:0 8:11"
#define AND_ID                                                                                     \
    " sample_id{ pid=900 tid=901 time=0x123456789a id=11 stream_id=12 cpu=1 identifier=11 }"
#define TWELVE_FIELDS                                                                              \
    "alb_count=101 alb_failed=102 alb_pushed=103 sbe_count=104 sbe_balanced=105 sbe_pushed=106 "   \
    "sbf_count=107 sbf_balanced=108 sbf_pushed=109 ttwu_wake_remote=110 ttwu_move_affine=111 "     \
    "ttwu_move_balance=112"
#define TWELVE " 4:101 4:102 4:103 4:104 4:105 4:106 4:107 4:108 4:109 4:110 4:111 4:112"
#define ONE_TO_24                                                                                  \
    " 4:1 4:2 4:3 4:4 4:5 4:6 4:7 4:8 4:9 4:10 4:11 4:12 4:13 4:14 4:15 4:16 4:17 4:18 4:19 4:20 " \
    "4:21 4:22 4:23 4:24"

/* clang-format off */
static const struct row rows[] = {
    {"MMAP", 1, 2, "4:100 4:101 8:0x7f0000400000 8:0x2000 8:0x1000 t16:/opt/demo" ID,
     "pid=100 tid=101 addr=0x7f0000400000 len=0x2000 pgoff=0x1000 filename='/opt/demo'" AND_ID},
    {"LOST", 2, 0, "8:11 8:0x100000002" ID, "id=11 lost=0x100000002" AND_ID},
    {"COMM", 3, 0x2000, "4:100 4:101 t8:1234567" ID, "pid=100 tid=101 comm='1234567'" AND_ID},
    {"EXIT", 4, 0, "4:100 4:1 4:101 4:2 8:500" ID, "pid=100 ppid=1 tid=101 ptid=2 time=500" AND_ID},
    {"THROTTLE", 5, 0, "8:500 8:11 8:13" ID, "time=500 id=11 stream_id=13" AND_ID},
    {"UNTHROTTLE", 6, 0, "8:600 8:11 8:14" ID, "time=600 id=11 stream_id=14" AND_ID},
    {"FORK", 7, 0, "4:200 4:3 4:201 4:4 8:700" ID, "pid=200 ppid=3 tid=201 ptid=4 time=700" AND_ID},
    {"READ", 8, 0, "4:100 4:101 8:5000 8:60 8:50 8:11" ID,
     "pid=100 tid=101 read{ value=5000 time_enabled=60 time_running=50 id=11 }" AND_ID},
    {"MMAP2", 10, 2,
     "4:100 4:101 8:0x400000 8:0x2000 8:0x1000 4:254 4:1 8:777 8:9 4:5 4:2 t8:/bin/sh" ID,
     "pid=100 tid=101 addr=0x400000 len=0x2000 pgoff=0x1000 maj=254 min=1 ino=777 "
     "ino_generation=9 prot=5 flags=2 filename='/bin/sh'" AND_ID},
    {"MMAP2 with a build id", 10, 0x4002,
     "4:100 4:101 8:0x400000 8:0x2000 8:0x1000 1:4 z:3 x:deadbeef z:16 4:5 4:2 t8:/bin/sh" ID,
     "pid=100 tid=101 addr=0x400000 len=0x2000 pgoff=0x1000 build_id_size=4 build_id=#deadbeef "
     "prot=5 flags=2 filename='/bin/sh'" AND_ID},
    {"AUX", 11, 0, "8:8192 8:4096 8:5" ID, "aux_offset=8192 aux_size=4096 flags=5" AND_ID},
    {"ITRACE_START", 12, 0, "4:100 4:101" ID, "pid=100 tid=101" AND_ID},
    {"LOST_SAMPLES", 13, 0, "8:42" ID, "lost=42" AND_ID},
    {"SWITCH", 14, 0x6000, ID, AND_ID},
    {"SWITCH_CPU_WIDE", 15, 0, "4:300 4:301" ID, "next_prev_pid=300 next_prev_tid=301" AND_ID},
    {"NAMESPACES", 16, 0, "4:100 4:101 8:2 8:4 8:0xf0000001 8:5 8:0xf0000002" ID,
     "pid=100 tid=101 nr_namespaces=2 "
     "namespaces[ { dev=4 inode=0xf0000001 } { dev=5 inode=0xf0000002 } ]" AND_ID},
    {"KSYMBOL", 17, 0, "8:0xffffffffc0001000 4:300 2:1 2:2 t16:bpf_prog_1" ID,
     "addr=0xffffffffc0001000 len=300 ksym_type=1 flags=2 name='bpf_prog_1'" AND_ID},
    {"BPF_EVENT", 18, 0, "2:2 2:1 4:17 x:0102030405060708" ID,
     "bpf_type=2 flags=1 id=17 tag=#0102030405060708" AND_ID},
    {"CGROUP", 19, 0, "8:9 t8:/demo" ID, "id=9 path='/demo'" AND_ID},
    {"TEXT_POKE", 20, 0, "8:0xffffffff81000000 2:2 2:3 x:6690 x:e90102 z:7" ID,
     "addr=0xffffffff81000000 old_len=2 new_len=3 old_bytes=#6690 new_bytes=#e90102" AND_ID},
    {"AUX_OUTPUT_HW_ID", 21, 0, "8:3" ID, "hw_id=3" AND_ID},
    {"CALLCHAIN_DEFERRED", 22, 2, "8:77 8:2 8:0x401000 8:0x402000" ID,
     "cookie=77 nr=2 ips[ 0x401000 0x402000 ]" AND_ID},

    {"HEADER_EVENT_TYPE", 65, 0, "8:3 t64:cycles", "event_id=3 name='cycles'"},
    {"HEADER_EVENT_TYPE, short", 65, 0, "8:3 t8:cycles", "event_id=3 name='cycles'"},
    {"HEADER_BUILD_ID", 67, 0x8001, "4:-1 x:deadbeef z:16 1:4 z:3 t12:/opt/demo",
     "pid=-1 build_id=#deadbeef build_id_size=4 filename='/opt/demo'"},
    {"FINISHED_ROUND", 68, 0, "", ""},
    {"ID_INDEX", 69, 0, "8:1 8:11 8:2 8:1 8:100", "nr=1 entries[ { id=11 idx=2 cpu=1 tid=100 } ]"},
    {"ID_INDEX with guests", 69, 0, "8:1 8:11 8:2 8:1 8:100 8:400 8:3",
     "nr=1 entries[ { id=11 idx=2 cpu=1 tid=100 } ] guests[ { machine_pid=400 vcpu=3 } ]"},
    {"AUXTRACE_INFO", 70, 0, "4:1 4:0 x:0102030405060708",
     "auxtrace_type=1 priv=#0102030405060708"},
    {"AUXTRACE_ERROR, format 0", 72, 0, "4:1 4:5 4:1 4:100 4:101 4:0 8:0x401000 t16:overflow",
     "error_type=1 code=5 cpu=1 pid=100 tid=101 fmt=0 ip=0x401000 msg='overflow'"},
    {"AUXTRACE_ERROR, format 2", 72, 0,
     "4:1 4:5 4:1 4:100 4:101 4:2 8:0x401000 8:500 t64:overflow 4:400 4:3",
     "error_type=1 code=5 cpu=1 pid=100 tid=101 fmt=2 ip=0x401000 time=500 msg='overflow' "
     "machine_pid=400 vcpu=3"},
    {"THREAD_MAP", 73, 0, "8:2 8:100 t16:demo 8:101 t16:0123456789abcdef",
     "nr=2 entries[ { pid=100 comm='demo' } { pid=101 comm='0123456789abcdef' } ]"},
    {"CPU_MAP, a list", 74, 0, "2:0 2:2 2:1 2:258", "map_type=0 nr=2 cpus[ 1 258 ]"},
    {"CPU_MAP, a 32-bit mask", 74, 0, "2:1 2:2 2:4 4:0x103 4:0x80000000 z:2",
     "map_type=1 nr=2 long_size=4 mask[ 0x103 0x80000000 ]"},
    {"CPU_MAP, a 64-bit mask", 74, 0, "2:1 2:1 2:8 z:4 8:0x100000003 z:6",
     "map_type=1 nr=1 long_size=8 mask[ 0x100000003 ]"},
    {"CPU_MAP, a range", 74, 0, "2:2 1:1 1:0 2:2 2:259",
     "map_type=2 any_cpu=1 start_cpu=2 end_cpu=259"},
    {"STAT_CONFIG", 75, 0, "8:2 8:0 8:1 8:1 8:1000",
     "nr=2 terms[ { tag=0 val=1 } { tag=1 val=1000 } ]"},
    {"STAT", 76, 0, "8:11 4:1 4:2 8:5000 8:60 8:50", "id=11 cpu=1 thread=2 val=5000 ena=60 run=50"},
    {"STAT_ROUND", 77, 0, "8:1 8:500", "round_type=1 time=500"},
    {"EVENT_UPDATE, unit", 78, 0, "8:0 8:11 t8:msec", "update_type=0 id=11 unit='msec'"},
    {"EVENT_UPDATE, scale", 78, 0, "8:1 8:11 8:0x3fd0000000000000",
     "update_type=1 id=11 scale=0x3fd0000000000000"},
    {"EVENT_UPDATE, name", 78, 0, "8:2 8:11 t8:clock", "update_type=2 id=11 name='clock'"},
    {"EVENT_UPDATE, cpus", 78, 0, "8:3 8:11 2:0 2:2 2:0 2:1",
     "update_type=3 id=11 map_type=0 nr=2 cpus[ 0 1 ]"},
    {"TIME_CONV, short", 79, 0, "8:31 8:1000 8:500", "time_shift=31 time_mult=1000 time_zero=500"},
    {"TIME_CONV", 79, 0, "8:31 8:1000 8:500 8:7 8:0xffff 1:1 1:0 z:6",
     "time_shift=31 time_mult=1000 time_zero=500 time_cycles=7 time_mask=0xffff "
     "cap_user_time_zero=1 cap_user_time_short=0"},
    {"FINISHED_INIT", 82, 0, "", ""},
    {"BPF_METADATA", 84, 0, "t512:probe 8:1 t64:version t256:1.2 z:48",
     "prog_name='probe' nr_entries=1 entries[ { key='version' value='1.2' } ]"},
    {"SCHEDSTAT_CPU", 85, 0, "8:500 4:1 2:17 2:0 4:2 4:3 4:4 4:5 4:6 4:7 8:8 8:9 8:10",
     "timestamp=500 cpu=1 version=17 yld_count=2 array_exp=3 sched_count=4 sched_goidle=5 "
     "ttwu_count=6 ttwu_local=7 rq_cpu_time=8 run_delay=9 pcount=10"},
    {"SCHEDSTAT_DOMAIN, version 15", 86, 0,
     "8:500 4:1 2:15 2:2" ONE_TO_24 TWELVE " z:40",
     "timestamp=500 cpu=1 version=15 domain=2 idle{ lb_count=1 lb_balanced=2 lb_failed=3 "
     "lb_imbalance=4 lb_gained=5 lb_hot_gained=6 lb_nobusyq=7 lb_nobusyg=8 } busy{ lb_count=9 "
     "lb_balanced=10 lb_failed=11 lb_imbalance=12 lb_gained=13 lb_hot_gained=14 lb_nobusyq=15 "
     "lb_nobusyg=16 } newidle{ lb_count=17 lb_balanced=18 lb_failed=19 lb_imbalance=20 "
     "lb_gained=21 lb_hot_gained=22 lb_nobusyq=23 lb_nobusyg=24 } " TWELVE_FIELDS},
    {"SCHEDSTAT_DOMAIN, version 16", 86, 0,
     "8:500 4:1 2:16 2:2" ONE_TO_24 TWELVE " z:40",
     "timestamp=500 cpu=1 version=16 domain=2 busy{ lb_count=1 lb_balanced=2 lb_failed=3 "
     "lb_imbalance=4 lb_gained=5 lb_hot_gained=6 lb_nobusyq=7 lb_nobusyg=8 } idle{ lb_count=9 "
     "lb_balanced=10 lb_failed=11 lb_imbalance=12 lb_gained=13 lb_hot_gained=14 lb_nobusyq=15 "
     "lb_nobusyg=16 } newidle{ lb_count=17 lb_balanced=18 lb_failed=19 lb_imbalance=20 "
     "lb_gained=21 lb_hot_gained=22 lb_nobusyq=23 lb_nobusyg=24 } " TWELVE_FIELDS},
    {"SCHEDSTAT_DOMAIN, version 17", 86, 0,
     "8:500 4:1 2:17 2:2" ONE_TO_24 " 4:25 4:26 4:27 4:28 4:29 4:30 4:31 4:32 4:33" TWELVE " z:4",
     "timestamp=500 cpu=1 version=17 domain=2 busy{ lb_count=1 lb_balanced=2 lb_failed=3 "
     "lb_imbalance_load=4 lb_imbalance_util=5 lb_imbalance_task=6 lb_imbalance_misfit=7 "
     "lb_gained=8 lb_hot_gained=9 lb_nobusyq=10 lb_nobusyg=11 } idle{ lb_count=12 "
     "lb_balanced=13 lb_failed=14 lb_imbalance_load=15 lb_imbalance_util=16 "
     "lb_imbalance_task=17 lb_imbalance_misfit=18 lb_gained=19 lb_hot_gained=20 lb_nobusyq=21 "
     "lb_nobusyg=22 } newidle{ lb_count=23 lb_balanced=24 lb_failed=25 lb_imbalance_load=26 "
     "lb_imbalance_util=27 lb_imbalance_task=28 lb_imbalance_misfit=29 lb_gained=30 "
     "lb_hot_gained=31 lb_nobusyq=32 lb_nobusyg=33 } " TWELVE_FIELDS},
    {"a type with no name", 200, 0, "x:0102030405060708", "data=#0102030405060708"},
};
/* clang-format on */

static void check_trailer(const struct capture *capture)
{
    assert_ptr_equal(capture->record->event, perfdata_event_at(capture->reader, 0));
    assert_int_equal(capture->record->time, 0x123456789a);
    const perfdata_sample *id = perfdata_read_sample(capture->reader);
    assert_non_null(id);
    assert_int_equal(id->sample_type, TRAILER_BITS);
    assert_int_equal(id->pid, 900);
    assert_int_equal(id->tid, 901);
    assert_int_equal(id->time, 0x123456789a);
    assert_int_equal(id->id, 11);
    assert_int_equal(id->stream_id, 12);
    assert_int_equal(id->cpu, 1);
}

static void check_name(const struct row *row)
{
    const char *name = perfdata_record_name(NULL, row->type);
    size_t length = strspn(row->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_2");
    assert_int_equal(name ? strlen(name) : 0, length);
    if (name)
        assert_memory_equal(name, row->name, length);
}

static void decodes(void **state)
{
    const struct row *row = *state;
    struct recipe recipe = {.sample_type = TRAILER_BITS | PERFDATA_SAMPLE_IP,
                            .read_format = 7,
                            .type = row->type,
                            .misc = row->misc,
                            .body = row->body};
    check_name(row);
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, &recipe, big_endian);
        expect_record(&capture, &recipe, row->expected);
        if (row->type < 64)
            check_trailer(&capture);
        else
            assert_null(capture.record->event);
        capture_close(&capture);
    }
}

/* Types 66 and 71 are followed by bytes that their size does not count. */
static void expect_payload(const struct recipe *recipe, const char *expected)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, recipe, big_endian);
        expect_record(&capture, recipe, expected);
        assert_int_equal(capture.record->payload_size, 8);
        const uint8_t *piece;
        assert_int_equal(perfdata_read_payload(capture.reader, &piece), 8);
        assert_memory_equal(piece, "payload", 8);
        assert_int_equal(perfdata_read_payload(capture.reader, &piece), 0);
        capture_close(&capture);
    }
}

static void tracing_data_has_a_payload(void **state)
{
    (void)state;
    struct recipe recipe = {.pipe = true, .type = 66, .body = "4:8", .payload = "t8:payload"};
    expect_payload(&recipe, "payload_size=8");
    recipe.body = "4:8 4:0";
    expect_payload(&recipe, "payload_size=8");
}

static void auxtrace_has_a_payload(void **state)
{
    (void)state;
    struct recipe recipe = {
        .type = 71, .body = "8:8 8:4096 8:0xabcdef0123 4:2 4:101 4:1 4:0", .payload = "t8:payload"};
    expect_payload(&recipe,
                   "payload_size=8 offset=4096 reference=0xabcdef0123 idx=2 tid=101 cpu=1");
}

static void fields_are_found_by_name(void **state)
{
    (void)state;
    struct recipe recipe = {
        .sample_type = TRAILER_BITS, .type = 3, .body = "4:100 4:101 t8:demo" ID};
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, &recipe, big_endian);
        const perfdata_reader *reader = capture.reader;
        perfdata_field field;
        assert_true(perfdata_record_field(reader, capture.record, "tid", &field, sizeof field));
        assert_int_equal(field.value, 101);
        assert_true(
            perfdata_record_field(reader, capture.record, "sample_id.tid", &field, sizeof field));
        assert_int_equal(field.value, 901);
        assert_int_equal(field.offset, 28);
        assert_false(perfdata_record_field(reader, capture.record, "cpu", &field, sizeof field));
        capture_close(&capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tracing_data_has_a_payload),
        cmocka_unit_test(auxtrace_has_a_payload),
        cmocka_unit_test(fields_are_found_by_name),
    };
    return run_table(rows, COUNT(rows), sizeof *rows, decodes) |
           cmocka_run_group_tests(tests, NULL, NULL);
}
