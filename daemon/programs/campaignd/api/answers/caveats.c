#include "api/answers/caveats.h"

#include "campaign/text.h"
#include "core/results/symptoms.h"
#include "model/notation.h"
#include "store/mishaps.h"
#include "store/slow_nodes.h"

/* Most of a campaign's own warnings explain its submission. These cast doubt on what it measured.
 * Release 1.0.0 stored the first two. */
static const char *const weakening[] = {"program-changed", "fingerprint-changed", "damaged-journal",
                                        "out-of-memory",   "contest-apart",       "shared-build",
                                        "same-product",    "no-launcher",         "from-copies",
                                        "baseline-input",  "baseline-system",     "no-work-tree"};

/* Most of a configuration's do cast such doubt. These are about its files and profiles. */
static const char *const harmless[] = {
    "nothing-to-keep", "not-removed",       "profile-failed",    "not-profiled",     "few-samples",
    "samples-lost",    "profiler-replaced", "artifacts-dropped", "event-not-counted"};

struct outcomes outcomes_of(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row)
{
    int excused =
        row->failed_runs ? store_failures_of_lost_jobs(store, campaign->id, row->position) : 0;
    return (struct outcomes){row->progress.done,
                             row->failed_runs > excused ? row->failed_runs - excused : 0};
}

static void add_stored(struct store *store, struct arena *arena, struct warning_list *caveats,
                       int64_t campaign, int position)
{
    struct warning_list all = store_warnings(store, arena, campaign, position);
    FOR_EACH (stored, all)
        if (position == WHOLE_CAMPAIGN
                ? string_index(stored->code, weakening, COUNT_OF(weakening)) >= 0
                : string_index(stored->code, harmless, COUNT_OF(harmless)) < 0)
            *APPEND(arena, caveats) = (struct warning){stored->code, .message = stored->message};
}

void warn_of_slow_nodes(struct arena *arena, struct warning_list *warnings,
                        struct slow_node_list slow)
{
    FOR_EACH (node, slow)
        add_warning(arena, warnings, "slow-node",
                    "node %s is slow: its %d runs were %s worse than those elsewhere; add "
                    "it to slurm.exclude, and tell the site",
                    node->node, node->runs, rough_percent(node->ratio - 1).text);
}

struct warning_list campaign_caveats(struct store *store, struct arena *arena,
                                     const struct campaign *campaign)
{
    struct warning_list caveats = {0};
    add_stored(store, arena, &caveats, campaign->id, WHOLE_CAMPAIGN);
    warn_of_slow_nodes(arena, &caveats, store_slow_nodes(store, arena, campaign));
    return caveats;
}

struct figure figure_of(struct store *store, struct arena *arena, const struct campaign *campaign,
                        const struct configuration_row *row, const struct reading *reading)
{
    struct warning_list caveats = {0};
    const char *colon = row->error ? ": " : "";
    const char *error = row->error ? row->error : "";
    if (row->state == PROGRESS_GIVEN_UP)
        add_warning(arena, &caveats, "given-up", "it was given up%s%s", colon, error);
    else if (row->failed_runs)
        add_warning(arena, &caveats, "failed-runs",
                    "%d run%s failed or timed out, and the figures are of the others alone%s%s",
                    row->failed_runs, row->failed_runs == 1 ? "" : "s", colon, error);
    add_stored(store, arena, &caveats, campaign->id, row->position);
    size_t excluded = reading->samples.excluded;
    if (excluded)
        add_warning(arena, &caveats, "excluded", "you excluded %zu run%s", excluded,
                    excluded == 1 ? "" : "s");
    struct metric_runs runs = reading_runs(reading);
    if (reading->samples.count)
        symptoms_check(arena, &runs, &caveats);
    struct estimate median = reading->side.median;
    return (struct figure){(int)reading->samples.count,
                           median.value,
                           median.low,
                           median.high,
                           row->failed_runs,
                           caveats};
}
