#include "reading/findings.h"

#include "core/syntax/unit.h"
#include "reading/metric.h"

#include <math.h>

struct misreading *findings_misreading_of(const struct findings *findings,
                                          const struct metric *metric)
{
    FOR_EACH (misreading, findings->misreadings)
        if (misreading->metric == metric->definition)
            return misreading;
    return NULL;
}

void findings_forget(struct findings *findings, struct misreading *earlier)
{
    struct misreading *end = findings->misreadings.items + --findings->misreadings.count;
    memmove(earlier, earlier + 1, (size_t)(end - earlier) * sizeof *earlier);
}

static void warn_of_matches(const struct metric_definition *metric, const char *name,
                            int64_t matches, int ranks, struct findings *findings)
{
    bool takes_one = metric->take <= TAKE_FIRST;
    if (ranks > 1 && matches == ranks && takes_one && !metric->skip && !metric->path)
        findings_warn(findings, "one-rank-worlds",
                      "metric %s is printed once per rank; if one rank alone should print it, each "
                      "ran as a program of its own, under a launcher or --mpi plugin that does not "
                      "suit its MPI",
                      name);
    if (matches > 1 && metric->take == TAKE_UNSAID)
        findings_warn(findings, "several-matches",
                      "metric %s matches several times in a run, and the last match was taken; say "
                      "which with `take`, or narrow the %s",
                      name, metric->path ? "path" : "pattern");
}

/* Results are planned before any output is seen, and would rank it backwards. */
static int object_to_rate(const struct metric *metric, const char *name, struct findings *findings,
                          struct error *err)
{
    struct error why;
    error_record(&why, ERROR_INVALID,
                 "metric %s: the output shows a rate, which would be ranked as if lower were "
                 "better; give it a `unit`, or say `better`",
                 metric->definition->name);
    if (string_equals(name, metric->primary))
        return error_set(err, ERROR_INVALID, "%s", why.message);
    FOR_EACH (warning, findings->warnings)
        if (string_equals(warning->message, why.message))
            return 0;
    findings_warn(findings, "unsaid-rate", "%s", why.message);
    return 0;
}

/* Without a `unit`, "4216 kB" stays 4216, and tells the daemon its unit. */
static void keep_printed_unit(const struct metric *metric, struct match_tally *tally,
                              struct quantity *sample, struct arena *arena)
{
    const char *printed = sample->scale ? unit_multiple(sample->base, sample->scale, arena) : NULL;
    if (!printed)
        return;
    sample->value = unit_rescale(sample->value, 1 / sample->scale);
    if (isnan(metric->definition->resolution))
        sample->tick = unit_rescale(sample->tick, 1 / sample->scale);
    sample->is_converted = false;
    tally->result.base = printed;
}

static int note_sample(const struct measurement *measurement, struct match_tally *tally,
                       const char *name, struct findings *findings, struct error *err)
{
    struct arena *arena = findings->arena;
    struct quantity sample;
    if (findings->wants_origins)
        *APPEND(arena, &findings->origins) =
            (struct origin){name, arena_text(arena, tally->line), tally->count};
    if (measurement_sample(measurement, tally, &sample, err) < 0)
        return error_prefix(err, "metric %s", name);
    if (sample.is_rate && measurement->metric->is_undirected &&
        object_to_rate(measurement->metric, name, findings, err) < 0)
        return -1;
    if (!measurement->metric->is_family && measurement->metric->pattern)
        keep_printed_unit(measurement->metric, tally, &sample, arena);
    *APPEND(arena, &findings->metrics) = (struct named_number){name, sample.value};
    if (sample.is_converted)
        *APPEND(arena, &findings->converted) = name;
    if (sample.tick > 0)
        *APPEND(arena, &findings->ticks) = (struct named_number){name, sample.tick};
    return 0;
}

static int explain_absence(const struct metric *metric, struct excerpt text, struct error *err)
{
    AUTO_FREE char *skipped = xformat(" after the first %d", metric->definition->skip);
    AUTO_FREE char *limit = xformat(" (a match may span %d KiB at most)", SCAN_SPAN / 1024);
    return error_set(err, ERROR_NOT_FOUND, "metric %s: '%.200s' has no match%s in %s%s%s",
                     metric->definition->name, metric->source,
                     metric->is_family ? " with a number" : "", metric->from,
                     metric->definition->skip ? skipped : "",
                     metric->pattern && text.length > SCAN_WINDOW ? limit : "");
}

/* A family has the unit that all of its members have. */
static void note_unit(const struct measurement *measurement, struct findings *findings)
{
    const char *unit = measurement->single.result.base;
    bool is_first = true;
    FOR_EACH_VALUE (tally, measurement->members) {
        if (!tally->count || tally->fault)
            continue;
        unit = is_first || string_equals(unit, tally->result.base) ? tally->result.base : "";
        is_first = false;
    }
    if (unit)
        set_text(findings->arena, &findings->units, measurement->metric->definition->name, unit);
}

/* The members that are numbers are kept, even if another is not. */
static int note_samples(struct measurement *measurement, const struct excerpt *text, int ranks,
                        struct findings *findings, struct error *err)
{
    const struct metric *metric = measurement->metric;
    const char *name = metric->definition->name;
    if (measurement->has_failed) {
        *err = measurement->failure;
        return text && !metric->pattern ? error_prefix(err, "metric %s: in %s", name, metric->from)
                                        : error_prefix(err, "metric %s", name);
    }
    int64_t most = measurement->single.count;
    int outcome = most ? note_sample(measurement, &measurement->single, name, findings, err) : 0;
    FOR_EACH_VALUE (tally, measurement->members) {
        const char *member =
            arena_format(findings->arena, "%s.%s", metric->definition->name, KEY_OF(tally));
        if (tally->count &&
            note_sample(measurement, tally, member, findings, outcome < 0 ? IGNORED : err) < 0)
            outcome = -1;
        if (tally->count > most) {
            most = tally->count;
            name = member;
        }
    }
    if (!most)
        return explain_absence(metric, *text, err);
    if (metric->lacks_unit)
        note_unit(measurement, findings);
    if (outcome == 0)
        warn_of_matches(metric->definition, name, most, ranks, findings);
    return outcome;
}

void findings_add(struct findings *findings, struct measurement *measurement,
                  const struct excerpt *text, int ranks)
{
    const struct metric *metric = measurement->metric;
    struct misreading *earlier = findings_misreading_of(findings, metric);
    struct error err;
    int outcome = note_samples(measurement, text, ranks, findings, &err);
    if (earlier && earlier->text.fd >= 0 && !text && err.kind == ERROR_NOT_FOUND)
        return;
    if (earlier)
        findings_forget(findings, earlier);
    if (outcome == 0)
        return;
    *APPEND(findings->arena, &findings->misreadings) =
        (struct misreading){.kind = MISREAD_METRIC,
                            .metric = metric->definition,
                            .source = metric->source,
                            .from = metric->from,
                            .text = text ? *text : (struct excerpt){.fd = -1},
                            .cause = err.kind,
                            .message = arena_text(findings->arena, err.message)};
}
