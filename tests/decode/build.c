/* Recipes to bytes. It shares no code with the library. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static void store(struct capture *capture, size_t offset, size_t size, uint64_t value)
{
    assert_true(offset + size <= sizeof capture->bytes);
    for (size_t i = 0; i < size; i++, value >>= 8)
        capture->bytes[offset + (capture->big_endian ? size - 1 - i : i)] = (uint8_t)value;
}

static void put(struct capture *capture, size_t size, uint64_t value)
{
    store(capture, capture->size, size, value);
    capture->size += size;
}

static void put_text(struct capture *capture, const char *text, size_t length, size_t width)
{
    assert_true(length <= width);
    for (size_t i = 0; i < width; i++)
        put(capture, 1, i < length ? (uint8_t)text[i] : 0);
}

static void put_word(struct capture *capture, const char *word, const char *end)
{
    if (*word == 'L' || *word == 'B') {
        if (capture->big_endian == (*word == 'B'))
            put_word(capture, word + 1, end);
        return;
    }
    const char *value = strchr(word, ':') + 1;
    size_t length = (size_t)(end - value);
    switch (*word) {
    case 't':
        put_text(capture, value, length, strtoul(word + 1, NULL, 10));
        break;
    case 's':
        put(capture, 4, length / 8 * 8 + 8);
        put_text(capture, value, length, length / 8 * 8 + 8);
        break;
    case 'x':
        for (; value < end; value += 2)
            put(capture, 1, strtoul((char[]){value[0], value[1], 0}, NULL, 16));
        break;
    case 'z':
        put(capture, strtoul(value, NULL, 10), 0);
        break;
    default:
        put(capture, (size_t)(*word - '0'), strtoull(value, NULL, 0));
    }
}

static void put_words(struct capture *capture, const char *words)
{
    while (words && *(words += strspn(words, " "))) {
        const char *end = words + strcspn(words, " ");
        put_word(capture, words, end);
        words = end;
    }
}

static void put_attr(struct capture *capture, const struct recipe *recipe)
{
    if (recipe->attr) {
        put_words(capture, recipe->attr);
        return;
    }
    put_words(capture, "4:1 4:128 8:0 8:1000");
    put(capture, 8, recipe->sample_type);
    put(capture, 8, recipe->read_format);
    put_words(capture, "Lx:0000040000000000 Bx:0000200000000000 z:24"); /* sample_id_all */
    put(capture, 8, recipe->branch_sample_type);
    put(capture, 8, recipe->regs_user);
    put_words(capture, "4:64 4:0");
    put(capture, 8, recipe->regs_intr);
    put_words(capture, "z:24");
}

static size_t start_record(struct capture *capture, uint32_t type, uint16_t misc)
{
    put(capture, 4, type);
    put(capture, 2, misc);
    put(capture, 2, 0);
    return capture->size - 8;
}

static void end_record(struct capture *capture, size_t start)
{
    store(capture, start + 6, 2, capture->size - start);
}

/* Returns its offset. */
static size_t put_record(struct capture *capture, const struct recipe *recipe)
{
    size_t start = start_record(capture, recipe->type ? recipe->type : 68, recipe->misc);
    put_words(capture, recipe->body);
    end_record(capture, start);
    put_words(capture, recipe->payload);
    return start;
}

/* Fill in the offset and size, at `entry`, of what has been put since `start`. */
static void point_at(struct capture *capture, size_t entry, size_t start)
{
    store(capture, entry, 8, start);
    store(capture, entry + 8, 8, capture->size - start);
}

static const char *feature_of(const struct recipe *recipe, uint32_t bit)
{
    if (bit && bit == recipe->bit)
        return recipe->feature;
    if (bit == 3)
        return "s:box";
    return bit == 7 ? "4:2 4:2" : NULL;
}

static void put_features(struct capture *capture, const struct recipe *recipe)
{
    size_t entry = capture->size;
    uint64_t bitmap = 0;
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (feature_of(recipe, bit)) {
            bitmap |= UINT64_C(1) << bit;
            put(capture, 16, 0);
        }
    }
    store(capture, 72, 8, bitmap);
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (feature_of(recipe, bit)) {
            size_t start = capture->size;
            put_words(capture, feature_of(recipe, bit));
            point_at(capture, entry, start);
            entry += 16;
        }
    }
}

/* The header, the ids, the attr, the record and the features, with no gap. */
static size_t put_file(struct capture *capture, const struct recipe *recipe)
{
    put_words(capture, "8:104 z:88 8:11");
    size_t attrs = capture->size;
    put_attr(capture, recipe);
    put_words(capture, "8:104 8:8");
    store(capture, 16, 8, capture->size - attrs);
    point_at(capture, 24, attrs);
    size_t record = put_record(capture, recipe);
    point_at(capture, 40, record);
    put_features(capture, recipe);
    return record;
}

static size_t put_pipe(struct capture *capture, const struct recipe *recipe)
{
    put(capture, 8, 16);
    size_t start = start_record(capture, 64, 0);
    put_attr(capture, recipe);
    put(capture, 8, 11);
    end_record(capture, start);
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (feature_of(recipe, bit)) {
            start = start_record(capture, 80, 0);
            put(capture, 8, bit);
            put_words(capture, feature_of(recipe, bit));
            end_record(capture, start);
        }
    }
    return put_record(capture, recipe);
}

void capture_open(struct capture *capture, const struct recipe *recipe, bool big_endian)
{
    *capture = (struct capture){.big_endian = big_endian};
    put_words(capture, "Lt8:PERFILE2 Bt8:2ELIFREP");
    size_t offset = recipe->pipe ? put_pipe(capture, recipe) : put_file(capture, recipe);
    perfdata_read_options options = {.size = sizeof options, .flags = recipe->flags};
    perfdata_status status =
        perfdata_open_memory(capture->bytes, capture->size, &options, &capture->reader);
    if (status != PERFDATA_OK)
        fail_msg("%s", perfdata_error(capture->reader));
    do
        capture->record = perfdata_next(capture->reader);
    while (capture->record && capture->record->location.offset != offset);
    if (!capture->record)
        fail_msg("the record was not delivered: %s", perfdata_error(capture->reader));
}

void capture_close(struct capture *capture)
{
    if (perfdata_check(capture->reader) != PERFDATA_OK)
        fail_msg("%s", perfdata_error(capture->reader));
    assert_int_equal(perfdata_close(capture->reader), PERFDATA_OK);
}

const perfdata_section *capture_section(const struct capture *capture, perfdata_section_kind kind)
{
    const perfdata_section *section;
    for (size_t i = 0; (section = perfdata_section_at(capture->reader, i)); i++)
        if (section->kind == kind)
            break;
    assert_non_null(section);
    return section;
}
