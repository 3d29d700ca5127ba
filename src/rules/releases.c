#include "rules/releases.h"

#include "base/bytes.h"

#define V(major, minor) PERFDATA_RELEASE(major, minor)
#define OLDEST V(5, 2)
#define NEWEST V(7, 4)
#define ANY UINT64_MAX

/* Linux goes from x.19 to the next major number. */
enum {
    MINORS = 20,
    FIRST_ORDINAL = 5 * MINORS + 2
};

/* Every error blocks all releases; these are the warnings and notes that block some. */
static const struct {
    enum pd_rule rule;
    uint32_t first, last;
} rule_obstacles[] = {
    {PD_DATA_EMPTY, OLDEST, NEWEST},           {PD_PIPE_TEXT, OLDEST, NEWEST},
    {PD_DIR_FEATURE, OLDEST, NEWEST},          {PD_ATTR_MISMATCH, OLDEST, NEWEST},
    {PD_ATTR_READ_ID, OLDEST, NEWEST},         {PD_RECORD_ALIGN, V(7, 2), NEWEST},
    {PD_FEATURE_VALUE, V(7, 2), NEWEST},       {PD_FEATURE_NRCPUS, V(7, 2), NEWEST},
    {PD_ZSTD_FEATURE_MISSING, OLDEST, NEWEST}, {PD_ZSTD_MMAP_LEN, V(7, 2), NEWEST},
    {PD_ZSTD_WINDOW, OLDEST, NEWEST},          {PD_ZSTD_NO_OUTPUT, OLDEST, NEWEST},
    {PD_ZSTD_OVER_MMAP_LEN, OLDEST, NEWEST},   {PD_ZSTD_FRAME_JOIN, OLDEST, V(7, 1)},
    {PD_NEEDS_DIRECTORY, OLDEST, V(5, 17)},    {PD_NEEDS_INNER_SPLIT, OLDEST, V(5, 4)},
};

/* A trait with a value from `low` to `high` blocks the releases from `first` to `last`. */
static const struct {
    enum pd_trait trait;
    uint64_t low, high;
    uint32_t first, last;
} trait_obstacles[] = {
    {PD_TRAIT_FILE_ATTR_SIZE, 113, 120, OLDEST, V(5, 4)},
    {PD_TRAIT_FILE_ATTR_SIZE, 121, 128, OLDEST, V(5, 12)},
    {PD_TRAIT_FILE_ATTR_SIZE, 129, 136, OLDEST, V(6, 2)},
    {PD_TRAIT_FILE_ATTR_SIZE, 137, 144, OLDEST, V(6, 18)},
    {PD_TRAIT_FILE_ATTR_SIZE, 145, 176, OLDEST, V(7, 3)},
    {PD_TRAIT_FILE_ATTR_SIZE, 177, ANY, OLDEST, NEWEST},
    {PD_TRAIT_SAMPLE_BIT, 20, 20, OLDEST, V(5, 4)},
    {PD_TRAIT_SAMPLE_BIT, 21, 21, OLDEST, V(5, 6)},
    {PD_TRAIT_SAMPLE_BIT, 22, 22, OLDEST, V(5, 10)},
    {PD_TRAIT_SAMPLE_BIT, 23, 24, OLDEST, V(5, 11)},
    {PD_TRAIT_READ_FORMAT_BIT, 4, 4, OLDEST, V(5, 19)},
    {PD_TRAIT_BRANCH_BIT, 17, 17, OLDEST, V(5, 6)},
    {PD_TRAIT_BRANCH_BIT, 19, 19, OLDEST, V(6, 7)},
    {PD_TRAIT_SIMD_REGS, 0, 0, OLDEST, V(7, 3)},
    {PD_TRAIT_RECORD_TYPE, 0, 0, OLDEST, NEWEST},
    {PD_TRAIT_RECORD_TYPE, 19, 19, OLDEST, V(5, 6)},
    {PD_TRAIT_RECORD_TYPE, 20, 20, OLDEST, V(5, 8)},
    {PD_TRAIT_RECORD_TYPE, 21, 21, OLDEST, V(5, 15)},
    {PD_TRAIT_RECORD_TYPE, 22, 22, OLDEST, V(6, 18)},
    {PD_TRAIT_RECORD_TYPE, 23, 63, OLDEST, NEWEST},
    {PD_TRAIT_RECORD_TYPE, 82, 82, OLDEST, V(5, 19)},
    {PD_TRAIT_RECORD_TYPE, 83, ANY, OLDEST, V(6, 15)},
    {PD_TRAIT_PIPE_FEATURE, 33, ANY, OLDEST, V(6, 15)},
    {PD_TRAIT_PIPE_END_MARK, 33, ANY, OLDEST, V(6, 15)},
    {PD_TRAIT_ZERO_MMAP_LEN, 0, 0, V(7, 2), V(7, 3)},
    {PD_TRAIT_SWAPPED_RECORD_TYPE, 80, 80, OLDEST, V(7, 1)},
    {PD_TRAIT_SWAPPED_RECORD_TYPE, 83, 83, OLDEST, V(7, 1)},
    {PD_TRAIT_SWAPPED_NO_HOSTNAME, 0, 0, OLDEST, NEWEST},
};

static unsigned index_of(uint32_t release)
{
    return release / 256 * MINORS + release % 256 - FIRST_ORDINAL;
}

static pd_releases span(uint32_t first, uint32_t last)
{
    return (UINT64_C(2) << index_of(last)) - (UINT64_C(1) << index_of(first));
}

uint32_t perfdata_release_at(size_t index)
{
    if (index > index_of(NEWEST))
        return 0;
    return V((index + FIRST_ORDINAL) / MINORS, (index + FIRST_ORDINAL) % MINORS);
}

bool pd_releases_has(pd_releases set, uint64_t release)
{
    return release >= OLDEST && release <= NEWEST && release % 256 < MINORS &&
           (set >> index_of((uint32_t)release) & 1);
}

pd_releases pd_blocked_by_rule(enum pd_rule rule)
{
    perfdata_status verdict = pd_rules[rule].verdict;
    if (rule == PD_TARGET_UNREADABLE)
        return 0;
    if (verdict == PERFDATA_INVALID || verdict == PERFDATA_TRUNCATED)
        return span(OLDEST, NEWEST);
    pd_releases blocked = 0;
    for (size_t i = 0; i < PD_COUNT(rule_obstacles); i++)
        if (rule_obstacles[i].rule == rule)
            blocked |= span(rule_obstacles[i].first, rule_obstacles[i].last);
    return blocked;
}

pd_releases pd_blocked_by_trait(enum pd_trait trait, uint64_t value)
{
    pd_releases blocked = 0;
    for (size_t i = 0; i < PD_COUNT(trait_obstacles); i++)
        if (trait_obstacles[i].trait == trait && value >= trait_obstacles[i].low &&
            value <= trait_obstacles[i].high)
            blocked |= span(trait_obstacles[i].first, trait_obstacles[i].last);
    return blocked;
}
