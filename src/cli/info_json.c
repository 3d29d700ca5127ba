/* `info --json`. schemas/info-1.schema.json describes it. */
#include "cli/info.h"

#include "cli/fields.h"
#include "cli/findings.h"
#include "cli/names.h"

#include <inttypes.h>

static void print_key(struct out *out, const char *key)
{
    out_printf(out, ",\"%s\":", key);
}

static void print_count(struct out *out, const char *key, uint64_t count)
{
    print_key(out, key);
    out_unsigned(out, count);
}

static void print_text_or_null(struct out *out, const char *key, const char *text)
{
    print_key(out, key);
    if (text)
        out_json_str(out, text);
    else
        out_str(out, "null");
}

static void print_feature_field(struct out *out, const struct census *census, const char *key,
                                uint32_t bit, const char *name)
{
    perfdata_field field;
    print_key(out, key);
    if (!feature_field(census, bit, name, &field))
        out_str(out, "null");
    else if (field.kind == PERFDATA_FIELD_TEXT)
        out_json_text(out, field.bytes, (size_t)field.value);
    else
        out_unsigned(out, field.value);
}

struct list {
    struct out *out;
    size_t count;
};

static void next_item(struct list *list)
{
    if (list->count++)
        out_char(list->out, ',');
}

static void print_argument(void *user, const uint8_t *text, size_t size)
{
    struct list *list = user;
    next_item(list);
    out_json_text(list->out, text, size);
}

static void print_origin(struct out *out, const struct census *census)
{
    print_feature_field(out, census, "producer_version", PERFDATA_FEATURE_VERSION, "version");
    print_feature_field(out, census, "hostname", PERFDATA_FEATURE_HOSTNAME, "hostname");
    print_feature_field(out, census, "os_release", PERFDATA_FEATURE_OSRELEASE, "os_release");
    print_feature_field(out, census, "arch", PERFDATA_FEATURE_ARCH, "arch");
    out_str(out, ",\"command\":[");
    visit_feature_texts(census, PERFDATA_FEATURE_CMDLINE, print_argument, &(struct list){out, 0});
    out_char(out, ']');
}

static void print_event(struct out *out, const struct census *census, size_t index)
{
    const perfdata_event *event = perfdata_event_at(census->reader, index);
    const struct event_tally *tally = &census->events[index];
    out_printf(out, "{\"index\":%zu", index);
    print_text_or_null(out, "name", event->name);
    print_count(out, "samples", tally->samples);
    print_count(out, "lost_samples", tally->lost_samples);
    out_str(out, ",\"sample_fields\":[");
    if (event->attr->sample_type) {
        out_char(out, '"');
        print_sample_type(out, event->attr->sample_type, "\",\"");
        out_char(out, '"');
    }
    out_str(out, "],\"ids\":[");
    for (size_t i = 0; i < event->id_count; i++)
        out_printf(out, "%s\"%" PRIu64 "\"", i ? "," : "", event->ids[i]);
    out_char(out, ']');
    if (tally->attr && tally->attr->bytes)
        print_attr_json(out, census->reader, tally->attr);
    out_char(out, '}');
}

static void print_events(struct out *out, const struct census *census)
{
    struct list list = {out, 0};
    out_str(out, ",\"events\":[");
    for (size_t i = 0; i < census->event_count; i++) {
        next_item(&list);
        print_event(out, census, i);
    }
    out_char(out, ']');
}

static void print_tally(struct out *out, const struct type_tally *tally)
{
    print_count(out, "count", tally->count);
    print_count(out, "bytes", tally->bytes);
    out_char(out, '}');
}

static void print_types(struct out *out, const struct census *census)
{
    out_str(out, ",\"record_types\":[");
    for (size_t i = 0; i < census->type_count; i++) {
        const struct type_tally *tally = &census->types[i];
        out_printf(out, "%s{\"type\":\"%s\"", i ? "," : "",
                   record_name(census->reader, tally->type));
        print_count(out, "type_id", tally->type);
        print_tally(out, tally);
    }
    if (census->other_types.count) {
        out_str(out, ",{\"type\":\"UNKNOWN\",\"type_id\":null");
        print_tally(out, &census->other_types);
    }
    out_char(out, ']');
}

static void print_time(struct out *out, const struct census *census)
{
    print_key(out, "time");
    if (census->first_time)
        out_printf(out, "{\"first\":\"%" PRIu64 "\",\"last\":\"%" PRIu64 "\"}", census->first_time,
                   census->last_time);
    else
        out_str(out, "null");
}

static void print_compression(struct out *out, const struct census *census)
{
    const perfdata_summary *summary = census->summary;
    print_key(out, "compression");
    if (!summary->compressed_records) {
        out_str(out, "null");
        return;
    }
    out_printf(out, "{\"records\":%" PRIu64, summary->compressed_records);
    print_feature_field(out, census, "level", PERFDATA_FEATURE_COMPRESSED, "level");
    print_count(out, "frames", summary->frames);
    print_count(out, "packed_bytes", summary->packed_bytes);
    print_count(out, "unpacked_bytes", summary->unpacked_bytes);
    out_printf(out, ",\"ratio\":%.2f}", compression_ratio(summary));
}

static void print_sections(struct out *out, const struct census *census)
{
    out_str(out, ",\"sections\":[");
    for (size_t i = 0; i < census->map.count; i++) {
        const perfdata_section *section = census->map.sections[i];
        out_printf(out, "%s{\"kind\":\"%s\"", i ? "," : "", section_kind_name(section));
        print_text_or_null(out, "name", section->name);
        if (section_is_numbered(section))
            print_count(out, "number", section->number);
        print_count(out, "offset", section->offset);
        print_count(out, "size", section->size);
        out_printf(out, ",\"broken\":%s}", section->broken ? "true" : "false");
    }
    out_char(out, ']');
}

static void print_features(struct out *out, const struct census *census)
{
    struct list list = {out, 0};
    out_str(out, ",\"features\":{");
    for (uint32_t bit = 0; bit < FEATURE_BITS; bit++) {
        const perfdata_section *feature = perfdata_feature(census->reader, bit);
        if (!feature)
            continue;
        next_item(&list);
        out_char(out, '"');
        print_feature_name(out, feature);
        out_str(out, "\":");
        print_section_fields_json(out, census->reader, feature);
    }
    out_char(out, '}');
}

void print_info_json(struct out *out, const struct census *census)
{
    const perfdata_summary *summary = census->summary;
    out_char(out, '{');
    print_summary_json(out, census->path, census->reader, summary);
    print_count(out, "files", summary->files);
    print_count(out, "input_bytes", summary->input_bytes);
    print_origin(out, census);
    print_time(out, census);
    print_count(out, "lost_records", census->lost_records);
    print_count(out, "lost_samples", census->lost_samples);
    print_compression(out, census);
    print_events(out, census);
    print_types(out, census);
    print_sections(out, census);
    print_features(out, census);
    out_str(out, "}\n");
}
