/* Finding and replacing the parts of a capture, without the reader that is under test. */
#ifndef FUZZ_LAYOUT_H
#define FUZZ_LAYOUT_H

#include "harness/input.h"
#include "perfdata.h"

enum {
    RECORD_HEADER = 8,
    FILE_HEADER = 104,
    FIRST_USER_TYPE = 64,
    SECTION_ENTRY = 16 /* an offset and a size */
};

struct layout {
    bool big_endian, file_mode;
    size_t data_start, data_end;
    size_t feature_count; /* entries of the table at data_end */
};

/* Whatever has no header is taken for bare records, as in a directory's data.N. */
struct layout find_layout(struct span capture);

/* The size of the record at `at` with its payload; 0 if there is no whole one. */
size_t record_size(struct span records, size_t at, bool big_endian);

static inline uint32_t record_type(struct span records, size_t at, bool big_endian)
{
    return pd_load32(records.bytes + at, big_endian);
}

static inline struct span data_of(struct span capture, const struct layout *layout)
{
    return (struct span){capture.bytes + layout->data_start, layout->data_end - layout->data_start};
}

/* Put other records in the data section, and move the features to match. */
void replace_data(struct buffer *capture, struct span records);

/* Give the feature at that place in the table other content, and move the rest to match. */
void replace_feature(struct buffer *capture, size_t index, struct span content);

/* Empty, with NULL bytes, if it lies outside the capture or before the table's end. */
struct span feature_of(struct span capture, const struct layout *layout, size_t index);

#endif
