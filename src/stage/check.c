#include "stage/stages.h"

#include "check/checker.h"
#include "format/records.h"

struct check {
    struct pd_stage stage;
    struct pd_checker checker;
    bool drops_payload; /* of a broken record */
    bool has_met_a_time;

    /* A run whose samples need a closer look. */
    struct pd_run doubtful;
    bool doubtful_awaits_checksum;
};

/* In a pipe, a record may bring an event or a feature. */
static void check_header_record(struct check *check, struct pd_item *item)
{
    const struct pd_catalog *catalog = check->checker.catalog;
    size_t known_sections = catalog->section_count;
    bool is_attr = item->record.type == PERFDATA_RECORD_HEADER_ATTR;
    if (!pd_check_record(&check->checker, &item->record)) {
        item->kind = PD_ITEM_BROKEN;
        /* Without its event, later records would be given to the wrong one. */
        if (is_attr)
            check->stage.flow = PD_CUT;
    } else if (is_attr) {
        item->kind = PD_ITEM_EVENT;
        item->event = &catalog->events[catalog->event_count - 1]->public;
    } else {
        item->kind = PD_ITEM_FEATURE;
        item->feature = catalog->section_count > known_sections
                            ? &catalog->sections[known_sections]->public
                            : NULL;
    }
}

static void check_record(struct check *check, struct pd_item *item)
{
    perfdata_record *record = &item->record;
    if ((record->type == PERFDATA_RECORD_HEADER_ATTR ||
         record->type == PERFDATA_RECORD_HEADER_FEATURE) &&
        pd_takes_effect(&check->checker, record))
        check_header_record(check, item);
    else if (!pd_check_record(&check->checker, record))
        item->kind = PD_ITEM_BROKEN;
    else
        pd_count_losses(&check->stage.reading->totals.losses, check->checker.catalog, record);
    record->broken = item->kind == PD_ITEM_BROKEN;
    check->drops_payload =
        record->broken && !(check->stage.reading->options->flags & PERFDATA_READ_BROKEN);
}

static void compare_header(struct check *check)
{
    if (check->checker.adds_to_catalog)
        pd_compare_header(check->checker.catalog);
}

/* Returns whether the item goes on. */
static bool check_carrier(struct check *check, struct pd_item *item)
{
    compare_header(check);
    pd_check_type(&check->checker, &item->record);
    if (item->record.type == PERFDATA_RECORD_COMPRESSED2 &&
        item->packed.extent == PD_PACKED_AS_STATED)
        pd_check_alignment(&check->checker, &item->record);
    if (item->record.broken)
        item->kind = PD_ITEM_BROKEN;
    return item->record.broken || check->stage.reading->options->flags & PERFDATA_READ_CARRIERS;
}

static bool check_item(struct check *check, struct pd_item *item)
{
    if (item->kind == PD_ITEM_RUN && !pd_check_run(&check->checker, &item->run)) {
        check->doubtful = item->run;
        check->doubtful_awaits_checksum = item->awaits_checksum;
        return false;
    }
    if (item->kind == PD_ITEM_CARRIER)
        return check_carrier(check, item);
    if (item->kind == PD_ITEM_RECORD)
        check_record(check, item);
    return item->kind != PD_ITEM_PAYLOAD || !check->drops_payload;
}

static void count(struct check *check, const struct pd_item *item)
{
    struct pd_totals *totals = &check->stage.reading->totals;
    totals->records += pd_item_records(item);
    totals->samples += pd_item_samples(item);
    if (pd_item_time(item))
        check->has_met_a_time = true;
    else if (check->has_met_a_time)
        totals->late_untimed +=
            pd_item_samples(item) || pd_is_record_of(item, PD_RECORD_KSYMBOL) ||
            (item->kind == PD_ITEM_RECORD && pd_describes_a_task(item->record.type));
}

static enum pd_flow next_unchecked(struct check *check, struct pd_item *item)
{
    bool from_run = check->doubtful.count;
    enum pd_flow flow = pd_pull_after(check->stage.upstream, &check->doubtful, item);
    if (from_run)
        item->awaits_checksum = check->doubtful_awaits_checksum;
    return flow;
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct check *check = (struct check *)stage;
    enum pd_flow flow;
    while ((flow = next_unchecked(check, item)) == PD_ITEM) {
        if (check_item(check, item)) {
            count(check, item);
            stage->reading->survey.lateness = check->checker.times.lateness;
            return PD_ITEM;
        }
    }
    if (flow != PD_FAILED)
        compare_header(check);
    if (flow == PD_END)
        pd_check_end(&check->checker);
    return flow;
}

struct pd_stage *pd_check_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                bool adds_to_catalog)
{
    struct check *check = PD_NEW_STAGE(struct check, reading, upstream, next, NULL);
    if (!check)
        return NULL;
    check->checker = (struct pd_checker){.catalog = reading->catalog,
                                         .report = reading->allocator.report,
                                         .adds_to_catalog = adds_to_catalog};
    return &check->stage;
}
