/* With --tail-synthesize or --overwrite, perf sends a pipe's attrs and features after its samples,
 * which no reader of a stream can use. A salvage reads that tail first. */
#ifndef PERFDATA_INPUT_LATE_HEADER_H
#define PERFDATA_INPUT_LATE_HEADER_H

#include "input/input.h"

/* The pipe's source stands at its header, and is left anywhere. Returns where such a tail starts,
 * or 0. To look, it may take all of the pipe in. */
uint64_t pd_find_late_header(struct pd_reading *reading, struct pd_part pipe);

#endif
