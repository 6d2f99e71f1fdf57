#include "agent/output/metric.h"

#include "agent/output/scan.h"
#include "campaign/text.h"
#include "stats/summary.h"

#include <math.h>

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
