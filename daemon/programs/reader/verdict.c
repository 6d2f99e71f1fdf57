#include "reader/verdict.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/definition/metric.h"
#include "reading/kept.h"
#include "reading/told_ranks.h"

#include <math.h>

static bool names_run(const char *text)
{
    return text_uses(text, "repetition") || text_uses(text, "run_dir");
}

int reading_prepare(struct reading *reading, const struct reader_line *line, struct reader *reader,
                    struct error *err)
{
    struct spec *spec = &reading->spec;
    if (record_parse(reading_plan, &reading->plan, line->plan, &reading->arena, err) < 0 ||
        record_parse(spec, spec, line->spec, &reading->arena, err) < 0)
        return -1;
    AUTO_FREE char *expect = record_dump(expect, &spec->expect);
    reading->varies = names_run(spec->metrics_text) || names_run(expect);
    reading->trials = trials_link(&reader->trials, spec, &reading->plan, &reading->arena);
    return reading->varies ? 0
                           : criteria_compile(spec, &(struct placeholders){.values = spec->values},
                                              &reading->arena, &reading->criteria, err);
}

void reading_free(struct reading *reading)
{
    criteria_free(&reading->criteria);
    arena_free(&reading->arena);
}

struct lack {
    const struct metric *metric;
    const char *cause;
};

/* One run, while it is read. */
struct review {
    struct reader *reader;
    const struct reading *reading;
    struct run *run;
    struct arena *arena;
    struct placeholders placeholders;
    struct remains *remains;
    struct run_evidence evidence;
    struct findings findings;
    bool may_count;       /* if it is read well */
    bool must_be_read;    /* or else the whole reread fails */
    bool lacks_text;      /* so it stays failed, and says nothing of the definition */
    struct criteria part; /* those that there is a text for */
    LIST_OF(lacks, struct lack) lacks;
    const char *no_expect; /* why `expect` has none, or NULL */
};

/* ---- What the earlier verdict tells ---- */

static bool passed_expect(const struct run *run)
{
    return run->outcome == RUN_OK ||
           (run->error && (string_starts(run->error, "metric ") ||
                           string_starts(run->error, "the run gave no value for ")));
}

static bool failed_expect(const struct run *run)
{
    return run->error &&
           (string_starts(run->error, "the output ") || string_starts(run->error, "expect '"));
}

static bool is_sound(const struct run *run)
{
    /* Release 1.0.0 recorded neither that nor an identity. */
    return run->sound || run->outcome == RUN_OK ||
           (!run->identity && run->outcome == RUN_FAILED && !run->details.exit_status &&
            (passed_expect(run) || failed_expect(run)));
}

static bool is_of_metric(const char *name, const struct metric *metric)
{
    return metric->is_family ? member_of(name, metric->definition->name) != NULL
                             : string_equals(name, metric->definition->name);
}

static bool has_stored_value(const struct run *run, const struct metric *metric)
{
    FOR_EACH (sample, run->metrics)
        if (is_of_metric(sample->name, metric))
            return true;
    return false;
}

/* ---- Where the text is gone ---- */

static void add_misreading(struct review *review, const struct metric *metric,
                           enum error_kind cause, const char *message)
{
    *APPEND(review->arena, &review->findings.misreadings) =
        (struct misreading){.kind = metric ? MISREAD_METRIC : MISREAD_ABSENT,
                            .metric = metric ? metric->definition : NULL,
                            .text.fd = -1,
                            .cause = cause,
                            .message = message};
}

static void carry_over(struct review *review, const struct metric *metric)
{
    const struct run *run = review->run;
    struct findings *findings = &review->findings;
    FOR_EACH (sample, run->metrics)
        if (is_of_metric(sample->name, metric))
            *APPEND(review->arena, &findings->metrics) = *sample;
    FOR_EACH (tick, run->ticks)
        if (is_of_metric(tick->name, metric))
            *APPEND(review->arena, &findings->ticks) = *tick;
    FOR_EACH (name, run->converted)
        if (is_of_metric(*name, metric))
            *APPEND(review->arena, &findings->converted) = *name;
    FOR_EACH (name, run->literal)
        if (is_of_metric(*name, metric))
            *APPEND(review->arena, &findings->literal) = *name;
    const struct named_text *unit = FIND(run->units, metric->definition->name);
    if (unit)
        *APPEND(review->arena, &findings->units) = *unit;
    const char *blame = arena_format(review->arena, "metric %s%c", metric->definition->name,
                                     metric->is_family ? '.' : ':');
    if (run->error && string_starts(run->error, blame))
        add_misreading(review, metric, ERROR_INVALID, run->error);
    else if (!has_stored_value(run, metric))
        add_misreading(
            review, metric, ERROR_NOT_FOUND,
            arena_format(review->arena, "metric %s: it gave no value", metric->definition->name));
}

static int refuse(const struct review *review, const char *what, const char *cause,
                  struct error *err)
{
    return error_set(err, ERROR_CONFLICT,
                     "%s cannot be read from run %lld (%.200s), as %s; leave it as it was, or "
                     "submit a new campaign",
                     what, (long long)review->run->id, review->reading->spec.name, cause);
}

static int do_without(struct review *review, const struct metric *metric, const char *cause,
                      struct error *err)
{
    const char *name = metric->definition->name;
    struct texts unchanged = review->reading->plan.unchanged;
    bool is_unchanged = string_index(name, unchanged.items, unchanged.count) >= 0;
    bool is_futile = review->reader->logs.question->needs_output && review->remains->no_output;
    if (review->must_be_read && (!is_unchanged || is_futile))
        return refuse(review, arena_format(review->arena, "metric %s", name), cause, err);
    if (!is_unchanged) {
        review->lacks_text = true;
        add_misreading(review, metric, ERROR_NOT_FOUND,
                       arena_format(review->arena, "metric %s: %s", name, cause));
        return 0;
    }
    carry_over(review, metric);
    if (review->must_be_read && !map_get(review->reader->unread, name))
        map_set(&review->reader->unread, name,
                arena_format(review->arena, "in run %lld, %s", (long long)review->run->id, cause));
    return 0;
}

static int expect_without(struct review *review, const char *cause, struct error *err)
{
    const struct reading_plan *plan = &review->reading->plan;
    const struct run *run = review->run;
    if (!plan->more_patterns && passed_expect(run))
        return 0;
    bool stands = failed_expect(run) && !plan->fewer_patterns;
    if (review->must_be_read && !stands)
        return refuse(review, "expect", cause, err);
    review->lacks_text |= !stands;
    add_misreading(review, NULL, ERROR_INVALID,
                   stands ? run->error : arena_format(review->arena, "expect '...': %s", cause));
    return 0;
}

/* Leaves in `part` what can be read, and notes why the rest cannot. */
static void gather_texts(struct review *review, const struct criteria *criteria)
{
    const struct spec *spec = &review->reading->spec;
    const char *no_output = review->remains->no_output;
    if (no_output)
        review->no_expect = arena_format(review->arena, "its output is gone: %s", no_output);
    review->part = (struct criteria){.spec = spec};
    FOR_EACH (metric, criteria->metrics) {
        const char *cause =
            metric->from ? remains_provide(review->remains, spec, &review->placeholders, metric)
                         : NULL;
        if (cause)
            *APPEND(review->arena, &review->lacks) = (struct lack){metric, cause};
        else
            *APPEND(review->arena, &review->part.metrics) = *metric;
        if (spec->expect.in_files && !review->no_expect)
            review->no_expect = cause;
    }
    if (review->no_expect)
        return;
    review->part.expectations = criteria->expectations;
    review->part.rank_patterns = criteria->rank_patterns;
}

/* `expect` comes first in a verdict, but a metric makes the clearer refusal. */
static int settle_lacks(struct review *review, const struct criteria *criteria, struct error *err)
{
    int outcome =
        review->no_expect && (criteria->expectations.count || criteria->rank_patterns.count)
            ? expect_without(review, review->no_expect, err)
            : 0;
    FOR_EACH (lack, review->lacks)
        if (do_without(review, lack->metric, lack->cause, err) < 0)
            return -1;
    return outcome;
}

/* ---- The verdict ---- */

static void note_trials(struct review *review, const struct criteria *criteria)
{
    struct trial_run tried = {review->run->id, &review->findings, &review->evidence,
                              review->lacks_text};
    const struct trial_links *links = &review->reading->trials;
    struct trials *trials = &review->reader->trials;
    struct trial **link = links->metrics;
    FOR_EACH (metric, criteria->metrics)
        trials_note_metric(trials, *link++, &tried, metric->definition,
                           has_stored_value(review->run, metric));
    link = links->outputs;
    FOR_EACH (expectation, review->part.expectations)
        if (!expectation->forbidden)
            trials_note_expectation(trials, *link++, &tried, expectation->source);
}

static void take_verdict(struct review *review, struct reread_run *reread, bool is_success,
                         const struct error *why)
{
    struct run *run = review->run;
    const char *primary = review->reading->spec.primary;
    reread->primary_moved =
        number_named(run->metrics, primary) != number_named(review->findings.metrics, primary);
    run->metrics = review->findings.metrics;
    run->ticks = review->findings.ticks;
    run->converted = review->findings.converted;
    run->units = review->findings.units;
    run->literal = review->findings.literal;
    if (!is_sound(run))
        return;
    reread->warnings = review->findings.warnings;
    /* The agent may have said more of an exit status, such as which rank it was. */
    bool knew_why = run->outcome != RUN_OK && !passed_expect(run) && !failed_expect(run);
    if (!review->may_count && knew_why)
        return;
    run->sound |= run->outcome == RUN_OK;
    run->details.futile =
        told_ranks_fall_short(&review->findings) ||
        (run->details.futile && !is_success && string_equals(run->error, why->message));
    run->outcome = is_success ? RUN_OK : RUN_FAILED;
    run->error = is_success ? NULL : arena_text(review->arena, why->message);
    if (is_success || review->remains->no_output)
        return;
    reread->output = arena_keep(review->arena, excerpt_tail(review->evidence.errors));
    if (!*reread->output)
        reread->output = arena_keep(review->arena, excerpt_tail(review->evidence.output));
}

static int read_run(struct review *review, struct criteria *criteria, struct reread_run *reread,
                    struct error *err)
{
    const struct run *run = review->run;
    FOR_EACH (sample, run->metrics)
        if (FIND(built_in_metrics, sample->name))
            *APPEND(review->arena, &review->findings.metrics) = *sample;
    gather_texts(review, criteria);
    review->evidence.files = remains_files(review->remains, false);
    criteria_read(&review->part, &review->evidence, &review->findings);
    struct run_evidence late = review->evidence;
    late.files = remains_files(review->remains, true);
    if (late.files.count)
        criteria_read(&review->part, &late, &review->findings);
    if (settle_lacks(review, criteria, err) < 0)
        return -1;
    struct error why;
    bool is_success = criteria_judge(criteria, &review->evidence, &review->findings, &why) == 0;
    if (!is_success && !run->identity && !FIND(run->metrics, "time") &&
        FIND(built_in_metrics, criteria->spec->primary))
        error_record(&why, ERROR_INVALID,
                     "the run gave no value for %s, as release 1.0.0 kept none of a failed run",
                     criteria->spec->primary);
    if (review->may_count && !reread->apart)
        note_trials(review, criteria);
    take_verdict(review, reread, is_success, &why);
    return 0;
}

/* With the numbers that it had when it ran. */
static struct placeholders placeholders_of(const struct run *run, const struct spec *spec,
                                           const char *campaign_directory, struct arena *arena)
{
    int repetition = run->details.ran_as ? run->details.ran_as->repetition : run->repetition;
    const char *runs = arena_keep(arena, path_join(campaign_directory, "runs"));
    return (struct placeholders){spec->values,
                                 arena_format(arena, "%d", run->kind == RUN_TIMED ? repetition : 0),
                                 arena_keep(arena, run_directory(runs, run, run->job))};
}

int verdict_renew(struct reader *reader, struct reading *reading, struct reread_run *reread,
                  struct arena *arena, struct error *err)
{
    struct run *run = &reread->run;
    const struct spec *spec = &reading->spec;
    reread->earlier = run->outcome;
    /* A profiled run's values are its tool's. */
    if (run->kind == RUN_PROFILED || (!is_sound(run) && !run->metrics.count))
        return 0;
    AUTO_REMAINS struct remains remains = remains_open(&reader->logs, run, arena);
    const struct run_details *details = &run->details;
    struct review review = {reader,
                            reading,
                            run,
                            arena,
                            placeholders_of(run, spec, reader->logs.question->directory, arena),
                            &remains,
                            .evidence = {.output = remains.output,
                                         .errors = remains.errors,
                                         .ranks = details->ranks || details->planned_ranks
                                                      ? details->ranks
                                                      : spec->ranks,
                                         .launched = kept_launched(spec, details),
                                         .exit_status = kept_status(&spec->expect, details)},
                            .findings.arena = arena};
    review.may_count = is_sound(run) && expect_accepts(&spec->expect, review.evidence.exit_status);
    review.must_be_read =
        review.may_count && !reread->apart && run->kind == RUN_TIMED && run->outcome == RUN_OK;
    if (!reading->varies)
        return read_run(&review, &reading->criteria, reread, err);
    __attribute__((cleanup(criteria_free))) struct criteria own = {0};
    if (criteria_compile(spec, &review.placeholders, arena, &own, err) < 0)
        return -1;
    return read_run(&review, &own, reread, err);
}
