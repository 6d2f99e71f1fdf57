#include "agent/output/metric.h"

#include "agent/output/scan.h"
#include "campaign/text.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* A median needs all its values in memory, which counts towards each later run's max_rss. */
enum { MOST_VALUES_FOR_MEDIAN = 100000 };

int metric_compile(const char *name, json_object *definition, const struct bindings *bindings,
                   struct metric *metric, struct error *err)
{
    static const char *const takes[] = {NULL,  "last", "first", "min",
                                        "max", "sum",  "mean",  "median"};
    const char *pattern = field_text(definition, "pattern");
    const char *from = field_text(definition, "from");
    int take = string_index(field_text(definition, "take"), takes, COUNT_OF(takes));
    *metric = (struct metric){.name = xstrdup(name),
                              .take = take < 0 ? TAKE_UNSAID : (enum take)take,
                              .skip = field_int(definition, "skip", 0),
                              .resolution = field_number(definition, "resolution"),
                              .optional = field_bool(definition, "optional")};
    metric->source = placeholder_expand(pattern ? pattern : "", TEXT_PATTERN, bindings, err);
    metric->from = placeholder_expand(from ? from : "stdout", TEXT_PLAIN, bindings, err);
    if (metric->source && metric->from)
        metric->pattern = pattern_compile(metric->source, err);
    return metric->pattern ? 0 : error_prefix(err, "metric %s", name);
}

void metric_free(struct metric *metric)
{
    free(metric->name);
    free(metric->source);
    pattern_destroy(metric->pattern);
    free(metric->from);
}

struct tally {
    enum take take;
    int64_t count;
    struct reading result;
    double *values; /* for a median */
};

static bool takes_last(enum take take)
{
    return take == TAKE_UNSAID || take == TAKE_LAST;
}

static int add_reading(struct tally *tally, struct reading reading, struct error *err)
{
    struct reading *result = &tally->result;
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
        *result = (struct reading){result->value + reading.value, fmin(result->tick, reading.tick)};
    return 0;
}

static int tally_matches(const struct metric *metric, struct excerpt output, struct tally *tally,
                         struct error *err)
{
    AUTO_SCAN struct scan scan = {.excerpt = output, .pattern = metric->pattern};
    bool comma_separates = number_comma_separates(metric->source);
    struct pattern_match match;
    int found = 0;
    int outcome = 0;
    for (int64_t seen = 0; (found = scan_next(&scan, &match, err)) > 0; seen++) {
        if (seen < metric->skip || (++tally->count > 1 && metric->take == TAKE_FIRST))
            continue;
        struct reading reading;
        outcome = number_read(scan.window, scan.length, match, comma_separates, &reading, err);
        if (outcome == 0)
            outcome = add_reading(tally, reading, err);
        if (outcome < 0 && !takes_last(metric->take))
            break;
    }
    return found < 0 ? -1 : outcome;
}

static int explain_absence(const struct metric *metric, struct excerpt output, struct error *err)
{
    AUTO_FREE char *skipped = xformat(" after the first %lld", (long long)metric->skip);
    AUTO_FREE char *limit = xformat(" (a match may span %d KiB at most)", SCAN_SPAN / 1024);
    return error_set(err, ERROR_NOT_FOUND, "'%.200s' has no match in %s%s%s", metric->source,
                     metric->from, metric->skip ? skipped : "",
                     output.length > SCAN_WINDOW ? limit : "");
}

int metric_measure(const struct metric *metric, struct excerpt output, struct reading *sample,
                   int64_t *matches, struct error *err)
{
    struct tally tally = {.take = metric->take};
    int outcome = tally_matches(metric, output, &tally, err);
    AUTO_FREE double *values = tally.values;
    *matches = tally.count;
    if (outcome < 0)
        return -1;
    if (!tally.count)
        return explain_absence(metric, output, err);
    *sample = tally.result;
    if (metric->take == TAKE_MEAN)
        sample->value /= (double)tally.count;
    if (metric->take == TAKE_MEDIAN)
        sample->value = summarize(values, (size_t)tally.count, INTERVAL_FIXED).median.value;
    if (!isnan(metric->resolution))
        sample->tick = metric->resolution;
    return isfinite(sample->value) ? 0 : error_set(err, ERROR_INVALID, "the sum is too large");
}
