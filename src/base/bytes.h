/* Loads and stores in either byte order, at any alignment, on any host. */
#ifndef PERFDATA_BASE_BYTES_H
#define PERFDATA_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PD_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define PD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PD_KIB ((size_t)1024)
#define PD_MIB (1024 * PD_KIB)

static inline uint16_t pd_load16(const uint8_t *bytes, bool big_endian)
{
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return big_endian == PD_HOST_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

static inline uint32_t pd_load32(const uint8_t *bytes, bool big_endian)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return big_endian == PD_HOST_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static inline uint64_t pd_load64(const uint8_t *bytes, bool big_endian)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return big_endian == PD_HOST_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

/* A number of 0 to 8 bytes. */
static inline uint64_t pd_load(const uint8_t *bytes, size_t size, bool big_endian)
{
    if (size == 8)
        return pd_load64(bytes, big_endian);
    if (size == 4)
        return pd_load32(bytes, big_endian);
    if (size == 2)
        return pd_load16(bytes, big_endian);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static inline void pd_store(uint8_t *bytes, size_t size, uint64_t value, bool big_endian)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static inline bool pd_all_zero(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i])
            return false;
    return true;
}

static inline uint64_t pd_align8(uint64_t size)
{
    return (size + 7) & ~UINT64_C(7);
}

static inline unsigned pd_count_bits(uint64_t mask)
{
    return (unsigned)__builtin_popcountll(mask);
}

/* The lesser of a size in memory and a size in a file. */
static inline size_t pd_at_most(size_t size, uint64_t limit)
{
    return limit < size ? (size_t)limit : size;
}

#endif
