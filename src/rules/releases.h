/* Which perf releases refuse a capture, or lose records from it, because of what it holds. */
#ifndef PERFDATA_RULES_RELEASES_H
#define PERFDATA_RULES_RELEASES_H

#include "rules/rules.h"

/* A set of releases: bit i stands for perfdata_release_at(i). */
typedef uint64_t pd_releases;

bool pd_releases_has(pd_releases set, uint64_t release);

/* Those that stumble on any breach of the rule. */
pd_releases pd_blocked_by_rule(enum pd_rule rule);

/* What only some releases read. Each comes with a value. */
enum pd_trait {
    PD_TRAIT_FILE_ATTR_SIZE,      /* attr.size */
    PD_TRAIT_PIPE_ATTR_SIZE,      /* attr.size */
    PD_TRAIT_SAMPLE_BIT,          /* the number of a sample_type bit */
    PD_TRAIT_READ_FORMAT_BIT,     /* likewise, when samples hold counters */
    PD_TRAIT_BRANCH_BIT,          /* likewise, when samples hold branches */
    PD_TRAIT_SIMD_REGS,           /* 0 */
    PD_TRAIT_RECORD_TYPE,         /* the type */
    PD_TRAIT_PIPE_FEATURE,        /* feat_id */
    PD_TRAIT_PIPE_END_MARK,       /* feat_id */
    PD_TRAIT_ZERO_MMAP_LEN,       /* 0 */
    PD_TRAIT_SWAPPED_RECORD_TYPE, /* the type, in a big-endian capture */
    PD_TRAIT_SWAPPED_NO_HOSTNAME, /* 0; big-endian, compressed, and without HOSTNAME */
};

pd_releases pd_blocked_by_trait(enum pd_trait trait, uint64_t value);

#endif
