/* Rewriting a capture under the invariants that always hold. */
#ifndef FUZZ_REWRITING_H
#define FUZZ_REWRITING_H

#include "harness/outcome.h"

perfdata_write_options chosen_write_options(const struct knobs *knobs);

/* Read what a finished writer left in `fd`, which must be valid and have the counts it gave. */
void read_written(int fd, const perfdata_writer *writer, struct outcome *outcome);

/* Rewrite from the reader, and close it. `input` is the outcome of reading the same capture. */
void check_rewrite(perfdata_reader *reader, const struct outcome *input, const struct knobs *knobs,
                   bool repair);

#endif
