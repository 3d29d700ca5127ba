#include "harness/layout.h"

enum {
    PIPE_HEADER = 16,
    DATA_OFFSET_AT = 40,
    DATA_SIZE_AT = 48,
    FEATURE_BITS_AT = 72
};

struct layout find_layout(struct span capture)
{
    struct layout layout = {.data_end = capture.size};
    if (capture.size < PIPE_HEADER)
        return layout;
    layout.big_endian = memcmp(capture.bytes, "2ELIFREP", 8) == 0;
    if (!layout.big_endian && memcmp(capture.bytes, "PERFILE2", 8) != 0)
        return layout;
    layout.data_start = PIPE_HEADER;
    if (pd_load64(capture.bytes + 8, layout.big_endian) == PIPE_HEADER ||
        capture.size < FILE_HEADER)
        return layout;

    uint64_t start = pd_load64(capture.bytes + DATA_OFFSET_AT, layout.big_endian);
    uint64_t size = pd_load64(capture.bytes + DATA_SIZE_AT, layout.big_endian);
    layout.file_mode = true;
    layout.data_start = start < FILE_HEADER ? FILE_HEADER : pd_at_most(capture.size, start);
    layout.data_end = layout.data_start + pd_at_most(capture.size - layout.data_start, size);
    for (size_t at = FEATURE_BITS_AT; at < FILE_HEADER; at++)
        layout.feature_count += pd_count_bits(capture.bytes[at]);
    layout.feature_count =
        pd_at_most(layout.feature_count, (capture.size - layout.data_end) / SECTION_ENTRY);
    return layout;
}

size_t record_size(struct span records, size_t at, bool big_endian)
{
    size_t room = records.size - at;
    if (room < RECORD_HEADER)
        return 0;
    size_t size = pd_load16(records.bytes + at + 6, big_endian);
    if (size < RECORD_HEADER || size > room)
        return 0;
    uint32_t type = record_type(records, at, big_endian);
    uint64_t payload = 0;
    if (type == PERFDATA_RECORD_AUXTRACE && size >= RECORD_HEADER + 8)
        payload = pd_load64(records.bytes + at + RECORD_HEADER, big_endian);
    else if (type == PERFDATA_RECORD_HEADER_TRACING_DATA && size >= RECORD_HEADER + 4)
        payload = pd_load32(records.bytes + at + RECORD_HEADER, big_endian);
    return payload <= room - size ? size + (size_t)payload : 0;
}

/* Add `change`, modulo 2^64, to the offset of each feature that starts at `from` or later. */
static void move_features(struct buffer *capture, const struct layout *layout, size_t from,
                          uint64_t change)
{
    for (size_t i = 0; i < layout->feature_count; i++) {
        uint8_t *entry = capture->bytes + layout->data_end + i * SECTION_ENTRY;
        uint64_t offset = pd_load64(entry, layout->big_endian);
        if (offset >= from)
            pd_store(entry, 8, offset + change, layout->big_endian);
    }
}

void replace_data(struct buffer *capture, struct span records)
{
    struct layout layout = find_layout(span_of(capture));
    size_t old_size = layout.data_end - layout.data_start;
    move_features(capture, &layout, layout.data_end, (uint64_t)records.size - old_size);
    if (layout.file_mode)
        pd_store(capture->bytes + DATA_SIZE_AT, 8, records.size, layout.big_endian);
    replace_bytes(capture, layout.data_start, old_size, records.bytes, records.size);
}

struct span feature_of(struct span capture, const struct layout *layout, size_t index)
{
    const uint8_t *entry = capture.bytes + layout->data_end + index * SECTION_ENTRY;
    uint64_t offset = pd_load64(entry, layout->big_endian);
    uint64_t size = pd_load64(entry + 8, layout->big_endian);
    if (offset < layout->data_end + layout->feature_count * SECTION_ENTRY ||
        offset > capture.size || size > capture.size - offset)
        return (struct span){0};
    return (struct span){capture.bytes + offset, (size_t)size};
}

void replace_feature(struct buffer *capture, size_t index, struct span content)
{
    struct layout layout = find_layout(span_of(capture));
    struct span old = feature_of(span_of(capture), &layout, index);
    size_t offset = (size_t)(old.bytes - capture->bytes);
    uint8_t *entry = capture->bytes + layout.data_end + index * SECTION_ENTRY;
    move_features(capture, &layout, offset + old.size, (uint64_t)content.size - old.size);
    pd_store(entry, 8, offset, layout.big_endian);
    pd_store(entry + 8, 8, content.size, layout.big_endian);
    replace_bytes(capture, offset, old.size, content.bytes, content.size);
}
