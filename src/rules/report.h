/* Findings, folded by rule, and the verdict that they add up to. Reporting never allocates. */
#ifndef PERFDATA_RULES_REPORT_H
#define PERFDATA_RULES_REPORT_H

#include "base/memory.h"
#include "rules/releases.h"

#include <stdarg.h>

#define PD_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum {
    PD_MESSAGE_SIZE = 320
};

struct pd_finding {
    perfdata_finding public;
    pd_releases blocks;
    char message[PD_MESSAGE_SIZE];
};

/* A zeroed report is an empty one. It points into itself, so it cannot be copied. */
struct pd_report {
    perfdata_status verdict;
    bool halted; /* a limit, a failure or something unsupported: all reading ends */
    bool strict;
    uint64_t target;
    void (*on_finding)(void *user, const perfdata_finding *finding);
    void *user;

    size_t count;
    uint8_t slot[PD_RULE_COUNT]; /* 1 + the rule's index in `findings`, or 0 */
    struct pd_finding findings[PD_RULE_COUNT];
};

/* Where a finding is, and what it adds to the releases that its rule blocks. */
struct pd_site {
    const perfdata_location *location; /* NULL: the start of the input */
    const char *field;
    uint64_t field_offset;
    pd_releases blocks;
};

/* Text from a capture must go through pd_escape() on its way into a message. */
PD_PRINTF(4)
void pd_report(struct pd_report *report, enum pd_rule rule, const perfdata_location *location,
               const char *format, ...);
PD_PRINTF(4)
void pd_report_at(struct pd_report *report, enum pd_rule rule, struct pd_site site,
                  const char *format, ...);
__attribute__((format(printf, 4, 0))) void pd_vreport(struct pd_report *report, enum pd_rule rule,
                                                      struct pd_site site, const char *format,
                                                      va_list arguments);

/* SYSTEM-FAILURE: "cannot ACTION: the error's text". */
void pd_report_errno(struct pd_report *report, const perfdata_location *location,
                     const char *action, int error);
void pd_report_shortage(struct pd_report *report, const perfdata_location *location,
                        const struct pd_shortage *shortage, const char *purpose);

/* Add `later`'s findings, as if they had been reported here. */
void pd_report_merge(struct pd_report *report, const struct pd_report *later);
void pd_report_clear(struct pd_report *report);

/* The first finding that led to the verdict, or NULL. */
const perfdata_finding *pd_report_cause(const struct pd_report *report);

/* Printable ASCII only, shortened to fit. Returns `escaped`. */
const char *pd_escape(char *escaped, size_t capacity, const void *text, size_t size);

/* Allocation that reports its own failure. */
struct pd_heap {
    struct pd_budget *budget;
    struct pd_report *report;
};

void *pd_alloc(struct pd_heap heap, uint64_t size, const char *purpose);
void *pd_alloc_zeroed(struct pd_heap heap, size_t size, const char *purpose);

/* Make room for `count` items in an array, doubling it as needed. Returns the array, or NULL with
 * the old one unharmed. */
void *pd_grow(struct pd_heap heap, void *array, size_t *capacity, uint64_t count, size_t item_size,
              const char *purpose);

#endif
