/* Opening a reader on each kind of input, and closing it. */
#include "api/reader.h"

#include "base/sized.h"
#include "compat/obstacles.h"
#include "input/causes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAIN_FILE "data"

enum {
    KNOWN_FLAGS = 2 * PERFDATA_READ_MAX_LOST - 1
};

static void default_to(uint64_t *option, uint64_t value)
{
    if (*option == 0)
        *option = value;
}

static bool take_options(perfdata_read_options *options, const perfdata_read_options *given,
                         pd_releases *targets)
{
    *options = (perfdata_read_options){0};
    if (given && !pd_copy_sized(options, sizeof *options, given, given->size))
        return false;
    default_to(&options->max_memory, PERFDATA_DEFAULT_MAX_MEMORY);
    default_to(&options->max_window, PERFDATA_DEFAULT_MAX_WINDOW);
    default_to(&options->max_attrs, PERFDATA_DEFAULT_MAX_ATTRS);
    default_to(&options->max_ids, PERFDATA_DEFAULT_MAX_IDS);
    default_to(&options->max_unpacked, PERFDATA_DEFAULT_MAX_UNPACKED);
    return options->flags <= KNOWN_FLAGS && pd_target_set(options->target, options->more_targets,
                                                          options->more_target_count, targets);
}

/* False if one of them is not the id of a warning or a note. */
static bool find_ignored(const perfdata_read_options *options, bool ignored[PD_RULE_SLOTS])
{
    for (size_t i = 0; i < options->ignore_count; i++) {
        const char *id = options->ignore ? options->ignore[i] : NULL;
        size_t rule = 0;
        while (id && rule < PD_RULE_COUNT && strcmp(pd_rules[rule].id, id) != 0)
            rule++;
        if (!id || rule == PD_RULE_COUNT || pd_rules[rule].severity == PERFDATA_ERROR)
            return false;
        ignored[rule] = true;
    }
    return true;
}

static void tell_caller(struct pd_reading *reading)
{
    const perfdata_reader *reader = reading->tick_user;
    const perfdata_read_options *options = reading->options;
    /* A merge reads a directory's files again, once all of the input has been counted. */
    const struct pd_reading *counting =
        reading->allocator.report == &reader->report ? reading : &reader->reading;
    bool size_is_known = reader->source.seekable && !reader->series.count;
    if (options->on_progress)
        options->on_progress(options->user, counting->totals.input_read,
                             size_is_known ? reader->source.origin + reader->source.size +
                                                 reader->directory.size
                                           : 0);
    if (options->keep_going && !options->keep_going(options->user))
        pd_fail(reading->allocator.report, PD_SYSTEM_CANCELLED, NULL, "keep_going() said to stop");
}

static perfdata_status create(bool input_given, const perfdata_read_options *given,
                              perfdata_reader **result)
{
    perfdata_read_options options;
    pd_releases targets;
    bool ignored[PD_RULE_SLOTS] = {0};
    if (result)
        *result = NULL;
    if (!result || !input_given || !take_options(&options, given, &targets) ||
        !find_ignored(&options, ignored))
        return PERFDATA_MISUSE;
    perfdata_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return PERFDATA_LIMIT;
    reader->options = options;
    pd_budget_init(&reader->budget, options.max_memory);
    memcpy(reader->report.ignored, ignored, sizeof ignored);
    reader->report.strict = options.flags & PERFDATA_READ_STRICT;
    pd_report_for_targets(&reader->report, targets);
    reader->report.on_finding = options.on_finding;
    reader->report.on_occurrence = options.on_occurrence;
    reader->report.user = options.user;
    reader->reading = (struct pd_reading){.options = &reader->options,
                                          .allocator = {&reader->budget, &reader->report},
                                          .catalog = &reader->catalog,
                                          .pool = &reader->pool,
                                          .tick = tell_caller,
                                          .tick_user = reader};
    reader->damage.allocator = reader->reading.allocator;
    reader->reading.damage = options.flags & PERFDATA_READ_SALVAGE ? &reader->damage : NULL;
    reader->directory.fd = -1;
    pd_pool_init(&reader->pool);
    pd_source_from_memory(&reader->source, &reader->budget, NULL, 0);
    pd_catalog_init(&reader->catalog, reader->reading.allocator, options.max_attrs,
                    options.max_ids);
    *result = reader;
    return PERFDATA_OK;
}

static perfdata_status open_as_it_is(perfdata_reader *reader)
{
    if (!pd_open_container(&reader->container, &reader->source, &reader->catalog,
                           reader->options.flags & PERFDATA_READ_SALVAGE) ||
        (reader->directory.fd >= 0 &&
         !pd_directory_list(&reader->directory, reader->reading.allocator)))
        return reader->report.verdict;
    pd_assemble_input(reader);
    return reader->checked ? PERFDATA_OK : reader->report.verdict;
}

/* What a plain check makes of the input, with CRLF translation undone or not. */
static perfdata_summary try_reading(perfdata_reader *reader, bool undoes)
{
    perfdata_read_options options = {.size = sizeof options,
                                     .max_memory = reader->options.max_memory,
                                     .max_window = reader->options.max_window,
                                     .max_attrs = reader->options.max_attrs,
                                     .max_ids = reader->options.max_ids,
                                     .max_unpacked = reader->options.max_unpacked,
                                     .keep_going = reader->options.keep_going,
                                     .user = reader->options.user};
    struct pd_crlf crlf = {pd_source_fork(&reader->source), undoes};
    perfdata_summary summary = {.verdict = PERFDATA_LIMIT};
    perfdata_reader *trial;
    struct pd_shortage shortage;
    if (!pd_budget_take(&reader->budget, sizeof *trial, &shortage))
        return summary;
    if (create(true, &options, &trial) == PERFDATA_OK) {
        trial->budget.payer = &reader->budget;
        pd_source_from_callback(&trial->source, &trial->budget, pd_crlf_reader(&crlf));
        (void)open_as_it_is(trial);
        perfdata_status verdict = perfdata_check(trial);
        summary = *perfdata_summary_of(trial);
        summary.verdict = verdict;
        perfdata_close(trial);
    }
    pd_budget_return(&reader->budget, sizeof *trial);
    pd_source_close(&crlf.translated, NULL);
    return summary;
}

/* To look for it, a live pipe would have to be waited for; so that is done only for a salvage. */
static bool is_crlf(perfdata_reader *reader, bool *is_also_cut)
{
    const uint8_t *bytes;
    size_t held = pd_source_peek(&reader->source, PD_PIPE_HEADER_SIZE, &bytes);
    bool is_file = pd_starts_capture(bytes, held) &&
                   pd_load64(bytes + PD_MAGIC_SIZE, bytes[0] != 'P') != PD_PIPE_HEADER_SIZE;
    if (reader->source.file || !(is_file || reader->reading.damage) ||
        !pd_may_be_crlf(&reader->source, &reader->report))
        return false;
    perfdata_summary as_it_is = try_reading(reader, false);
    if (as_it_is.verdict == PERFDATA_OK)
        return false;
    perfdata_summary undone = try_reading(reader, true);
    *is_also_cut = undone.verdict == PERFDATA_TRUNCATED;
    return undone.verdict == PERFDATA_OK || (*is_also_cut && undone.records > as_it_is.records);
}

static perfdata_status open_source(perfdata_reader *reader)
{
    bool is_also_cut;
    if (is_crlf(reader, &is_also_cut)) {
        pd_report(&reader->report, PD_FILE_CRLF, NULL,
                  "every line feed has a carriage return before it, and without those the capture "
                  "is %s",
                  is_also_cut ? "still truncated" : "sound");
        if (!reader->reading.damage)
            return reader->report.verdict;
        reader->crlf = (struct pd_crlf){reader->source, true};
        pd_source_from_callback(&reader->source, &reader->budget, pd_crlf_reader(&reader->crlf));
    }
    return reader->report.failed ? reader->report.verdict : open_as_it_is(reader);
}

/* `file` is the first file's name in locations. */
static perfdata_status open_descriptor(perfdata_reader *reader, int fd, const char *file)
{
    if (fd < 0) {
        pd_fail_errno(&reader->report, &(perfdata_location){.file = file}, "open it", errno);
        return reader->report.verdict;
    }
    pd_source_from_fd(&reader->source, &reader->budget, fd, true);
    reader->source.file = file;
    return open_source(reader);
}

static perfdata_status open_directory(perfdata_reader *reader, int fd)
{
    struct stat status;
    reader->directory.fd = fd;
    int found = fstatat(fd, MAIN_FILE, &status, 0);
    if (found == 0 ? !S_ISREG(status.st_mode) : errno == ENOENT) {
        pd_report(&reader->report, PD_DIR_NO_DATA, NULL, "it has no file named `data`");
        return reader->report.verdict;
    }
    return open_descriptor(reader, openat(fd, MAIN_FILE, O_RDONLY | O_CLOEXEC), MAIN_FILE);
}

perfdata_status perfdata_open(const char *path, const perfdata_read_options *options,
                              perfdata_reader **reader)
{
    perfdata_status status = create(path != NULL, options, reader);
    if (!path || status != PERFDATA_OK)
        return status;
    struct stat about;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, &about) == 0 && S_ISDIR(about.st_mode))
        return open_directory(*reader, fd);
    return open_descriptor(*reader, fd, NULL);
}

perfdata_status perfdata_open_series(const char *const *paths, size_t count,
                                     const perfdata_read_options *options, perfdata_reader **reader)
{
    if (paths && count == 1)
        return perfdata_open(paths[0], options, reader);
    perfdata_status status = create(paths && count, options, reader);
    if (!paths || status != PERFDATA_OK)
        return status;
    if (!pd_series_init(&(*reader)->series, (*reader)->reading.allocator, paths, count))
        return (*reader)->report.verdict;
    return open_descriptor(*reader, open(paths[0], O_RDONLY | O_CLOEXEC),
                           (*reader)->series.paths[0]);
}

perfdata_status perfdata_open_fd(int fd, const perfdata_read_options *options,
                                 perfdata_reader **reader)
{
    perfdata_status status = create(fd >= 0, options, reader);
    if (status != PERFDATA_OK)
        return status;
    pd_source_from_fd(&(*reader)->source, &(*reader)->budget, fd, false);
    return open_source(*reader);
}

perfdata_status perfdata_open_memory(const void *bytes, size_t size,
                                     const perfdata_read_options *options, perfdata_reader **reader)
{
    perfdata_status status = create(bytes || size == 0, options, reader);
    if (status != PERFDATA_OK)
        return status;
    pd_source_from_memory(&(*reader)->source, &(*reader)->budget, bytes, size);
    return open_source(*reader);
}

perfdata_status perfdata_open_io(const perfdata_read_io *io, const perfdata_read_options *options,
                                 perfdata_reader **reader)
{
    perfdata_read_io ours;
    perfdata_status status =
        create(io && pd_copy_sized(&ours, sizeof ours, io, io->size) && ours.read, options, reader);
    if (status != PERFDATA_OK)
        return status;
    pd_source_from_callback(&(*reader)->source, &(*reader)->budget, ours);
    return open_source(*reader);
}

perfdata_status perfdata_close(perfdata_reader *reader)
{
    if (!reader)
        return PERFDATA_OK;
    reader->report.on_finding = reader->report.on_occurrence = NULL;
    pd_report_clear(&reader->report);

    pd_shorten_chain(reader);
    if (reader->checked)
        reader->checked->lent = false;
    pd_stage_close(reader->checked);
    pd_pool_close(&reader->pool);
    pd_spool_close(&reader->spool);
    pd_source_close(&reader->source, &reader->report);
    pd_source_close(&reader->crlf.translated, &reader->report);
    pd_free(&reader->budget, reader->damage.listed);
    pd_directory_free(&reader->directory, &reader->budget);
    pd_series_free(&reader->series, &reader->budget);
    pd_table_free(&reader->trace_formats, &reader->budget);
    pd_catalog_free(&reader->catalog);
    pd_free(&reader->budget, reader->scratch);

    perfdata_status status = reader->report.verdict;
    free(reader);
    return status;
}
