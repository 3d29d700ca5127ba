/* The checked records of one file or pipe, in the order in which their last byte is met. */
#ifndef PERFDATA_READ_STREAM_H
#define PERFDATA_READ_STREAM_H

#include "check/checker.h"
#include "read/unpack.h"

/* What reading has covered. Those of several streams add up. */
struct pd_totals {
    uint64_t records, samples, input;
    uint64_t passed_over; /* input bytes, after damage */
    struct pd_unpack_totals zstd;
    bool incomplete;
};

/* It points into itself, so it cannot be moved. */
struct pd_stream {
    struct pd_source source;
    struct pd_outer outer;
    struct pd_checker checker;
    struct pd_unpack unpack;
    uint32_t flags;
    bool continues; /* its compressed data goes on in another file */

    /* Called now and then with the input position. Returning false ends the stream. */
    bool (*tick)(void *user, uint64_t position);
    void *tick_user;
    uint64_t next_tick;

    perfdata_record record;
    bool ended, incomplete;
    uint64_t earlier_input; /* in the files before, if it has continued */

    /* Salvage. */
    uint64_t passed_over;
    bool seeking_frame;
    uint64_t damaged_frame; /* the first one, by its count from 1, since this was last cleared */
    uint64_t trusted_until; /* an offset, after a splice; 0 otherwise */
};

/* Then open stream->source, and call pd_stream_start(). */
void pd_stream_init(struct pd_stream *stream, struct pd_catalog *catalog, struct pd_report *report,
                    const perfdata_read_options *options);
void pd_stream_start(struct pd_stream *stream, struct pd_container container, const char *file);

/* NULL at the end. */
const perfdata_record *pd_stream_next(struct pd_stream *stream);
void pd_stream_drain(struct pd_stream *stream);

/* Pass the sound SAMPLE records that come next and are at hand, and return their size. They last
 * until the stream goes on. Not for salvage, which must see each record. */
size_t pd_stream_take_samples(struct pd_stream *stream, const uint8_t **bytes);

void pd_stream_add_totals(const struct pd_stream *stream, struct pd_totals *totals);
void pd_stream_close_source(struct pd_stream *stream);
void pd_stream_free(struct pd_stream *stream);

#endif
