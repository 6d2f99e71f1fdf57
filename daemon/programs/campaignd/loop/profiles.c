#include "loop/profiles.h"

#include "store/campaigns.h"
#include "store/profiles.h"

void profiles_give_up(struct store *store, int64_t campaign, struct configuration_row *row,
                      const char *cause)
{
    row->progress.profile_failures = PROFILE_FAILURES_IN_A_ROW;
    if (row->state == PROGRESS_PROFILING)
        row->state = PROGRESS_DONE;
    if (!cause)
        return;
    AUTO_FREE char *message = xformat(
        "profiling was given up after %d of %d runs, which leaves the timings as they are: %s",
        row->progress.profiled, row->progress.profiles, cause);
    store_add_warning(store, campaign, row->position, "profile-failed", message);
}

bool profiles_reopen(struct configuration_row *row)
{
    if (row->progress.profile_failures < PROFILE_FAILURES_IN_A_ROW)
        return false;
    row->progress.profile_failures = 0;
    row->lost_jobs = 0;
    if (row->state == PROGRESS_DONE && !row->starved)
        row->state = PROGRESS_PROFILING;
    return true;
}

void profiles_record(struct store *store, int64_t campaign, struct configuration_row *row,
                     struct run *run, json_object *event)
{
    store_add_run(store, campaign, run, NULL);
    if (run->outcome == RUN_OK &&
        !store_add_profile(store, campaign, run, json_dump(field(event, "profile")),
                           json_dump(field(event, "stacks"))))
        store_add_warning(store, campaign, row->position, "profile-failed",
                          "a profile in the journal was damaged, and is left out");
    progress_add_run(&row->progress, run->kind, run->outcome, 0);
    row->goes_first = run->outcome == RUN_INTERRUPTED;
    if (run->outcome == RUN_OK)
        row->lost_jobs = 0;
    if (run->outcome != RUN_OK && !progress_owes_profiles(&row->progress)) {
        AUTO_FREE char *cause =
            xformat("%s (campaignctl logs %lld %lld)", run->error ? run->error : "a run failed",
                    (long long)campaign, (long long)run->id);
        profiles_give_up(store, campaign, row, cause);
    } else if (row->state == PROGRESS_PROFILING && !progress_owes_profiles(&row->progress)) {
        row->state = PROGRESS_DONE;
    }
}
