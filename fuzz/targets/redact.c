/* A redacted capture has no text and no bytes of its input's, and its samples are where they were.
 */
#include "harness/tools.h"

#include <ctype.h>

static perfdata_status redact(void *user, perfdata_writer *writer,
                              const perfdata_rewrite_options *how)
{
    const perfdata_read_options options = quick_options(0);
    perfdata_reader *reader = open_bytes(*(const struct span *)user, &options);
    perfdata_status status = perfdata_redact(reader, writer, 0, how);
    close_reader(reader);
    return status;
}

static bool starts_with(const perfdata_field *field, const char *start)
{
    return field->value >= strlen(start) && memcmp(field->bytes, start, strlen(start)) == 0;
}

static bool is_stand_in(const perfdata_field *field)
{
    static const char *const stems[] = {"host-", "word-",  "thread-",         "event-",
                                        "file-", "[file-", "/redacted/file-", "/cgroup-"};
    for (size_t i = 0; i < PD_COUNT(stems); i++) {
        size_t at = strlen(stems[i]);
        if (!starts_with(field, stems[i]))
            continue;
        while (at < field->value && isdigit(field->bytes[at]))
            at++;
        return field->value - at <= strlen(".ko");
    }
    return false;
}

/* What the kernel and perf call things. */
static bool may_be_generic(const perfdata_field *field)
{
    bool is_mapping = strcmp(field->name, "filename") == 0 || strcmp(field->name, "name") == 0;
    if (is_mapping && (starts_with(field, "[") || starts_with(field, "//anon") ||
                       starts_with(field, "__entry_SYSCALL")))
        return field->value <= strlen("__entry_SYSCALL_64_trampoline");
    for (size_t i = 0; i < field->value; i++)
        if (!isalnum(field->bytes[i]) && !strchr("-_:/{}.", field->bytes[i]))
            return false;
    return strstr("name unit arch version", field->name) || !field->value;
}

static void require_harmless(void *user, const perfdata_field *field)
{
    (void)user;
    size_t size = (size_t)field->value;
    if (field->kind == PERFDATA_FIELD_TEXT) {
        REQUIRE(is_stand_in(field) || may_be_generic(field));
    } else if (field->kind == PERFDATA_FIELD_BYTES || field->kind == PERFDATA_FIELD_PADDING) {
        size_t numbered = !strcmp(field->name, "build_id") ? 8
                          : !strcmp(field->name, "raw")    ? 2
                                                           : 0;
        REQUIRE(size <= numbered || pd_all_zero(field->bytes + numbered, size - numbered));
    }
}

static void require_no_leak(struct span output)
{
    perfdata_reader *reader = open_fed(FROM_MEMORY, output, NULL);
    for (const perfdata_record *record; (record = perfdata_next(reader));) {
        REQUIRE(!record->payload_size || record->type == PERFDATA_RECORD_HEADER_TRACING_DATA);
        perfdata_visit_record(reader, record, require_harmless, NULL);
    }
    for (uint32_t bit = 0; bit < 256; bit++)
        if (perfdata_feature(reader, bit) && bit != PERFDATA_FEATURE_TRACING_DATA)
            perfdata_visit_section(reader, perfdata_feature(reader, bit), require_harmless, NULL);
    close_reader(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = begin_run(bytes, size);
    struct product product = use_tool(redact, &input.capture, &input.knobs);
    struct buffer output = product.capture;
    if (output.size) {
        struct meaning before = meaning_of_samples(input.capture, NULL);
        struct meaning after = meaning_of_samples(span_of(&output), NULL);
        REQUIRE(after.samples == before.samples && after.moments == before.moments);
        REQUIRE(!before.is_regular || after.tasks == before.tasks || product.replay_may_differ ||
                before.has_address_as_offset);
        require_no_leak(span_of(&output));
    }
    free(output.bytes);
    return 0;
}
