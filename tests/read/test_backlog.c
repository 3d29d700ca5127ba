/* Items that wait may go to a temporary file, so their copies hold nothing stale. */
#include "stage/backlog.h"
#include "support.h"

enum {
    STALE = 0xa5
};

static const uint8_t bytes[8];

/* These fill member by member, as stages do, and so leave the padding as it was. */
static void fill_location(perfdata_location *location)
{
    location->file = NULL;
    location->offset = location->unpacked_offset = location->record_index = 1;
    location->compressed = true;
}

static void fill_record(perfdata_record *record)
{
    record->bytes = bytes;
    record->size = sizeof bytes;
    record->type = record->misc = 2;
    record->broken = false;
    record->event = NULL;
    fill_location(&record->location);
}

static void fill_run(struct pd_run *run)
{
    run->bytes = bytes;
    run->size = sizeof bytes;
    run->count = run->oldest = run->latest = run->lateness = run->time_at = 3;
    run->event = NULL;
    fill_location(&run->location);
}

/* The copy of an item of that kind which was made over `background`. */
static void copy_over(int background, enum pd_item_kind kind, uint8_t *copy)
{
    struct pd_budget budget;
    struct pd_item item;
    pd_budget_init(&budget, PD_MIB);
    struct pd_backlog backlog = {.allocator = {.budget = &budget}};
    memset(&item, background, sizeof item);
    pd_item_start(&item, kind);
    if (kind == PD_ITEM_RUN)
        fill_run(&item.run);
    if (kind == PD_ITEM_RECORD)
        fill_record(&item.record);
    assert_true(pd_backlog_put(&backlog, &item));
    memcpy(copy, backlog.bytes, sizeof item);
    pd_backlog_free(&backlog);
}

static void a_copy_does_not_depend_on_what_lay_under_the_item(void **state)
{
    static const enum pd_item_kind kinds[] = {PD_ITEM_RECORD, PD_ITEM_RUN, PD_ITEM_FRAME_END,
                                              PD_ITEM_GAP};
    (void)state;
    for (size_t i = 0; i < PD_COUNT(kinds); i++) {
        uint8_t clean[sizeof(struct pd_item)];
        uint8_t stale[sizeof(struct pd_item)];
        copy_over(0, kinds[i], clean);
        copy_over(STALE, kinds[i], stale);
        assert_memory_equal(clean, stale, sizeof clean);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_does_not_depend_on_what_lay_under_the_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
