#include "cli/output.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EVERY_BYTE UINT64_C(0x0101010101010101)

static const char hex_digits[] = "0123456789abcdef";

void out_open(struct out *out, int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    out->fd = fd;
    out->error = 0;
    out->used = 0;
    out->colour =
        isatty(fd) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* Another process may have made a shared pipe non-blocking. */
static bool may_retry(int fd)
{
    struct pollfd ready = {.fd = fd, .events = POLLOUT};
    return (errno == EAGAIN && poll(&ready, 1, -1) >= 0) || errno == EINTR;
}

void out_flush(struct out *out)
{
    for (size_t done = 0; done < out->used && !out->error;) {
        ssize_t written = write(out->fd, out->buffer + done, out->used - done);
        if (written >= 0)
            done += (size_t)written;
        else if (!may_retry(out->fd))
            out->error = errno;
    }
    out->used = 0;
}

int out_close(struct out *out, int status)
{
    out_flush(out);
    if (out->error && out->error != EPIPE)
        cli_complain("cannot write the output: %s", strerror(out->error));
    return out->error ? PERFDATA_IO : status;
}

void out_bytes(struct out *out, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        size_t part = size < OUT_CAPACITY ? size : OUT_CAPACITY;
        memcpy(out_room(out, part), next, part);
        out->used += part;
        next += part;
        size -= part;
    }
}

/* Flushes only if the text does not fit, since a caller may hold a place in the buffer. */
void out_printf(struct out *out, const char *format, ...)
{
    va_list arguments;
    size_t room = OUT_CAPACITY - out->used;
    va_start(arguments, format);
    int length = vsnprintf(out->buffer + out->used, room, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    if ((size_t)length >= room) {
        out_flush(out);
        va_start(arguments, format);
        (void)vsnprintf(out->buffer, OUT_CAPACITY, format, arguments);
        va_end(arguments);
    }
    out->used += length < OUT_CAPACITY ? (size_t)length : OUT_CAPACITY - 1;
}

void out_style(struct out *out, enum out_style style)
{
    static const char *const codes[] = {"\033[0m",    "\033[1m",    "\033[2m", "\033[1;31m",
                                        "\033[1;33m", "\033[1;32m", "\033[36m"};
    if (out->colour)
        out_str(out, codes[style]);
}

/* A dump is mostly numbers, so they are converted eight digits at a time, in the bytes of a word.
 * This writes the last `count` of them. */
static inline void put_digits(struct out *out, uint64_t word, unsigned count)
{
    word <<= 8 * (8 - count);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(out_room(out, sizeof word), &word, sizeof word);
    out->used += count;
}

static inline unsigned significant_digits(uint64_t digits)
{
    return 8 - (unsigned)__builtin_clzll(digits | 1) / 8;
}

/* Each step halves every part of the word, dividing by multiplying. */
static inline uint64_t decimal_digits(uint32_t below_1e8)
{
    uint64_t parts = (uint64_t)(below_1e8 / 10000) << 32 | below_1e8 % 10000;
    uint64_t high = (parts * 10486 >> 20) & 0x7f0000007f;
    parts = high << 16 | (parts - 100 * high);
    high = (parts * 103 >> 10) & 0x000f000f000f000f;
    return high << 8 | (parts - 10 * high);
}

void out_unsigned(struct out *out, uint64_t value)
{
    enum {
        EIGHT_DIGITS = 100000000
    };
    uint32_t lower[2];
    size_t count = 0;
    for (; value >= EIGHT_DIGITS; value /= EIGHT_DIGITS)
        lower[count++] = (uint32_t)(value % EIGHT_DIGITS);
    uint64_t digits = decimal_digits((uint32_t)value);
    put_digits(out, digits + EVERY_BYTE * '0', significant_digits(digits));
    while (count)
        put_digits(out, decimal_digits(lower[--count]) + EVERY_BYTE * '0', 8);
}

void out_signed(struct out *out, int64_t value)
{
    if (value < 0)
        out_char(out, '-');
    out_unsigned(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

static inline void put_hex(struct out *out, uint32_t value, bool padded)
{
    uint64_t digits = (value | (uint64_t)value << 16) & 0x0000ffff0000ffff;
    digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
    digits = (digits | digits << 4) & EVERY_BYTE * 15;
    uint64_t letters = (digits + EVERY_BYTE * 6) >> 4 & EVERY_BYTE;
    put_digits(out, digits + EVERY_BYTE * '0' + letters * ('a' - '0' - 10),
               padded ? 8 : significant_digits(digits));
}

void out_hex(struct out *out, uint64_t value)
{
    memcpy(out_room(out, 2), (const char[]){'0', 'x'}, 2);
    out->used += 2;
    if (value >> 32)
        put_hex(out, (uint32_t)(value >> 32), false);
    put_hex(out, (uint32_t)value, value >> 32);
}

void out_hex_bytes(struct out *out, const uint8_t *bytes, size_t size)
{
    while (size > 0) {
        size_t part = size < OUT_CAPACITY / 4 ? size : OUT_CAPACITY / 4;
        char *digits = out_room(out, 2 * part);
        for (size_t i = 0; i < part; i++) {
            digits[2 * i] = hex_digits[bytes[i] >> 4];
            digits[2 * i + 1] = hex_digits[bytes[i] & 15];
        }
        out->used += 2 * part;
        bytes += part;
        size -= part;
    }
}

void out_grouped(struct out *out, uint64_t value)
{
    uint64_t unit = 1;
    while (value / unit >= 1000)
        unit *= 1000;
    out_unsigned(out, value / unit);
    for (unit /= 1000; unit; unit /= 1000)
        out_printf(out, ",%03u", (unsigned)(value / unit % 1000));
}

void out_count(struct out *out, uint64_t count, const char *noun)
{
    out_grouped(out, count);
    out_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

void out_size(struct out *out, uint64_t bytes)
{
    const char *prefix = "KMGTPE";
    double value = (double)bytes / 1024;
    while (value >= 1024) {
        value /= 1024;
        prefix++;
    }
    if (bytes < 1024)
        out_printf(out, "%u B", (unsigned)bytes);
    else
        out_printf(out, "%.1f %ciB", value, *prefix);
}

/* The length of the UTF-8 character at `bytes`, or 0 if it is not one. */
static size_t decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    size_t length = 2U + (*code >= 0xe0) + (*code >= 0xf0);
    if (*code < 0xc0 || *code > 0xf4 || length > size)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Controls, line separators and the marks that change the direction of text. */
static bool acts_on_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void escape(struct out *out, const uint8_t *bytes, size_t size, bool json)
{
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t length = decode_utf8(bytes + at, size - at, &code);
        if (length && !acts_on_terminal(code)) {
            if (code == '\\' || (json && code == '"'))
                out_char(out, '\\');
            while (length--)
                out_char(out, (char)bytes[at++]);
        } else if (length && json) {
            out_printf(out, "\\u%04x", (unsigned)code);
            at += length;
        } else {
            out_printf(out, "%s\\x%02x", json ? "\\" : "", bytes[at++]);
        }
    }
}

void out_text(struct out *out, const void *text, size_t size)
{
    escape(out, text, size, false);
}

void out_json_text(struct out *out, const void *text, size_t size)
{
    out_char(out, '"');
    escape(out, text, size, true);
    out_char(out, '"');
}
