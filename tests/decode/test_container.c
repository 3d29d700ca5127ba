/* The header, the feature table and every field of an attr, in both byte orders. */
#include "harness.h"

/* The flags are disabled, mmap, freq, precise_ip 2, sample_id_all and defer_output. */
#define ATTR                                                                                       \
    "4:4 4:176 8:0x1c2 8:4000 8:0x7 8:0x4 Lx:0105050080000000 Bx:80a1200001000000 4:11 4:12 8:13 " \
    "8:14 8:0x8 8:16 4:24 4:-1 8:19 4:20 2:21 2:0 4:22 Lx:05000000 Bx:a0000000 8:23 8:24 8:25 "    \
    "2:1 2:27 2:28 2:0 4:29 4:30 8:31 8:32"
#define ATTR_FIELDS                                                                                \
    "attr{ type=4 size=176 config=0x1c2 sample_period=4000 sample_type=7 read_format=4 "           \
    "flags=0x8000050501 disabled=1 mmap=1 freq=1 precise_ip=2 sample_id_all=1 defer_output=1 "     \
    "wakeup_events=11 bp_type=12 config1=13 config2=14 branch_sample_type=8 sample_regs_user=16 "  \
    "sample_stack_user=24 clockid=-1 sample_regs_intr=19 aux_watermark=20 sample_max_stack=21 "    \
    "reserved_2=0 aux_sample_size=22 aux_action=5 aux_start_paused=1 aux_resume=1 sig_data=23 "    \
    "config3=24 config4=25 sample_simd_regs_enabled=1 sample_simd_pred_reg_qwords=27 "             \
    "sample_simd_vec_reg_qwords=28 reserved_4=0 sample_simd_pred_reg_intr=29 "                     \
    "sample_simd_pred_reg_user=30 sample_simd_vec_reg_intr=31 sample_simd_vec_reg_user=32 }"

static void check_event(const struct capture *capture)
{
    static const perfdata_attr expected = {
        4,  176, 0x1c2, 4000, 7, 4,  0x8000050501, 11, 12, 13, 14, 8, 16, 24, -1, 19,
        20, 21,  0,     22,   5, 23, 24,           25, 1,  27, 28, 0, 29, 30, 31, 32};
    const perfdata_event *event = perfdata_event_at(capture->reader, 0);
    assert_non_null(event);
    assert_memory_equal(event->attr, &expected, sizeof expected);
    assert_int_equal(event->id_count, 1);
    assert_int_equal(event->ids[0], 11);
    assert_int_equal(perfdata_summary_of(capture->reader)->big_endian, capture->big_endian);
}

static void a_file(void **state)
{
    (void)state;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, &(struct recipe){.attr = ATTR}, big_endian);
        expect_section(&capture, capture_section(&capture, PERFDATA_SECTION_HEADER),
                       "magic=* size=104 attr_size=192 attrs{ offset=112 size=192 } data{ "
                       "offset=304 size=8 } event_types{ offset=0 size=0 } features[ 0x88 0 0 0 ]");
        expect_section(&capture, capture_section(&capture, PERFDATA_SECTION_ATTR),
                       ATTR_FIELDS " ids{ offset=104 size=8 }");
        expect_section(&capture, capture_section(&capture, PERFDATA_SECTION_IDS), "ids[ 11 ]");
        expect_section(&capture, capture_section(&capture, PERFDATA_SECTION_FEATURE_TABLE),
                       "sections[ { offset=344 size=12 } { offset=356 size=8 } ]");
        check_event(&capture);
        capture_close(&capture);
    }
}

static void expect_in_a_pipe(uint32_t type, const char *body, const char *expected)
{
    struct recipe recipe = {.attr = ATTR, .pipe = true, .type = type, .body = body};
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, &recipe, big_endian);
        expect_section(&capture, capture_section(&capture, PERFDATA_SECTION_HEADER),
                       big_endian ? "magic='2ELIFREP' size=16" : "magic='PERFILE2' size=16");
        expect_record(&capture, &recipe, expected);
        check_event(&capture);
        capture_close(&capture);
    }
}

static void header_attr(void **state)
{
    (void)state;
    expect_in_a_pipe(64, ATTR " 8:21 8:22", ATTR_FIELDS " ids[ 21 22 ]");
}

static void header_feature(void **state)
{
    (void)state;
    expect_in_a_pipe(80, "8:3 s:box", "feat_id=3 feature{ hostname='box' }");
    expect_in_a_pipe(80, "8:32", "feat_id=32");
}

#ifdef PD_HAVE_ZSTD
/* A frame with one raw block, which holds a record of type 68. */
#define FRAME "x:28b52ffd0000410000 4:68 2:0 2:8"

static void expect_carrier(uint32_t type, const char *body, const char *expected)
{
    struct recipe recipe = {.flags = PERFDATA_READ_CARRIERS,
                            .type = type,
                            .body = body,
                            .bit = 27,
                            .feature = "4:0 4:1 4:1 4:1 4:4096"};
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct capture capture;
        capture_open(&capture, &recipe, big_endian);
        expect_record(&capture, &recipe, expected);
        const perfdata_record *inner = perfdata_next(capture.reader);
        assert_non_null(inner);
        assert_int_equal(inner->type, 68);
        assert_true(inner->location.compressed);
        capture_close(&capture);
    }
}

static void compressed_records(void **state)
{
    (void)state;
    expect_carrier(81, FRAME, "data=*");
    expect_carrier(83, "8:17 " FRAME " z:7", "data_size=17 data=*");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file),
        cmocka_unit_test(header_attr),
        cmocka_unit_test(header_feature),
#ifdef PD_HAVE_ZSTD
        cmocka_unit_test(compressed_records),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
