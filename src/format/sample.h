/* The layouts that an event's attr decides: a SAMPLE, counter values and the sample_id trailer. */
#ifndef PERFDATA_FORMAT_SAMPLE_H
#define PERFDATA_FORMAT_SAMPLE_H

#include "format/plan.h"
#include "format/walk.h"

enum {
    PD_REGS_ABI_SIMD = 4
};

extern const struct pd_bit_field pd_branch_flag_bits[];

/* Each fills in the fields that it meets; arrays only if the walk has scratch space. */
void pd_walk_sample(struct pd_walk *w, perfdata_sample *sample);
void pd_walk_counters(struct pd_walk *w, perfdata_sample *sample);
void pd_walk_trailer(struct pd_walk *w, perfdata_sample *sample);

#endif
