#include "cli/fields.h"
#include "cli/names.h"

#include <stdio.h>

enum {
    INDENT = 4,
    SHORT_BYTES = 32,
    WRAP_AFTER = 80, /* columns; a record's first line is never wrapped, for the sake of grep */
    LINE_ROOM = 256,
    LABEL_ROOM = 40,
    LABEL_BITS = 10
};

/* What is worked out once for each field name. Names are static, so the pointer is the key. */
struct label {
    const char *name;
    enum meaning meaning;
    size_t length;
    char text[LABEL_ROOM]; /* " name=" */
};

struct text_printer {
    struct out *out;
    uint32_t record_type;
    bool whole;
    bool skip_next;
    bool line_is_spent; /* a list or group has ended on it */
    bool on_first_line;
    size_t line_start; /* in the output buffer */
    struct nesting nesting;
};

static void fill_label(struct label *label, const char *name)
{
    label->name = name;
    label->meaning = meaning_of(name);
    snprintf(label->text, sizeof label->text, " %s=", name);
    label->length = strlen(label->text);
}

static inline const struct label *label_of(const char *name)
{
    static struct label labels[1 << LABEL_BITS];
    struct label *label =
        &labels[(uint64_t)(uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LABEL_BITS)];
    while (label->name != name && label->name && label + 1 < labels + (1 << LABEL_BITS))
        label++;
    if (label->name != name)
        fill_label(label, name);
    return label;
}

void print_number(struct out *out, const perfdata_field *field)
{
    if (field->kind == PERFDATA_FIELD_HEX)
        out_hex(out, field->value);
    else if (field->kind == PERFDATA_FIELD_SIGNED)
        out_signed(out, (int64_t)field->value);
    else
        out_unsigned(out, field->value);
}

void print_quoted(struct out *out, const uint8_t *text, size_t size)
{
    out_char(out, '"');
    const uint8_t *quote;
    while (size && (quote = memchr(text, '"', size))) {
        size_t before = (size_t)(quote - text);
        out_text(out, text, before);
        out_str(out, "\\\"");
        text = quote + 1;
        size -= before + 1;
    }
    out_text(out, text, size);
    out_char(out, '"');
}

static void print_bytes(const struct text_printer *printer, const perfdata_field *field)
{
    bool cut = !printer->whole && field->value > SHORT_BYTES;
    out_hex_bytes(printer->out, field->bytes, cut ? SHORT_BYTES : (size_t)field->value);
    if (!field->value)
        out_str(printer->out, "\"\"");
    if (cut) {
        out_str(printer->out, "...(");
        out_unsigned(printer->out, field->value);
        out_str(printer->out, " bytes)");
    }
}

static inline void print_value(const struct text_printer *printer, const perfdata_field *field,
                               enum meaning meaning)
{
    if (field->kind == PERFDATA_FIELD_TEXT)
        print_quoted(printer->out, field->bytes, (size_t)field->value);
    else if (field->kind == PERFDATA_FIELD_BYTES)
        print_bytes(printer, field);
    else if (meaning != MEANING_NONE && has_meaning(meaning, field->value))
        print_meaning(printer->out, meaning, field->value, printer->record_type);
    else
        print_number(printer->out, field);
}

/* How far the lines of a level are indented. A list's groups stand in the place of the list. */
static uint32_t indent_of(const struct nesting *nesting, uint32_t depth)
{
    uint32_t indent = 0;
    for (uint32_t i = 1; i <= depth; i++)
        indent += !nesting->levels[i - 1].is_list;
    return indent;
}

/* Start a line, but for its last space: every field brings its own. */
static void new_line(struct text_printer *printer, uint32_t indent)
{
    size_t size = (size_t)INDENT * indent;
    char *line = out_room(printer->out, size + LINE_ROOM); /* so no flush comes before the wrap */
    printer->line_start = printer->out->used;
    printer->on_first_line = false;
    memset(line, ' ', size);
    line[0] = '\n';
    printer->out->used += size;
    printer->line_is_spent = false;
}

/* "name:" or "name[2]:", on a line of its own, for the level that was just entered. */
static void print_heading(struct text_printer *printer)
{
    const struct nesting *nesting = &printer->nesting;
    const struct level *parent = &nesting->levels[nesting->depth - 1];
    new_line(printer, indent_of(nesting, nesting->depth));
    out_char(printer->out, ' ');
    out_str(printer->out, nesting->levels[nesting->depth].name);
    if (parent->is_list) {
        out_char(printer->out, '[');
        out_unsigned(printer->out, parent->count);
        out_char(printer->out, ']');
    }
    out_char(printer->out, ':');
}

static inline void wrap(struct text_printer *printer)
{
    if (printer->line_is_spent ||
        (!printer->on_first_line && printer->out->used - printer->line_start > WRAP_AFTER))
        new_line(printer, indent_of(&printer->nesting, printer->nesting.depth) + 1);
}

static inline void print_name(struct text_printer *printer, const struct label *label)
{
    wrap(printer);
    memcpy(out_room(printer->out, LABEL_ROOM), label->text, LABEL_ROOM);
    printer->out->used += label->length;
}

static void end_level(struct text_printer *printer, const perfdata_field *field)
{
    struct level ended = *nesting_level(&printer->nesting);
    nesting_step(&printer->nesting, field);
    if (ended.is_list && !ended.count) {
        print_name(printer, label_of(ended.name));
        out_str(printer->out, "[]");
    } else {
        printer->line_is_spent = true;
    }
}

/* A word of bit-fields is shown whole, and then only the parts of it that are set. */
static bool is_clear_bit(const perfdata_field *field)
{
    return field->size == 0 && field->value == 0 && field->kind == PERFDATA_FIELD_UNSIGNED;
}

static inline void print_scalar(struct text_printer *printer, const perfdata_field *field)
{
    struct level *level = nesting_level(&printer->nesting);
    if (printer->skip_next || is_clear_bit(field)) {
        printer->skip_next = false;
        return;
    }
    const struct label *label = label_of(field->name);
    if (level->is_list) {
        if (level->count == 0)
            print_heading(printer);
        wrap(printer);
        out_char(printer->out, ' ');
    } else {
        print_name(printer, label);
    }
    level->count++;
    print_value(printer, field, label->meaning);
}

static void visit(void *user, const perfdata_field *field)
{
    struct text_printer *printer = user;
    switch (field->kind) {
    case PERFDATA_FIELD_PADDING:
        break;
    case PERFDATA_FIELD_END:
        end_level(printer, field);
        break;
    case PERFDATA_FIELD_LIST: /* its label waits for the first item, which may be a group */
        nesting_step(&printer->nesting, field);
        break;
    case PERFDATA_FIELD_GROUP:
        nesting_step(&printer->nesting, field);
        print_heading(printer);
        break;
    default:
        print_scalar(printer, field);
    }
}

void print_record_fields(struct out *out, const perfdata_reader *reader,
                         const perfdata_record *record, bool whole)
{
    struct text_printer printer; /* not zeroed: its levels are many, and this is per record */
    printer.out = out;
    printer.record_type = record->type;
    printer.whole = whole;
    printer.skip_next = true;
    printer.line_is_spent = false;
    printer.on_first_line = true;
    printer.line_start = 0;
    nesting_start(&printer.nesting);
    perfdata_visit_record(reader, record, visit, &printer);
    out_char(out, '\n');
}

void print_section_fields(struct out *out, const perfdata_reader *reader,
                          const perfdata_section *section)
{
    struct text_printer printer = {.out = out, .on_first_line = true};
    perfdata_visit_section(reader, section, visit, &printer);
    out_char(out, '\n');
}
