#include "agent/output/metric.h"

#include "campaign/text.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static int fill(struct scan *scan, struct error *err)
{
    int64_t left = scan->excerpt.length - scan->position;
    size_t wanted = left < SCAN_WINDOW ? (size_t)left : SCAN_WINDOW;
    if (!scan->window)
        scan->window = xcalloc(wanted + 1, 1);
    for (scan->length = 0; scan->length < wanted;) {
        ssize_t count = pread(scan->excerpt.fd, scan->window + scan->length, wanted - scan->length,
                              scan->excerpt.offset + scan->position + (int64_t)scan->length);
        if (count < 0)
            return error_errno(err, "cannot read the output");
        if (count == 0) {
            scan->excerpt.length = scan->position + (int64_t)scan->length;
            break;
        }
        scan->length += (size_t)count;
    }
    return 0;
}

/* Of the three spans that are kept, the last was too near the edge to trust, a match that ends
 * there may start in the second, and the first is what that match can look behind at. */
static int slide(struct scan *scan, struct error *err)
{
    size_t dropped = SCAN_WINDOW - 3 * SCAN_SPAN;
    scan->position += (int64_t)dropped;
    scan->resume = scan->resume > dropped + SCAN_SPAN ? scan->resume - dropped : SCAN_SPAN;
    return fill(scan, err);
}

int scan_next(struct scan *scan, struct pattern_match *match, struct error *err)
{
    if (!scan->window && fill(scan, err) < 0)
        return -1;
    for (;;) {
        bool is_last = scan->position + (int64_t)scan->length >= scan->excerpt.length;
        size_t end = scan->resume;
        int found = pattern_next(scan->pattern, scan->window, scan->length, &end, match, err);
        /* One that began too early for the next window to see is taken as far as it goes. */
        bool too_long = found > 0 && match->text - scan->window < SCAN_WINDOW - 2 * SCAN_SPAN;
        if (found < 0 || is_last || too_long || (found && end <= SCAN_WINDOW - SCAN_SPAN)) {
            scan->resume = end;
            return found;
        }
        if (slide(scan, err) < 0)
            return -1;
    }
}

void scan_free(struct scan *scan)
{
    free(scan->window);
}

/* A median needs all its values in memory, which counts towards each later run's max_rss. */
enum { MOST_VALUES_FOR_MEDIAN = 100000 };

int metric_compile(const struct metric_definition *definition,
                   const struct placeholders *placeholders, struct arena *arena,
                   struct metric *metric, struct error *err)
{
    const char *from = definition->from ? definition->from : "stdout";
    *metric = (struct metric){.definition = definition};
    metric->source =
        arena_keep(arena, placeholder_expand(definition->pattern, TEXT_PATTERN, placeholders, err));
    metric->from = arena_keep(arena, placeholder_expand(from, TEXT_PLAIN, placeholders, err));
    if (metric->source && metric->from)
        metric->pattern = pattern_compile(metric->source, err);
    return metric->pattern ? 0 : error_prefix(err, "metric %s", definition->name);
}

struct match_tally {
    enum take take;
    int64_t count;
    struct printed_number result;
    double *values; /* for a median */
};

static bool takes_last(enum take take)
{
    return take == TAKE_UNSAID || take == TAKE_LAST;
}

static int add_reading(struct match_tally *tally, struct printed_number reading, struct error *err)
{
    struct printed_number *result = &tally->result;
    if (tally->take == TAKE_MEDIAN) {
        if (tally->count > MOST_VALUES_FOR_MEDIAN)
            return error_set(err, ERROR_INVALID,
                             "a median of more than %d matches is not taken; use `take: mean`",
                             MOST_VALUES_FOR_MEDIAN);
        tally->values = xgrow(tally->values, (size_t)tally->count - 1, sizeof *tally->values);
        tally->values[tally->count - 1] = reading.value;
    }
    if (tally->count == 1 || takes_last(tally->take) ||
        (tally->take == TAKE_MIN && reading.value < result->value) ||
        (tally->take == TAKE_MAX && reading.value > result->value))
        *result = reading;
    else if (tally->take != TAKE_MIN && tally->take != TAKE_MAX)
        *result = (struct printed_number){result->value + reading.value,
                                          fmin(result->tick, reading.tick)};
    return 0;
}

static int read_matches(const struct metric *metric, struct excerpt output,
                        struct match_tally *tally, struct error *err)
{
    AUTO_SCAN struct scan scan = {.excerpt = output, .pattern = metric->pattern};
    bool comma_separates = number_comma_separates(metric->source);
    struct pattern_match match;
    int found = 0;
    int outcome = 0;
    for (int64_t seen = 0; (found = scan_next(&scan, &match, err)) > 0; seen++) {
        if (seen < metric->definition->skip || (++tally->count > 1 && tally->take == TAKE_FIRST))
            continue;
        struct printed_number reading;
        outcome = number_read(scan.window, scan.length, match, comma_separates, &reading, err);
        if (outcome == 0)
            outcome = add_reading(tally, reading, err);
        if (outcome < 0 && !takes_last(tally->take))
            break;
    }
    return found < 0 ? -1 : outcome;
}

static int explain_absence(const struct metric *metric, struct excerpt output, struct error *err)
{
    AUTO_FREE char *skipped = xformat(" after the first %d", metric->definition->skip);
    AUTO_FREE char *limit = xformat(" (a match may span %d KiB at most)", SCAN_SPAN / 1024);
    return error_set(err, ERROR_NOT_FOUND, "'%.200s' has no match in %s%s%s", metric->source,
                     metric->from, metric->definition->skip ? skipped : "",
                     output.length > SCAN_WINDOW ? limit : "");
}

int metric_measure(const struct metric *metric, struct excerpt output,
                   struct printed_number *sample, int64_t *matches, struct error *err)
{
    struct match_tally tally = {.take = metric->definition->take};
    int outcome = read_matches(metric, output, &tally, err);
    AUTO_FREE double *values = tally.values;
    *matches = tally.count;
    if (outcome < 0)
        return -1;
    if (!tally.count)
        return explain_absence(metric, output, err);
    *sample = tally.result;
    if (tally.take == TAKE_MEAN)
        sample->value /= (double)tally.count;
    if (tally.take == TAKE_MEDIAN)
        sample->value = summarize(values, (size_t)tally.count, INTERVAL_FIXED).median.value;
    if (!isnan(metric->definition->resolution))
        sample->tick = metric->definition->resolution;
    return isfinite(sample->value) ? 0 : error_set(err, ERROR_INVALID, "the sum is too large");
}
