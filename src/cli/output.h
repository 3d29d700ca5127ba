/* Buffered text and JSON output. Text from a capture goes through out_text or out_json_text. */
#ifndef PERFDATA_CLI_OUTPUT_H
#define PERFDATA_CLI_OUTPUT_H

#include "cli/cli.h"

#include <string.h>

enum {
    OUT_CAPACITY = 64 * 1024
};

struct out {
    int fd;
    int error; /* errno of the first failed write; later output is dropped */
    bool colour;
    size_t used;
    char buffer[OUT_CAPACITY];
};

enum out_style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_YELLOW,
    STYLE_GREEN,
    STYLE_CYAN
};

/* Colour is on for a terminal, unless NO_COLOR is set. */
void out_open(struct out *out, int fd);
void out_flush(struct out *out);

/* Flush, and return `status`; after a failed write, complain and return PERFDATA_IO. */
int out_close(struct out *out, int status);

/* Room for `size` bytes, at most OUT_CAPACITY. Add what you wrote to out->used. */
static inline char *out_room(struct out *out, size_t size)
{
    if (size > OUT_CAPACITY - out->used)
        out_flush(out);
    return out->buffer + out->used;
}

static inline void out_char(struct out *out, char character)
{
    *out_room(out, 1) = character;
    out->used++;
}

void out_bytes(struct out *out, const void *bytes, size_t size);

static inline void out_str(struct out *out, const char *text)
{
    out_bytes(out, text, strlen(text));
}

CLI_PRINTF(2) void out_printf(struct out *out, const char *format, ...);
void out_style(struct out *out, enum out_style style);
void out_unsigned(struct out *out, uint64_t value);
void out_signed(struct out *out, int64_t value);
void out_hex(struct out *out, uint64_t value);                          /* 0x1a8 */
void out_hex_bytes(struct out *out, const uint8_t *bytes, size_t size); /* 01a8 */
void out_grouped(struct out *out, uint64_t value);                      /* 1,024 */
void out_count(struct out *out, uint64_t count, const char *noun);      /* 1,024 samples */
void out_size(struct out *out, uint64_t bytes);                         /* 1.5 MiB */

/* Controls, characters that reorder text and invalid UTF-8 become \xNN; a backslash is doubled. */
void out_text(struct out *out, const void *text, size_t size);

/* A quoted JSON string. An invalid UTF-8 byte becomes the four characters \xNN. */
void out_json_text(struct out *out, const void *text, size_t size);

static inline void out_text_str(struct out *out, const char *text)
{
    out_text(out, text, strlen(text));
}

static inline void out_json_str(struct out *out, const char *text)
{
    out_json_text(out, text, strlen(text));
}

#endif
