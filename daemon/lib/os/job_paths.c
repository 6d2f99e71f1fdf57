/* job_paths.c - the directories of jobs and runs: see campaign/jobfiles.h. */
#include "campaign/jobfiles.h"

#include "model/run.h"

char *job_directory(const char *campaign_directory, int id)
{
    return xformat("%s/job-%d", campaign_directory, id);
}

char *run_directory(const char *runs_directory, const struct run *run, int job)
{
    const struct run_number *number = run->details.ran_as;
    return xformat("%s/c%d-%s-%d.%d-job%d", runs_directory, run->configuration,
                   run_kind_names[run->kind], number ? number->repetition : run->repetition,
                   number ? number->attempt : run->attempt, job);
}
