/* misses.c - what a run is the first to have had, and what it lacks that no run has had. */
#include "agent/run/active_run.h"

#include "core/decisions/sought.h"
#include "reading/nearest.h"

/* Of these, only the first few are shown. */
enum { MOST_WITH_LINES = 8 };

static const struct misreading *misreading_of(const struct active_run *run,
                                              const struct sought *sought)
{
    const struct criteria *criteria = &run->recipe->criteria;
    const char *expected = NULL;
    if (sought->kind == SOUGHT_OUTPUT)
        expected =
            criteria->expectations.items[criteria->spec->expect.absent.count + sought->position]
                .source;
    FOR_EACH (misreading, run->findings.misreadings)
        if (sought->kind == SOUGHT_METRIC   ? misreading->metric == sought->metric
            : sought->kind == SOUGHT_OUTPUT ? misreading->source == expected
                                            : misreading->kind == MISREAD_PRIMARY)
            return misreading;
    return NULL;
}

/* A run that went wrong may lack anything. */
static bool is_telling(const struct active_run *run)
{
    const struct run *record = &run->record;
    FOR_EACH (misreading, run->findings.misreadings)
        if (misreading->kind == MISREAD_ABSENT || misreading->kind == MISREAD_RANKS)
            return false;
    return record->outcome == RUN_OK ||
           (record->outcome == RUN_FAILED && record->sound &&
            expect_accepts(&run->recipe->spec->expect, run->evidence.exit_status));
}

static bool has(const struct active_run *run, const struct sought *sought)
{
    if (sought->kind == SOUGHT_PRIMARY)
        return FIND(run->findings.metrics, run->recipe->spec->primary);
    if (sought->metric && sought->metric->expression)
        return FIND(run->findings.metrics, sought->metric->name);
    return !misreading_of(run, sought);
}

/* An expression fails along with what it is computed from. */
static bool is_consequence(const struct active_run *run, const struct misreading *misreading)
{
    FOR_EACH (other, run->findings.misreadings)
        if (misreading->metric && misreading->metric->expression && other->metric &&
            !other->metric->expression && misreading_counts(other))
            return true;
    return false;
}

static void note_miss(struct active_run *run, const struct sought *sought,
                      const struct misreading *misreading, struct run_event *event)
{
    struct job *job = run->job;
    bool optional = !misreading_counts(misreading);
    if (optional && misreading->metric->quiet)
        return;
    if (!optional)
        leases_follow_control(&job->leases, true);
    if (TABLE_GET(job->leases.matched, sought->id) || FIND(run->lease->excused, sought->id) ||
        (optional && !set_add(&job->optional_misses, sought->id)))
        return;
    struct miss *miss = APPEND(&run->arena, &event->missed);
    *miss = (struct miss){sought->id, optional, misreading->message,
                          .no_file = misreading->from && misreading->text.fd < 0};
    if (event->missed.count <= MOST_WITH_LINES)
        miss->nearest = nearest_lines(misreading, &run->evidence, &run->arena);
    job->is_unmatched |= !optional;
}

bool misses_has_matched(const struct active_run *run, const struct metric_definition *metric)
{
    if (run->lease->has_matched_all)
        return true;
    AUTO_ARENA struct arena arena = {0};
    return TABLE_GET(run->job->leases.matched, sought_id_of(metric, &arena));
}

void misses_note(struct active_run *run, struct run_event *event)
{
    struct lease *lease = run->lease;
    if (lease->has_matched_all || !run->findings.streams_read || run->record.kind == RUN_PROFILED)
        return;
    struct sought_list all = sought_by(run->recipe->spec, &run->arena);
    struct text_set *matched = &run->job->leases.matched;
    lease->has_matched_all = true;
    FOR_EACH (sought, all) {
        const struct misreading *misreading = misreading_of(run, sought);
        if (has(run, sought) && set_add(matched, sought->id))
            *APPEND(&run->arena, &event->matched) = sought->id;
        if (misreading && misreading->cause != ERROR_CONFLICT && is_telling(run) &&
            !is_consequence(run, misreading))
            note_miss(run, sought, misreading, event);
        lease->has_matched_all &= TABLE_GET(*matched, sought->id) != NULL;
    }
}
