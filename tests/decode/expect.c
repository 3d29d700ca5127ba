/* Visited fields against an expectation. */
#include "harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORD = 512,
    MAX_DEPTH = 8
};

struct comparison {
    const char *expected;
    const uint8_t *bytes;
    bool big_endian;
    uint64_t covered;
    uint32_t depth;
    bool in_list[MAX_DEPTH];
};

static bool is_number(const perfdata_field *field)
{
    return field->kind <= PERFDATA_FIELD_HEX;
}

static void check_place(struct comparison *comparison, const perfdata_field *field)
{
    if (!field->size || field->kind >= PERFDATA_FIELD_LIST)
        return;
    if (field->offset != comparison->covered)
        fail_msg("%s is at %" PRIu64 ", but the field before it ends at %" PRIu64, field->name,
                 field->offset, comparison->covered);
    comparison->covered += field->size;
    if (is_number(field)) {
        assert_int_equal(field->bits, 8 * field->size);
    } else {
        assert_true(field->bytes >= comparison->bytes + field->offset);
        assert_true(field->bytes + field->value <= comparison->bytes + comparison->covered);
    }
}

/* The field as an expectation would have it, but for a number's value. */
static void spell(const struct comparison *comparison, const perfdata_field *field, char *word)
{
    bool in_list = comparison->in_list[comparison->depth];
    if (field->kind == PERFDATA_FIELD_END) {
        snprintf(word, MAX_WORD, "%c", in_list ? ']' : '}');
    } else if (field->kind == PERFDATA_FIELD_LIST || field->kind == PERFDATA_FIELD_GROUP) {
        snprintf(word, MAX_WORD, "%s%c", in_list ? "" : field->name,
                 field->kind == PERFDATA_FIELD_LIST ? '[' : '{');
    } else {
        snprintf(word, MAX_WORD, "%s%s", in_list ? "" : field->name, in_list ? "" : "=");
    }
}

static void spell_value(const perfdata_field *field, char *value)
{
    if (is_number(field)) {
        snprintf(value, MAX_WORD, "%" PRIu64, field->value);
    } else if (field->kind == PERFDATA_FIELD_TEXT) {
        snprintf(value, MAX_WORD, "'%.*s'", (int)field->value, (const char *)field->bytes);
    } else if (field->kind == PERFDATA_FIELD_BYTES) {
        snprintf(value, MAX_WORD, "#");
        for (size_t i = 0; i < field->value && 2 * i + 4 < MAX_WORD; i++)
            snprintf(value + 1 + 2 * i, 3, "%02x", field->bytes[i]);
    } else {
        *value = '\0';
    }
}

static bool value_matches(const perfdata_field *field, const char *found, const char *expected)
{
    char *end;
    if (!strcmp(expected, "*"))
        return true;
    if (is_number(field))
        return strtoull(expected, &end, 0) == field->value && *expected && !*end;
    return !strcmp(found, expected);
}

static void compare_word(struct comparison *comparison, const perfdata_field *field)
{
    char expected[MAX_WORD], name[MAX_WORD], value[MAX_WORD];
    const char *next = comparison->expected + strspn(comparison->expected, " ");
    size_t length = strcspn(next, " ");
    snprintf(expected, sizeof expected, "%.*s", (int)length, next);
    comparison->expected = next + length;
    spell(comparison, field, name);
    spell_value(field, value);
    if (strncmp(expected, name, strlen(name)) != 0 ||
        !value_matches(field, value, expected + strlen(name)))
        fail_msg("%s-endian: found %s%s where this was expected: %s",
                 comparison->big_endian ? "big" : "little", name, value, next);
}

static void visit(void *user, const perfdata_field *field)
{
    struct comparison *comparison = user;
    check_place(comparison, field);
    if (field->kind == PERFDATA_FIELD_PADDING ||
        (is_number(field) && !field->size && !field->value))
        return;
    compare_word(comparison, field);
    if (field->kind == PERFDATA_FIELD_END)
        comparison->depth--;
    assert_int_equal(field->depth, comparison->depth);
    if (field->kind == PERFDATA_FIELD_LIST || field->kind == PERFDATA_FIELD_GROUP) {
        assert_true(++comparison->depth < MAX_DEPTH);
        comparison->in_list[comparison->depth] = field->kind == PERFDATA_FIELD_LIST;
    }
}

static void check_end(const struct comparison *comparison, uint64_t size)
{
    assert_string_equal(comparison->expected + strspn(comparison->expected, " "), "");
    assert_int_equal(comparison->covered, size);
}

void expect_record(const struct capture *capture, const struct recipe *recipe, const char *expected)
{
    const perfdata_record *record = capture->record;
    char whole[4 * MAX_WORD];
    snprintf(whole, sizeof whole, "type=%" PRIu32 " misc=%u size=%" PRIu32 " %s", recipe->type,
             recipe->misc, record->size, expected);
    assert_int_equal(record->type, recipe->type);
    assert_int_equal(record->misc, recipe->misc);
    assert_memory_equal(record->bytes, capture->bytes + record->location.offset, record->size);
    struct comparison comparison = {
        .expected = whole, .bytes = record->bytes, .big_endian = capture->big_endian};
    assert_true(perfdata_visit_record(capture->reader, record, visit, &comparison));
    check_end(&comparison, record->size);
}

void expect_section(const struct capture *capture, const perfdata_section *section,
                    const char *expected)
{
    assert_non_null(section);
    struct comparison comparison = {
        .expected = expected, .bytes = section->bytes, .big_endian = capture->big_endian};
    assert_true(perfdata_visit_section(capture->reader, section, visit, &comparison));
    check_end(&comparison, section->size);
}

int run_table(const void *rows, size_t count, size_t row_size, CMUnitTestFunction test)
{
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    if (!tests)
        return 1;
    for (size_t i = 0; i < count; i++) {
        const struct named *row = (const void *)((const char *)rows + i * row_size);
        tests[i] =
            (struct CMUnitTest){.name = row->name, .test_func = test, .initial_state = (void *)row};
    }
    int failures = _cmocka_run_group_tests("table", tests, count, NULL, NULL);
    free(tests);
    return failures;
}
