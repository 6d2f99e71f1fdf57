/* reading.h - a configuration's samples, ready for statistics: without excluded runs, and by
 * allocation. With them go the failures and warnings that weaken a figure, wherever it is shown. */
#pragma once

#include "core/results/figures.h"
#include "core/results/ruling.h"
#include "store/campaigns.h"
#include "store/configurations.h"
#include "store/runs.h"

/* Whether it has won a race, and has run since. */
bool is_measured_afresh(const struct configuration_row *row);
/* Whether it runs an earlier campaign's program, for `against`. */
bool is_baseline_twin(const struct campaign *campaign, const struct configuration_row *row);
/* Those that make its figures: none that is excluded, nor those of the race if it is measured
 * afresh. */
struct samples counted_samples(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row, const char *metric);

/* A launcher of the user's own decides how many ranks run. */
struct size_as_run {
    double scale, ranks, ranks_per_node; /* NAN if they count ranks that could not be counted */
};

/* Without a spec, only the scale is known. */
struct size_as_run size_as_run(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row, const struct spec *spec);

#define AUTO_READING __attribute__((cleanup(reading_clear)))
struct reading reading_load(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row, const char *metric);
/* The same, for one who has the traits at hand. */
struct reading reading_of(struct store *store, const struct campaign *campaign,
                          const struct configuration_row *row, const struct metric_traits *metric);
void reading_clear(struct reading *reading);
/* To the unit of another campaign's metric, for which there must be a metrics_factor. */
void reading_convert(struct reading *reading, const struct campaign *campaign,
                     const struct configuration_row *row, const struct metric_traits *metric);

struct placed_reading {
    int64_t campaign;
    int position;
    const struct reading *reading;
};

/* Whether the values of two campaigns, or of a twin, must not be held against each other. */
struct unlikeness readings_unlike(struct store *store, struct arena *arena,
                                  struct placed_reading base, struct placed_reading new);
/* The command by which one campaign comes to read the metric as another does. */
const char *reread_like(struct store *store, struct arena *arena, int64_t campaign, int64_t model,
                        const char *metric);

/* Every configuration of a campaign, in one metric. */
struct readings {
    const struct campaign *campaign; /* lent, as is the metric */
    const char *metric;
    struct configuration_rows rows;
    struct reading *items; /* by position */
};

#define AUTO_READINGS __attribute__((cleanup(readings_clear)))
struct readings readings_load(struct store *store, const struct campaign *campaign,
                              const char *metric);
void readings_clear(struct readings *readings);

struct campaign_mark mark_of(const struct campaign *campaign);

/* Without the runs that the cluster cut short or made fail. */
struct outcomes outcomes_of(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row);

void warn_of_slow_nodes(struct arena *arena, struct warning_list *warnings,
                        struct slow_node_list slow);
/* The warnings that weaken every figure of the campaign. */
struct warning_list campaign_caveats(struct store *store, struct arena *arena,
                                     const struct campaign *campaign);
void warn_of_literal(struct arena *arena, struct warning_list *warnings,
                     const struct campaign *campaign, const struct reading *reading);
/* With the warnings that weaken it, its failures first. */
struct figure figure_of(struct store *store, struct arena *arena, const struct campaign *campaign,
                        const struct configuration_row *row, const struct reading *reading);
