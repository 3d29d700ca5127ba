/* Records and features copied field by field, with other values, for another attr or in another
 * byte order. Only what a layout names is copied, and padding becomes zeros. */
#ifndef PERFDATA_TOOLKIT_RECODE_H
#define PERFDATA_TOOLKIT_RECODE_H

#include "pipeline/stage.h"

/* May change a number's `value`, point text or bytes elsewhere, or leave bytes out by making their
 * `value` 0. Text may change its length if it is a feature's string or ends a record's body. */
typedef void pd_field_editor(void *user, perfdata_field *field);

struct pd_recoder {
    const struct pd_catalog *input;
    pd_field_editor *edit_field;                        /* may be NULL */
    void (*edit_attr)(void *user, perfdata_attr *attr); /* for EVENT_DESC; may be NULL */
    void *user;

    struct pd_allocator allocator;
    struct pd_buffer out; /* the last result */
    perfdata_section section;
    uint64_t *scratch;
    struct pd_bytes stack_id; /* hiperf's, of the last sample that was decoded */
};

/* It writes in the byte order of that reading's capture, which is also its first input. */
struct pd_recoder pd_recoder_for(const struct pd_reading *reading);
void pd_recoder_free(struct pd_recoder *recoder);

/* Those that return a bool are false after a failure, for lack of memory. */

/* All of a SAMPLE, or the sample_id of another record. The arrays are the caller's to change. */
bool pd_decode_record(struct pd_recoder *recoder, const perfdata_record *record,
                      perfdata_sample *sample);

/* Replace a record by its copy, which takes all of a SAMPLE or the sample_id of another kernel
 * record from `sample`, laid out by `plan`. A copy that is too long for a record gets size 0. */
bool pd_recode_record(struct pd_recoder *recoder, perfdata_record *record,
                      const struct pd_plan *plan, perfdata_sample *sample);
/* Fails, on `blame`, if the copy has size 0. */
bool pd_copy_fits(const perfdata_record *copy, struct pd_report *blame);

/* Replace the feature that an item holds by its copy. */
bool pd_recode_feature(struct pd_recoder *recoder, struct pd_item *item);

/* An entry of the BUILD_ID feature as a record. Its size is 0 if the name lacks an end. */
perfdata_record pd_build_id_as_record(struct pd_bytes entry);

#endif
