#define _GNU_SOURCE /* memmem */
#include <string.h>

#include "harness/input.h"

struct input split_input(const uint8_t *bytes, size_t size)
{
    struct input input = {.capture = {bytes ? bytes : (const uint8_t *)"", size}};
    size_t mark = sizeof input.knobs.mark;
    if (bytes && size >= sizeof input.knobs && memcmp(bytes + size - mark, KNOBS_MARK, mark) == 0) {
        input.capture.size -= sizeof input.knobs;
        memcpy(&input.knobs, bytes + input.capture.size, sizeof input.knobs);
    }
    return input;
}

struct span next_file(struct span *rest)
{
    struct span file = *rest;
    const uint8_t *end = memmem(rest->bytes, rest->size, FILE_BREAK, strlen(FILE_BREAK));
    *rest = (struct span){0};
    if (end) {
        size_t size = (size_t)(end - file.bytes);
        *rest = (struct span){end + strlen(FILE_BREAK), file.size - size - strlen(FILE_BREAK)};
        file.size = size;
    }
    return file;
}

void replace_bytes(struct buffer *buffer, size_t at, size_t removed, const void *added, size_t size)
{
    REQUIRE(at <= buffer->size && removed <= buffer->size - at);
    size_t total = buffer->size - removed + size;
    if (!buffer->bytes || total > buffer->capacity) {
        buffer->capacity = 2 * total + 64;
        uint8_t *bytes = realloc(buffer->bytes, buffer->capacity);
        REQUIRE(bytes);
        buffer->bytes = bytes;
    }
    memmove(buffer->bytes + at + size, buffer->bytes + at + removed, buffer->size - at - removed);
    if (added)
        memcpy(buffer->bytes + at, added, size);
    else
        memset(buffer->bytes + at, 0, size);
    buffer->size = total;
}

void append(struct buffer *buffer, const void *bytes, size_t size)
{
    replace_bytes(buffer, buffer->size, 0, bytes, size);
}
