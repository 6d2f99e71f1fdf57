/* verdict.c - read what a run's steps have written, and judge it once they are over. */
#include "agent/run/active_run.h"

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
    FOR_EACH (metric, recipe->criteria.metrics)
        if (metric_reads_file(metric))
            harvest_want(&run->harvest, metric->definition->from, metric->from, metric->wildcard,
                         !metric->definition->optional);
    harvest_begin(&run->harvest);
}

void verdict_read(struct active_run *run)
{
    struct run_evidence *evidence = &run->evidence;
    harvest_end(&run->harvest);
    if (run->record.outcome == RUN_INTERRUPTED || run->ending.kind == ENDED_UNSTARTED)
        return;
    struct result_texts earlier = evidence->files;
    struct result_texts texts = evidence->files = harvest_take(&run->harvest);
    criteria_read(&run->recipe->criteria, evidence, &run->findings);
    harvest_release(&run->harvest, texts, &run->findings);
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
}
