#include "core/decisions/configuration.h"

#include "campaign/text.h"
#include "core/definition/schema.h"
#include "stats/allocations.h"
#include "stats/stopping.h"

#include <math.h>
#include <sys/param.h>

int configuration_expected(const struct configuration_row *row)
{
    return progress_has_timings(row->state) ? row->progress.done
                                            : progress_expected(&row->progress, row->rule);
}

void configuration_judge(struct configuration_row *row, struct measurements runs, double tick)
{
    struct rule rule = row->rule;
    if (runs.n < (size_t)row->progress.done)
        rule.precision = 0;
    row->state = progress_judge(&row->progress, rule, runs.values, tick);
    size_t raced = (size_t)rule.raced;
    if (!rule.spread || !(rule.precision > 0) || row->job || runs.n <= raced)
        return;
    struct measurements counted = {runs.values + raced, runs.n - raced, runs.jobs + raced};
    if (allocations_suffice(counted, (size_t)rule.spread, tick, rule.precision))
        row->state = progress_owes_profiles(&row->progress) ? PROGRESS_PROFILING : PROGRESS_DONE;
}

void configuration_take_rule(struct configuration_row *row, struct rule rule)
{
    rule.spread = MAX(rule.spread, row->rule.spread);
    row->rule = rule;
}

void configuration_blame(struct configuration_row *row, const char *error, const char *output,
                         int64_t run)
{
    row->error = error;
    row->error_output = output && *output ? output : NULL;
    row->failed_run = run;
}

void configuration_count_run(struct configuration_row *row, const struct run_event *event)
{
    const struct run *run = &event->run;
    double elapsed = fmax(event->elapsed, 0);
    progress_add_run(&row->progress, run->kind, run->outcome, elapsed);
    if (run_was_futile(run))
        progress_give_up(&row->progress);
    row->goes_first =
        run->outcome == RUN_INTERRUPTED || (row->goes_first && run->kind == RUN_WARM_UP);
    if (run->outcome == RUN_OK && run->kind != RUN_WARM_UP)
        row->lost_jobs = 0;
    if (run->kind == RUN_PROFILED) {
        if (row->state == PROGRESS_PROFILING && !progress_owes_profiles(&row->progress))
            row->state = PROGRESS_DONE;
    } else if (run->outcome == RUN_FAILED || run->outcome == RUN_TIMEOUT) {
        row->failed_runs++;
        configuration_blame(row, run->error, event->output, run->id);
    } else if (run->outcome == RUN_OK && run->kind == RUN_TIMED) {
        row->busy += elapsed;
        row->jobs += row->last_job != run->job;
        row->last_job = run->job;
        /* Its failures were not in a row after all: a line between them was damaged. */
        if (row->state == PROGRESS_GIVEN_UP)
            row->state = PROGRESS_OPEN;
    }
}

/* Returns whether that opens it again. */
static bool forgive(struct configuration_row *row)
{
    bool reopens = row->state == PROGRESS_GIVEN_UP && row->progress.failures >= FAILURES_IN_A_ROW;
    if (reopens)
        row->state = PROGRESS_OPEN;
    if (row->state == PROGRESS_OPEN)
        row->progress.failures = 0;
    return reopens;
}

const char *configuration_settle(struct configuration_row *row, const struct job_row *job,
                                 const struct settlement *settlement, int retries,
                                 struct arena *arena)
{
    bool blamed = settlement->blame == BLAME_SUSPECT ? row->position == job->suspect
                                                     : settlement->blame != BLAME_NONE;
    if (settlement->forgives && forgive(row))
        blamed = true;
    if (!blamed || !progress_needs_runs(row->state))
        return NULL;
    if (settlement->blame == BLAME_FATAL)
        return settlement->reason;
    if (++row->lost_jobs <= (retries < 0 ? DEFAULT_RETRIES : retries))
        return NULL;
    const char *colon = *settlement->reason ? ": " : "";
    if (row->lost_jobs == 1)
        return arena_format(arena, "`retries` is 0, and job %d ended without a result%s%s", job->id,
                            colon, settlement->reason);
    return arena_format(arena,
                        "%d jobs in a row ended without a result, which is all that `retries` "
                        "allows; the last was job %d%s%s",
                        row->lost_jobs, job->id, colon, settlement->reason);
}

void configuration_reopen(struct configuration_row *row)
{
    row->state = PROGRESS_OPEN;
    row->progress.failures = 0;
    row->lost_jobs = 0;
    row->starved = false;
    row->changed = NULL;
    configuration_blame(row, NULL, NULL, 0);
}

bool configuration_reopen_profiles(struct configuration_row *row)
{
    if (row->progress.profile_failures < PROFILE_FAILURES_IN_A_ROW)
        return false;
    row->progress.profile_failures = 0;
    row->lost_jobs = 0;
    if (row->state == PROGRESS_DONE && !row->starved)
        row->state = PROGRESS_PROFILING;
    return true;
}

/* ---- Extensions ---- */

static int check_count(int *count, const char *key, int least, struct error *err)
{
    if (*count == INT_MIN)
        *count = 0;
    else if (*count < least || *count > MOST_REPETITIONS)
        return error_set(err, ERROR_INVALID, "%s must be a whole number from %d to %d", key, least,
                         MOST_REPETITIONS);
    return 0;
}

int extension_check(struct extension *extension, struct error *err)
{
    if (check_count(&extension->by, "by", 1, err) < 0 ||
        check_count(&extension->repetitions, "repetitions", 1, err) < 0 ||
        check_count(&extension->max, "max", STOPPING_FIRST_LOOK, err) < 0)
        return -1;
    if (extension->precision <= 0 || extension->precision >= 1)
        return error_set(err, ERROR_INVALID, "precision must be a fraction between 0 and 1");
    if (extension->core_hours <= 0)
        return error_set(err, ERROR_INVALID, "core_hours must be a number above 0");
    extension->precision = fmax(extension->precision, 0);
    extension->core_hours = fmax(extension->core_hours, 0);
    int ways = (extension->by > 0) + (extension->repetitions > 0) +
               (extension->precision > 0 || extension->max > 0);
    if (ways > 1 || (ways == 0 && extension->core_hours == 0))
        return error_set(err, ERROR_INVALID,
                         "say how far to extend in one way: by, or repetitions, or precision and "
                         "max; or raise the budget with core_hours");
    return 0;
}

bool extension_adds_runs(struct extension extension)
{
    return extension.by || extension.repetitions || extension.max || extension.precision > 0;
}

struct rule extension_apply(struct extension extension, struct rule rule,
                            const struct progress *progress, enum progress_state state)
{
    int planned =
        (progress_has_timings(state) ? progress->done : progress_expected(progress, rule)) -
        rule.raced;
    if (extension.by || extension.repetitions > planned) {
        rule.runs = extension.by ? (int)fmin((double)planned + extension.by, MOST_REPETITIONS)
                                 : extension.repetitions;
        rule.precision = 0;
    } else if (extension.max || extension.precision > 0) {
        rule.runs = extension.max ? extension.max : MAX(rule.runs, DEFAULT_MAX_RUNS);
        rule.runs = MAX(rule.runs, progress->done - rule.raced);
        rule.precision = extension.precision > 0 ? extension.precision
                         : rule.precision > 0    ? rule.precision
                                                 : DEFAULT_PRECISION;
        /* A small spread stops short of a precision that only more allocations can give. */
        if (rule.spread && extension.precision > 0)
            rule.spread = MAX(rule.spread, ENOUGH_ALLOCATIONS);
    }
    return rule;
}
