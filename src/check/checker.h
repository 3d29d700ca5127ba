/* The rules for the records of one stream, in the order in which they come. */
#ifndef PERFDATA_CHECK_CHECKER_H
#define PERFDATA_CHECK_CHECKER_H

#include "check/header.h"
#include "check/times.h"
#include "frame/records.h"
#include "frame/split.h"

/* Set the first three members and leave the rest zero. */
struct pd_checker {
    struct pd_catalog *catalog;
    struct pd_report *report;
    bool adds_to_catalog; /* if not, the catalog is only read, and threads may share it */

    struct pd_times times;

    /* A record that simpleperf has split. */
    bool in_split;
    struct pd_split split;
    perfdata_location split_location;
};

/* Check a whole record other than a compressed one, given its bytes, header and location. Sets its
 * event and time, and returns whether it is sound. */
bool pd_check_record(struct pd_checker *checker, perfdata_record *record);

/* Take a run as a whole. False if its samples must be checked one by one. */
bool pd_check_run(struct pd_checker *checker, const struct pd_run *run);

/* Whether an attr or feature record counts: only as a plain record of the pipe itself. */
bool pd_takes_effect(const struct pd_checker *checker, const perfdata_record *record);

/* The rules that also hold for carriers. */
void pd_check_type(struct pd_checker *checker, const perfdata_record *record);
void pd_check_alignment(struct pd_checker *checker, const perfdata_record *record);

void pd_report_size_too_small(struct pd_report *report, const perfdata_location *location,
                              uint32_t size);

/* The stream has ended as it should. */
void pd_check_end(struct pd_checker *checker);

/* Which event a kernel record belongs to; NULL, with a finding, if that cannot be told. */
const struct pd_event *pd_find_event(struct pd_checker *checker, const perfdata_record *record);

/* The id that keeps a record with its event in a copy that leaves out the junk: that of its
 * sample_id, unless the event was told by one in the junk. */
uint64_t pd_id_for_copy(const struct pd_catalog *catalog, const perfdata_record *record,
                        uint64_t trailer_id);

#endif
