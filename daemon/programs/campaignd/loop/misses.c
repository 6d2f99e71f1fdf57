#include "loop/misses.h"

#include "core/decisions/clues.h"
#include "core/decisions/stop_reason.h"
#include "loop/updates.h"
#include "store/experiments.h"
#include "store/misses.h"
#include "store/runs.h"

#define NEVER_MATCHED "never-matched"

/* Patterns differ only by variant, so this many series have them all, or nearly. */
enum { SERIES_RECALLED = 256 };

/* No journal tells of the matches of runs that were read again, or that release 1.0.0 made. */
static void recall_matches(struct store *store, int64_t campaign)
{
    AUTO_ARENA struct arena arena = {0};
    struct integers positions =
        store_successful_configurations(store, &arena, campaign, SERIES_RECALLED);
    FOR_EACH (position, positions) {
        AUTO_ARENA struct arena passing = {0};
        const struct spec *spec = store_spec(store, &passing, campaign, (int)*position);
        struct sought_list all = spec ? sought_by(spec, &passing) : (struct sought_list){0};
        FOR_EACH (sought, all)
            if (!sought_is_optional(sought) ||
                store_has_values(store, campaign, (int)*position, sought->metric->name))
                store_add_match(store, campaign, sought->id);
    }
}

static void renew_warnings(struct store *store, int64_t campaign)
{
    AUTO_ARENA struct arena arena = {0};
    struct stored_miss_list misses = store_misses(store, &arena, campaign);
    store_drop_warnings(store, campaign, NEVER_MATCHED);
    FOR_EACH (stored, misses) {
        if (!stored->miss.optional)
            continue;
        AUTO_TEXT struct text message = {0};
        text_printf(&message, "an optional metric has never given a value; in run %lld, %s",
                    (long long)stored->run, stored->miss.cause);
        clues_mention(&message, &stored->miss.nearest);
        store_add_warning(store, campaign, WHOLE_CAMPAIGN, NEVER_MATCHED, message.data);
    }
}

bool misses_note(struct store *store, struct campaign *campaign, struct job_row *job,
                 const struct run_event *event)
{
    if (!event->matched.count && !event->missed.count)
        return false;
    bool was_stopped = store_is_stopped(store, campaign->id);
    bool has_matched = false;
    bool is_first = false;
    FOR_EACH (sought, event->matched)
        has_matched |= store_add_match(store, campaign->id, *sought);
    FOR_EACH (miss, event->missed)
        is_first |=
            store_add_miss(store, campaign->id,
                           &(struct stored_miss){event->run.configuration, event->run.id, *miss});
    if (is_first)
        recall_matches(store, campaign->id);
    renew_warnings(store, campaign->id);
    bool is_stopped = store_is_stopped(store, campaign->id);
    if (is_stopped == was_stopped)
        return has_matched && store_workload(store, campaign->id).active_jobs > 1;
    tell_jobs(store, campaign);
    job->stop = job_stop_for(campaign->state, is_stopped, job->stop);
    return true;
}

char *misses_explain(struct store *store, const struct campaign *campaign, bool has_ended)
{
    AUTO_ARENA struct arena arena = {0};
    struct stored_miss_list misses = store_stopping_misses(store, &arena, campaign->id);
    if (!misses.count)
        return NULL;
    struct stop stop = {.campaign = campaign->id,
                        .run = misses.items[0].run,
                        .spec =
                            store_spec(store, &arena, campaign->id, misses.items[0].configuration),
                        .revision = store_revision_of(store, &arena, campaign->id),
                        .has_ended = has_ended};
    FOR_EACH (stored, misses)
        *APPEND(&arena, &stop.misses) = stored->miss;
    return stop.spec && stop.revision ? stop_reason(&stop) : NULL;
}

static bool is_mended(struct store *store, int64_t campaign, const struct stored_miss *stored)
{
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = store_spec(store, &arena, campaign, stored->configuration);
    struct sought_list all = spec ? sought_by(spec, &arena) : (struct sought_list){0};
    struct run run;
    return !FIND(all, stored->miss.sought) ||
           (!stored->miss.optional && store_run(store, &arena, campaign, stored->run, &run) &&
            run.outcome == RUN_OK);
}

void misses_review(struct store *store, const struct campaign *campaign)
{
    AUTO_ARENA struct arena arena = {0};
    recall_matches(store, campaign->id);
    struct stored_miss_list misses = store_misses(store, &arena, campaign->id);
    FOR_EACH (stored, misses)
        if (is_mended(store, campaign->id, stored))
            store_drop_miss(store, campaign->id, stored);
    renew_warnings(store, campaign->id);
}
