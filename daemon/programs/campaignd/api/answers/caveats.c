#include "api/answers/caveats.h"

#include "campaign/text.h"
#include "core/results/phrases.h"
#include "core/results/symptoms.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/mishaps.h"
#include "store/slow_nodes.h"

#include <inttypes.h>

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

static void add_stored(json_object *caveats, struct store *store, int64_t campaign, int position)
{
    AUTO_JSON json_object *stored = json_store_warnings(store, campaign, position);
    for (size_t i = 0; i < list_length(stored); i++) {
        const char *code = field_text(list_item(stored, i), "code");
        if (position == WHOLE_CAMPAIGN ? string_index(code, weakening, COUNT_OF(weakening)) >= 0
                                       : string_index(code, harmless, COUNT_OF(harmless)) < 0)
            warning_add(caveats, code, "%s", field_text(list_item(stored, i), "message"));
    }
}

void warn_of_slow_nodes(json_object *warnings, json_object *slow)
{
    for (size_t i = 0; i < list_length(slow); i++) {
        json_object *node = list_item(slow, i);
        warning_add(warnings, "slow-node",
                    "node %s is slow: its %" PRId64 " runs were %s worse than those elsewhere; add "
                    "it to slurm.exclude, and tell the site",
                    field_text(node, "node"), field_int(node, "runs", 0),
                    phrase_percent(field_number(node, "ratio") - 1).text);
    }
}

json_object *campaign_caveats(struct store *store, const struct campaign *campaign)
{
    json_object *caveats = json_object_new_array();
    add_stored(caveats, store, campaign->id, WHOLE_CAMPAIGN);
    AUTO_JSON json_object *slow = store_slow_nodes(store, campaign);
    warn_of_slow_nodes(caveats, slow);
    return caveats;
}

static void add_failures(json_object *caveats, const struct configuration_row *row)
{
    const char *colon = row->error ? ": " : "";
    const char *error = row->error ? row->error : "";
    if (row->state == PROGRESS_GIVEN_UP)
        warning_add(caveats, "given-up", "it was given up%s%s", colon, error);
    else if (row->failed_runs)
        warning_add(caveats, "failed-runs",
                    "%d run%s failed or timed out, and the figures are of the others alone%s%s",
                    row->failed_runs, phrase_plural((size_t)row->failed_runs), colon, error);
}

json_object *configuration_caveats(struct store *store, const struct campaign *campaign,
                                   const struct configuration_row *row,
                                   const struct reading *reading, const char *metric)
{
    json_object *caveats = json_object_new_array();
    add_failures(caveats, row);
    add_stored(caveats, store, campaign->id, row->position);
    size_t excluded = reading->samples.excluded;
    if (excluded)
        warning_add(caveats, "excluded", "you excluded %zu run%s", excluded,
                    phrase_plural(excluded));
    struct series_of_runs runs = {metric, &reading->side, reading->samples.repetitions,
                                  reading->samples.tick};
    AUTO_JSON json_object *unused_view = json_object_new_object();
    if (reading->samples.count)
        symptoms_check(unused_view, &runs, campaign->settings_json, caveats);
    return caveats;
}

json_object *reading_with_caveats(struct store *store, const struct campaign *campaign,
                                  const struct configuration_row *row,
                                  const struct reading *reading, const char *metric)
{
    json_object *view = reading_view(reading);
    put_int(view, "failed", row->failed_runs);
    put(view, "warnings", configuration_caveats(store, campaign, row, reading, metric));
    return view;
}
