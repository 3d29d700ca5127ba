/* Compressing and decompressing a run of records with libzstd alone. */
#ifndef FUZZ_PACKING_H
#define FUZZ_PACKING_H

#include "harness/layout.h"

/* Append `records` with each run of kernel records compressed. The seed plans the cuts, flushes,
 * frame ends, checksums and record types. Packing stops at the first record that is not plain and
 * whole, and the rest is copied. */
void pack_records(struct buffer *out, struct span records, bool big_endian, uint64_t seed);

/* Append `records` with the compressed ones replaced by their content. Returns false if there are
 * none, or libzstd refuses them, or they come to more than `limit` bytes. */
bool unpack_records(struct buffer *out, struct span records, bool big_endian, size_t limit);

#endif
