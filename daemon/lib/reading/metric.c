#include "reading/metric.h"

#include "core/definition/metric.h"
#include "core/syntax/groups.h"
#include "core/syntax/unit.h"
#include "core/syntax/wildcard.h"
#include "reading/document.h"
#include "stats/summary.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* A median needs all its values in memory. */
enum { MOST_VALUES_FOR_MEDIAN = 100000 };
enum { LONGEST_MEMBER = 100 };

static struct pattern *compile_widened(const char *source)
{
    AUTO_FREE char *wider = groups_widened(source);
    return wider ? pattern_compile(wider, IGNORED) : NULL;
}

static void prepare_readers(struct metric *metric, struct arena *arena)
{
    const char *source = metric->pattern ? metric->source : NULL;
    int groups = metric->pattern && metric->is_family ? pattern_groups(metric->pattern) : 0;
    metric->readers = arena_zeroed(arena, (size_t)groups + 1, sizeof(void *));
    if (!groups)
        *metric->readers = quantity_reader_new(arena, source, NULL, metric->definition->unit);
    for (int group = 1; group <= groups; group++) {
        enum group_role role = pattern_role(metric->pattern, group);
        if (role == GROUP_VALUE || role == GROUP_COLUMN)
            metric->readers[group] =
                quantity_reader_new(arena, source, pattern_group_name(metric->pattern, group),
                                    metric->definition->unit);
    }
}

int metric_compile(const struct metric_definition *definition,
                   const struct placeholders *placeholders, struct arena *arena,
                   struct metric *metric, struct error *err)
{
    *metric = (struct metric){.definition = definition, .source = definition->expression};
    if (definition->expression)
        return 0;
    const char *from = definition->from ? definition->from : "stdout";
    const char *source = definition->path ? definition->path : definition->pattern;
    enum text_kind kind = definition->path ? TEXT_PLAIN : TEXT_PATTERN;
    metric->source =
        arena_keep(arena, placeholder_expand(source ? source : "", kind, placeholders, err));
    metric->from = arena_keep(arena, placeholder_expand(from, TEXT_PLAIN, placeholders, err));
    if (!metric->source || !metric->from ||
        (!definition->path && !(metric->pattern = pattern_compile(metric->source, err))))
        return error_prefix(err, "metric %s", definition->name);
    if (is_wildcard(from))
        metric->wildcard =
            arena_keep(arena, placeholder_expand(from, TEXT_PATTERN, placeholders, err));
    metric->is_family =
        metric->pattern ? pattern_is_family(metric->pattern) : path_is_family(metric->source);
    metric->has_unit_group = metric->pattern && strstr(metric->source, "unit");
    metric->widened = metric->pattern ? compile_widened(metric->source) : NULL;
    AUTO_FREE char *spelt = metric->pattern ? groups_unit(metric->source) : NULL;
    metric->lacks_unit = !definition->unit && !spelt;
    metric->is_undirected = !definition->unit && !definition->better &&
                            definition->total != SAID_YES && !unit_rate(spelt);
    prepare_readers(metric, arena);
    return 0;
}

bool metric_reads_file(const struct metric *metric)
{
    return metric->from && !string_equals(metric->from, "stdout") &&
           !string_equals(metric->from, "stderr");
}

/* ---- Tallies ---- */

static enum take take_of(const struct measurement *measurement)
{
    enum take take = measurement->metric->definition->take;
    return take ? take : TAKE_LAST;
}

static void add_reading(struct measurement *measurement, struct match_tally *tally,
                        struct quantity reading)
{
    enum take take = take_of(measurement);
    struct quantity *result = &tally->result;
    if (take == TAKE_MEDIAN) {
        tally->values = xgrow(tally->values, (size_t)tally->count - 1, sizeof *tally->values);
        tally->values[tally->count - 1] = reading.value;
        measurement->has_failed = ++measurement->held > MOST_VALUES_FOR_MEDIAN;
        if (measurement->has_failed)
            error_record(&measurement->failure, ERROR_INVALID,
                         "a median of more than %d matches is not taken; use `take: mean`",
                         MOST_VALUES_FOR_MEDIAN);
    }
    reading.is_converted = result->is_converted =
        reading.is_converted || (result->is_converted && take != TAKE_LAST);
    if (tally->count == 1 || take == TAKE_LAST ||
        (take == TAKE_MIN && reading.value < result->value) ||
        (take == TAKE_MAX && reading.value > result->value)) {
        *result = reading;
    } else if (take != TAKE_MIN && take != TAKE_MAX) {
        result->value += reading.value;
        result->scale = result->scale == reading.scale ? reading.scale : 0;
        if (result->base != reading.base && !string_equals(result->base, reading.base))
            result->base = "";
        result->tick = reading.tick < result->tick ? reading.tick : result->tick;
    }
}

static bool wants_reading(const struct measurement *measurement, struct match_tally *tally)
{
    if (!tally->fault)
        return true;
    if (take_of(measurement) != TAKE_LAST)
        return false;
    free(tally->fault);
    tally->fault = NULL;
    return true;
}

/* `reading` is NULL if it has failed. `scan` holds the text around `at`. */
static void note_reading(struct measurement *measurement, struct match_tally *tally,
                         const struct quantity *reading, const struct error *err,
                         const struct scan *scan, const char *at)
{
    if (reading)
        add_reading(measurement, tally, *reading);
    else
        tally->fault = xstrdup(err->message);
    if (measurement->quotes_lines &&
        (!tally->line || !reading || tally->result.value == reading->value)) {
        free(tally->line);
        tally->line = scan_quote(scan, at);
    }
}

static void read_capture(struct measurement *measurement, struct match_tally *tally,
                         const struct scan *scan, const struct capture *capture)
{
    if (!wants_reading(measurement, tally))
        return;
    struct quantity reading;
    struct error err;
    bool is_read =
        quantity_read(capture->reader, (struct pattern_match){scan->window, scan->length},
                      capture->value, capture->unit, &reading, &err) == 0;
    if (is_read)
        tally->read_until = scan->position + (int64_t)reading.end;
    note_reading(measurement, tally, is_read ? &reading : NULL, &err, scan, capture->value.text);
}

/* Of its value, as a program that writes a file again may spell 1.50 as 1.5. */
static uint64_t mark_of(struct pattern_match match)
{
    AUTO_FREE char *text = xstrndup(match.text ? match.text : "", match.length);
    char *rest;
    double number = strtod(text, &rest);
    uint64_t mark;
    memcpy(&mark, &number, sizeof mark);
    for (; *rest; rest++)
        mark = (mark ^ (unsigned char)*rest) * 0x100000001b3;
    return mark;
}

/* Counts a match, and returns whether the sample may depend on it. */
static bool count_match(const struct measurement *measurement, struct match_tally *tally,
                        struct pattern_match match)
{
    if (measurement->only_marks) {
        tally->marks = xgrow(tally->marks, (size_t)tally->count, sizeof *tally->marks);
        tally->marks[tally->count++] = mark_of(match);
        return false;
    }
    if (tally->carried) {
        tally->carried--;
        return false;
    }
    if (tally->skipped < measurement->metric->definition->skip) {
        tally->skipped++;
        return false;
    }
    return ++tally->count == 1 || take_of(measurement) != TAKE_FIRST;
}

int measurement_sample(const struct measurement *measurement, struct match_tally *tally,
                       struct quantity *sample, struct error *err)
{
    if (tally->fault)
        return error_set(err, ERROR_INVALID, "%s", tally->fault);
    *sample = tally->result;
    if (take_of(measurement) == TAKE_MEAN)
        sample->value /= (double)tally->count;
    if (take_of(measurement) == TAKE_MEDIAN)
        sample->value = summarize(tally->values, (size_t)tally->count, INTERVAL_FIXED).median.value;
    if (!isnan(measurement->metric->definition->resolution))
        sample->tick = measurement->metric->definition->resolution;
    return isfinite(sample->value) ? 0 : error_set(err, ERROR_INVALID, "the sum is too large");
}

static void tally_free(struct match_tally *tally)
{
    free(tally->values);
    free(tally->marks);
    free(tally->fault);
    free(tally->line);
}

void measurement_free(struct measurement *measurement)
{
    tally_free(&measurement->single);
    FOR_EACH_VALUE (tally, measurement->members)
        tally_free(tally);
    table_free(&measurement->members);
    text_free(&measurement->name);
}

/* ---- Members ---- */

/* A table's headings and rules match its pattern too, and are no rows. What a program prints in
 * place of a number is a row, and a fault. */
static bool is_cell(struct pattern_match cell)
{
    size_t blanks = 0;
    while (blanks < cell.length && isspace((unsigned char)cell.text[blanks]))
        blanks++;
    size_t signs = blanks;
    while (signs < cell.length && !isalnum((unsigned char)cell.text[signs]))
        signs++;
    const char *rest = cell.text + signs;
    size_t length = cell.length - signs;
    if (!length)
        return blanks < cell.length && cell.text[blanks] == '*';
    bool is_word = length > 3 && isalpha((unsigned char)rest[3]);
    return isdigit((unsigned char)*rest) || (length == 8 && !strncasecmp(rest, "infinity", 8)) ||
           (length >= 3 && !is_word &&
            (!strncasecmp(rest, "nan", 3) || !strncasecmp(rest, "inf", 3)));
}

/* Its words, with one blank between them. */
static void append_name(struct text *member, struct pattern_match name)
{
    const char *end = name.text + name.length;
    for (const char *word = name.text, *after; word < end; word = after + 1) {
        for (after = word; after < end && (unsigned char)*after > ' ' && *after != '\x7f';)
            after++;
        if (after > word && member->length)
            text_append_char(member, ' ');
        text_append_utf8(member, word, (size_t)(after - word));
    }
}

/* `column` may be NULL. Gives NULL if the row has no name, or the family fails. */
static struct match_tally *member_tally(struct measurement *measurement, struct pattern_match name,
                                        const char *column)
{
    struct text *member = &measurement->name;
    text_truncate(member, 0);
    append_name(member, name);
    if (column && member->length)
        text_append_char(member, '.');
    if (column)
        text_append(member, column);
    struct match_tally *tally =
        member->length ? TABLE_GET(measurement->members, member->data) : NULL;
    if (tally || !member->length)
        return tally;
    if (member->length <= LONGEST_MEMBER && TABLE_COUNT(measurement->members) < MOST_MEMBERS)
        return TABLE_PUT(&measurement->members, member->data);
    measurement->has_failed = true;
    if (member->length > LONGEST_MEMBER)
        error_record(&measurement->failure, ERROR_INVALID,
                     "the name '%.60s...' is longer than the limit of %d bytes; capture less of it",
                     member->data, LONGEST_MEMBER);
    else
        error_record(&measurement->failure, ERROR_INVALID,
                     "'%s' would be one more than the limit of %d members in a family; match "
                     "fewer names",
                     member->data, MOST_MEMBERS);
    return NULL;
}

/* ---- Patterns ---- */

static void take_match(struct measurement *measurement, struct match_tally *tally,
                       const struct scan *scan, int group, struct pattern_match value)
{
    const struct metric *metric = measurement->metric;
    /* (\d+) matches twice in 1m15s, and each match stands for the whole. */
    if (!tally || scan->position + (value.text - scan->window) < tally->read_until ||
        !count_match(measurement, tally, value))
        return;
    struct capture capture = {metric->readers[group], .value = value};
    if (metric->has_unit_group)
        capture.unit = pattern_capture(measurement->search.pattern, GROUP_UNIT);
    if (take_of(measurement) == TAKE_LAST)
        tally->pending = capture;
    else
        read_capture(measurement, tally, scan, &capture);
}

static bool is_ornament(const struct metric *metric, const struct scan *scan, int group,
                        struct pattern_match value)
{
    return value.length && *value.text == '*' &&
           quantity_is_ornament(metric->readers[group],
                                (struct pattern_match){scan->window, scan->length}, value);
}

static void take_row(struct measurement *measurement, const struct scan *scan)
{
    const struct pattern *pattern = measurement->search.pattern;
    struct pattern_match name = pattern_capture(pattern, GROUP_NAME);
    for (int group = 1; group <= pattern_groups(pattern) && !measurement->has_failed; group++) {
        enum group_role role = pattern_role(pattern, group);
        struct pattern_match cell = pattern_group(pattern, group);
        if ((role != GROUP_VALUE && role != GROUP_COLUMN) || !cell.text || !is_cell(cell) ||
            is_ornament(measurement->metric, scan, group, cell))
            continue;
        const char *column =
            role == GROUP_COLUMN || !name.text ? pattern_group_name(pattern, group) : NULL;
        take_match(measurement, member_tally(measurement, name, column), scan, group, cell);
    }
}

static void read_pending(struct measurement *measurement, struct match_tally *tally,
                         const struct scan *scan)
{
    if (tally->pending.reader)
        read_capture(measurement, tally, scan, &tally->pending);
    tally->pending.reader = NULL;
}

void measurement_scan(struct measurement *measurement, const struct scan *scan)
{
    const struct metric *metric = measurement->metric;
    bool widens = metric->widened && groups_need_widening(scan->window, scan->length);
    measurement->search.pattern = widens ? metric->widened : metric->pattern;
    struct pattern_match match;
    while (!measurement->has_failed) {
        int found = scan_match(scan, &measurement->search, &match, &measurement->failure);
        measurement->has_failed = found < 0;
        if (found <= 0)
            break;
        if (measurement->metric->is_family)
            take_row(measurement, scan);
        else if (!is_ornament(measurement->metric, scan, 0, match))
            take_match(measurement, &measurement->single, scan, 0, match);
    }
    read_pending(measurement, &measurement->single, scan);
    FOR_EACH_VALUE (tally, measurement->members)
        read_pending(measurement, tally, scan);
}

/* ---- Paths ---- */

static void take_scalar(void *context, const char *member, char *scalar, size_t length)
{
    struct measurement *measurement = context;
    struct pattern_match whole = {.text = scalar, .length = length};
    bool is_family = measurement->metric->is_family;
    if (measurement->has_failed || (is_family && !is_cell(whole)))
        return;
    struct pattern_match name = {.text = member, .length = strlen(member)};
    struct match_tally *tally =
        is_family ? member_tally(measurement, name, NULL) : &measurement->single;
    if (!tally || !count_match(measurement, tally, whole) || !wants_reading(measurement, tally))
        return;
    const char *path = measurement->metric->source;
    const char *star = strstr(path, ".*");
    star = *path == '*' ? path : star ? star + 1 : NULL;
    AUTO_FREE char *keys =
        star && is_family ? xformat("%.*s%s%s", (int)(star - path), path, member, star + 1) : NULL;
    struct quantity reading;
    struct error err;
    bool is_read = quantity_read_scalar(*measurement->metric->readers, keys ? keys : path, whole,
                                        &reading, &err) == 0;
    note_reading(measurement, tally, is_read ? &reading : NULL, &err,
                 &(struct scan){.window = scalar, .length = length}, scalar);
}

void measurement_parse(struct measurement *measurement, struct excerpt document)
{
    struct error err;
    if (document_select(document, measurement->metric->source, take_scalar, measurement, &err) == 0)
        return;
    measurement->has_failed = true;
    measurement->failure = err;
}
