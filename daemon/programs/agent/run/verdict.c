/* verdict.c - read what a run's steps have written, and judge it once they are over. */
#include "agent/run/active_run.h"

#include "agent/identity/watch.h"
#include "reading/nearest.h"
#include "reading/told_ranks.h"

/* Such a run stops the campaign, and is lost if the metric should have had a `from`. */
static bool lacks_in_stream(const struct active_run *run)
{
    FOR_EACH (misreading, run->findings.misreadings)
        if (misreading_lacks_in_stream(misreading) && misreading_counts(misreading) &&
            !misses_has_matched(run, misreading->metric))
            return run->record.outcome == RUN_OK;
    return false;
}

void verdict_begin(struct active_run *run)
{
    const struct recipe *recipe = run->recipe;
    struct job *job = run->job;
    run->harvest = (struct harvest){&job->result_files,
                                    &job->journal.files,
                                    &run->arena,
                                    recipe->spec,
                                    run->lease->position,
                                    run->lease->progress.done > 0,
                                    .directory = recipe->launch.directory};
    FOR_EACH (metric, recipe->criteria.metrics) {
        bool is_required = !metric->definition->optional;
        bool has_matched = misses_has_matched(run, metric->definition);
        if (metric_reads_file(metric))
            harvest_want(&run->harvest, metric->definition->from, metric->from, metric->wildcard,
                         is_required   ? NEED_REQUIRED
                         : has_matched ? NEED_NONE
                                       : NEED_DOUBTED);
        else if (metric->from && is_required && !has_matched)
            run->harvest.may_lack_from = true;
    }
    FOR_EACH (watched, run->lease->watch->files)
        if (run->harvest.wanted.count && role_is_code(watched->role) &&
            (watched->role != ROLE_LIBRARY || watched->file->own))
            *APPEND(&run->arena, &run->harvest.code) = (struct code_file){
                arena_text(&run->arena, watched->file->path), watched->file->own};
    harvest_begin(&run->harvest);
}

/* See harvest_take. A launcher may have a daemon start the ranks. */
static int64_t bytes_printed(const struct active_run *run)
{
    const struct launch *launch = &run->recipe->launch;
    if (run->was_read)
        return 0;
    if (launch->kind != LAUNCHER_NONE || launch->own_launcher || run->ranks.own_launches)
        return -1;
    return run->output.length + run->errors.length;
}

void verdict_read(struct active_run *run)
{
    struct run_evidence *evidence = &run->evidence;
    harvest_end(&run->harvest);
    if (run->record.outcome == RUN_INTERRUPTED || run->ending.kind == ENDED_UNSTARTED)
        return;
    struct result_texts earlier = evidence->files;
    evidence->files = harvest_take(&run->harvest, bytes_printed(run));
    criteria_read(&run->recipe->criteria, evidence, &run->findings);
    if (lacks_in_stream(run))
        harvest_take_others(&run->harvest, &evidence->files);
    harvest_release(&run->harvest, evidence->files, &run->findings);
    FOR_EACH (text, earlier)
        *APPEND(&run->arena, &evidence->files) = *text;
    run->record.files = run->harvest.kept;
    run->was_read = true;
}

void verdict_give(struct active_run *run)
{
    if (!run->was_read)
        return;
    struct error err;
    bool passes = criteria_judge(&run->recipe->criteria, &run->evidence, &run->findings, &err) == 0;
    /* What went wrong explains all that is odd about its output. */
    if (run->record.outcome != RUN_OK)
        run->findings.warnings = (struct warning_list){0};
    if (passes || run->record.outcome != RUN_OK)
        return;
    if (run->is_untimed)
        error_record(&err, ERROR_INVALID, UNTIMED_ADVICE);
    bool sound = run->record.sound && !run->is_untimed;
    run_fail(run, RUN_FAILED, &err);
    run->record.sound = sound;
    run->record.details.futile = told_ranks_fall_short(&run->findings);
}
