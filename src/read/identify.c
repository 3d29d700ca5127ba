#include "read/identify.h"

#include "format/header.h"
#include "format/records.h"

#define LOOKAHEAD (64 * PD_KIB)

static const struct {
    size_t at;
    const char *magic;
    const char *description;
} other_kinds[] = {
    {0, "\x1f\x8b",
     "gzip data (hiperf -z writes that); unpack it with `gzip -dc FILE > perf.data`"},
    {0, "\xfd\x37zXZ", "xz data; unpack it with `xz -dc FILE > perf.data`"},
    {0, "\x28\xb5\x2f\xfd", "zstd data; unpack it with `zstd -dc FILE > perf.data`"},
    {0, "BZh", "bzip2 data; unpack it with `bzip2 -dc FILE > perf.data`"},
    {0, "\x04\x22\x4d\x18", "lz4 data; unpack it with `lz4 -dc FILE > perf.data`"},
    {0, "PK\x03\x04", "a zip archive; unpack it with `unzip FILE`"},
    {257, "ustar", "a tar archive; unpack it with `tar -xf FILE`"},
    {0, "\177ELF", "an ELF program or library"},
};

static bool starts_like(const uint8_t *bytes, size_t size, const char *magic)
{
    return memcmp(bytes, magic, pd_at_most(size, PD_MAGIC_SIZE)) == 0;
}

static bool starts_like_capture(const uint8_t *bytes, size_t size)
{
    return starts_like(bytes, size, "PERFILE2") || starts_like(bytes, size, "2ELIFREP");
}

/* `perf script` puts a time such as "1234.567890:" on each sample's line. */
static bool has_timestamp(const uint8_t *bytes, size_t size)
{
    size_t digits = 0;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == ':' && digits >= 6 && digits < i && bytes[i - digits - 1] == '.')
            return true;
        digits = bytes[i] >= '0' && bytes[i] <= '9' ? digits + 1 : 0;
    }
    return false;
}

static const char *other_kind(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < PD_COUNT(other_kinds); i++) {
        size_t length = strlen(other_kinds[i].magic);
        if (size >= other_kinds[i].at + length &&
            memcmp(bytes + other_kinds[i].at, other_kinds[i].magic, length) == 0)
            return other_kinds[i].description;
    }
    if (pd_text_length(bytes, size) < size || !memchr(bytes, '\n', size))
        return NULL;
    return has_timestamp(bytes, size)
               ? "text from `perf script`, which cannot be turned back into a capture"
               : "text, not a capture";
}

static void skip_as_text(struct pd_source *source, struct pd_report *report, const char *file,
                         const uint8_t *text, size_t size, bool ends_input)
{
    /* perf takes the text for a record of at least this size, and ends quietly if that is cut. */
    const size_t least_size = '\t' << 8 | '\t';
    pd_releases blocks = ends_input && size < least_size ? 0 : pd_every_release();
    char escaped[100];
    const uint8_t *line_end = memchr(text + 1, '\n', size - 1);
    const perfdata_location location = {.file = file, .offset = source->position};
    pd_report_at(
        report, PD_PIPE_TEXT, (struct pd_site){.location = &location, .blocks = blocks},
        "%zu bytes of text stand between records: \"%s\"", size,
        pd_escape(escaped, sizeof escaped, text, line_end ? (size_t)(line_end - text) : size));
    source->position += size;
    source->mark = 0;
}

/* Where a pipe header follows lines of text, or 0. */
static size_t pipe_after_text(const uint8_t *bytes, size_t size)
{
    size_t length = pd_text_length(bytes, size);
    for (size_t at = 4; at <= length && at + PD_PIPE_HEADER_SIZE <= size; at++)
        if (bytes[at - 1] == '\n' && starts_like_capture(bytes + at, PD_MAGIC_SIZE) &&
            pd_load64(bytes + at + PD_MAGIC_SIZE, bytes[at] != 'P') == PD_PIPE_HEADER_SIZE)
            return at;
    return 0;
}

static bool starts_like_record(const uint8_t *bytes, size_t size)
{
    if (size < PD_RECORD_HEADER_SIZE)
        return false;
    uint32_t type = pd_load32(bytes, bytes[0] == 0);
    return pd_kernel_layout(type) || pd_is_carrier(type);
}

static void report_stranger(struct pd_report *report, const char *file, const uint8_t *bytes,
                            size_t size)
{
    const perfdata_location start = {.file = file};
    const char *kind = other_kind(bytes, size);
    char escaped[48];
    if (starts_like(bytes, size, "PERFFILE") || starts_like(bytes, size, "ELIFFREP"))
        pd_report(report, size < PD_MAGIC_SIZE ? PD_HEADER_CUT : PD_FILE_VERSION_1, &start,
                  "it starts like the magic PERFFILE, not PERFILE2");
    else if (kind)
        pd_report(report, PD_FILE_FOREIGN, &start, "this is %s", kind);
    else
        pd_report(report, PD_FILE_MAGIC, &start, "it starts with \"%s\", not \"PERFILE2\"%s",
                  pd_escape(escaped, sizeof escaped, bytes, pd_at_most(size, PD_MAGIC_SIZE)),
                  starts_like_record(bytes, size)
                      ? "; if it is a data.N file of `perf record --threads`, give its directory"
                      : "");
}

bool pd_find_magic(struct pd_source *source, struct pd_report *report, const char *file,
                   bool *big_endian)
{
    const uint8_t *bytes;
    size_t size = pd_source_peek(source, PD_MAGIC_SIZE, &bytes);
    if (!starts_like_capture(bytes, size)) {
        size = pd_at_most(pd_source_peek(source, LOOKAHEAD, &bytes), LOOKAHEAD);
        size_t text_size = pipe_after_text(bytes, size);
        if (text_size == 0) {
            if (!pd_source_failed(source, report, file))
                report_stranger(report, file, bytes, size);
            return false;
        }
        skip_as_text(source, report, file, bytes, text_size, false);
        bytes += text_size;
    }
    *big_endian = size && bytes[0] != 'P';
    return true;
}

bool pd_skip_text(struct pd_source *source, struct pd_report *report, const char *file,
                  bool big_endian)
{
    const uint8_t *bytes;
    if (pd_source_held(source, &bytes) < 4 || pd_text_length(bytes, 4) < 4)
        return false;
    size_t size = 0;
    size_t length = 0;
    /* Ask for no more than is needed: a live pipe may have nothing more to give yet. */
    while (length == size && size < LOOKAHEAD) {
        size = pd_at_most(pd_source_peek(source, length + 1, &bytes), LOOKAHEAD);
        if (size == length)
            break;
        length += pd_text_length(bytes + length, size - length);
    }
    /* The type of a little-endian record that follows can itself look like text. */
    if (!big_endian && length < size && bytes[length] == 0 && bytes[length - 2] == '\n')
        length--;
    if (length < size && bytes[length - 1] != '\n')
        return false;
    skip_as_text(source, report, file, bytes, length, length == size);
    return true;
}
