/* figures.h - what one metric's samples say of a configuration, as the API tells it, with the
 * warnings that belong beside them. `settings` are the campaign's. */
#pragma once

#include "core/decisions/progress.h"
#include "stats/allocations.h"

bool figures_higher_is_better(json_object *settings, const char *metric);
/* Whether configurations ran until they could be told from their references. */
bool figures_are_duels(json_object *settings);
/* How the number of runs was decided says which interval is valid. */
struct sampling figures_sampling(json_object *settings, struct rule rule);

/* Writes {value, low, high}, or null. */
void put_estimate(json_object *entry, const char *key, struct estimate estimate);
/* Reads `low`, `high`, and the value under `key`. */
struct estimate estimate_in(json_object *figure, const char *key);

struct series_of_runs {
    const char *metric;
    const struct side *side;
    const int *repetitions;
    double tick;
};

/* NULL if there are no samples. */
json_object *figures_metric(const struct series_of_runs *runs);
/* Adds `deciles`, `histogram` and `trimmed` to that view. */
void figures_distribution(json_object *view, const struct series_of_runs *runs,
                          json_object *settings);
/* {variation, widened, each: [{job, n, median}]}; NULL for a single allocation. */
json_object *figures_allocations(const struct side *side);
/* Judges the interval that the stopping rule saw, and warns if the reported one is wider. */
json_object *figures_precision(const struct series_of_runs *runs, struct rule rule,
                               json_object *warnings);

/* Warns if wall time leads the campaign though much of it is not the program's work.
 * `metrics` are one configuration's, from figures_metric. */
void figures_check_start_up(json_object *metrics, json_object *settings, json_object *warnings);
