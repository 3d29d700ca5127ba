/* Looking ahead of the source's position, to tell a capture's true records from damage. */
#ifndef PERFDATA_STAGE_LOOKOUT_H
#define PERFDATA_STAGE_LOOKOUT_H

#include "input/input.h"

struct pd_lookout {
    const struct pd_reading *reading;
    struct pd_part part;
    uint64_t time;         /* of the last record that was trusted, or 0 */
    uint64_t earlier_time; /* the one before that */
    uint64_t packed_until; /* before this position, samples are expected in carriers */
    uint64_t work;         /* spent on searching, which must stay in step with the input */
};

enum pd_look {
    PD_LOOKS_LIKE_END, /* of the records, or the start of another capture */
    PD_LOOKS_SOUND,    /* for the capture's own events, to the byte */
    PD_LOOKS_WRAPPED,  /* a carrier whose size perf has let wrap */
    PD_LOOKS_CUT,      /* a record's header, but the input ends inside the record */
    PD_LOOKS_FAULTY,   /* a record's header and a possible size, but not sound */
    PD_LOOKS_MISSIZED, /* a record's header with an impossible size */
    PD_LOOKS_UNKNOWN,  /* a possible size and nothing more */
    PD_LOOKS_LIKE_DAMAGE
};

struct pd_sighting {
    enum pd_look look;
    perfdata_record record; /* its bytes last until the next look */
};

struct pd_sighting pd_look_at(struct pd_lookout *lookout, size_t ahead);

/* zstd stores what it cannot shrink, so a frame may show samples, with pieces left out of them. */
static inline bool pd_may_lie_in_a_frame(const struct pd_lookout *lookout, size_t ahead,
                                         const perfdata_record *record)
{
    return record->type == PERFDATA_RECORD_SAMPLE &&
           lookout->part.source->position + ahead < lookout->packed_until;
}

/* Whether the record at the position can be trusted, by what it is and what follows it. `next` is
 * then what follows. A sound record is trusted at once unless damage follows; any other must also
 * lead to sound records, and hold none. */
bool pd_can_trust(struct pd_lookout *lookout, const struct pd_sighting *here,
                  struct pd_sighting *next);

/* Where true samples start inside the sound record that lies so far ahead, or 0. Samples of one
 * size repeat their bytes at that distance, so a false header in one can start a whole row. Such a
 * row is of other types by chance, or of older samples, which a ring buffer has left in the unused
 * part of stack copies. */
size_t pd_find_hidden_sample(struct pd_lookout *lookout, size_t ahead);

/* The first place from `from` up to `to` bytes ahead where reading can resume; `to` if there is
 * none. That is a carrier that starts a frame, or, unless `frames_only`, enough sound records in a
 * row whose times are likely and whose first hides no sample, or the start of another capture. */
size_t pd_find_resumption(struct pd_lookout *lookout, size_t from, size_t to, bool frames_only);

/* Whether the search may do so much more work. If so, that work is counted. */
bool pd_may_search(struct pd_lookout *lookout, uint64_t work);

#endif
