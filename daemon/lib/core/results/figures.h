/* figures.h - what one metric's samples say of a configuration, alone and beside its peers; and
 * what weakens those figures, with what to do about it. */
#pragma once

#include "model/results.h"
#include "stats/allocations.h"

static inline const struct metric_traits *primary_metric(const struct settings *settings)
{
    return FIND(settings->metrics, settings->primary);
}

/* NAN unless it is a time, and a shorter one is better. */
double metric_seconds(const char *unit, enum better better);
/* Whether it is a time, perhaps for each of something, as ms/step is. */
bool metric_is_timer(const char *unit, enum better better);
/* Whether it tells how fast a run was, so that its ratios are speed-ups. */
bool metric_is_speed(const struct metric_traits *metric);
/* Those that have values: all but the families themselves. */
struct metric_traits_list metrics_measured(struct arena *arena, const struct settings *settings);
/* Whether two campaigns, either of which may lack it, mean the same by a metric's name. */
bool metrics_agree(const struct metric_traits *traits, const struct metric_traits *other);
/* What converts one campaign's values to the unit of another; NAN if they cannot be compared. */
double metrics_factor(const struct metric_traits *from, const struct metric_traits *to);
/* How the number of runs was decided says which interval is valid. */
struct sampling figures_sampling(enum goal_kind goal, struct rule rule);

/* One metric of one configuration, ready for statistics. */
struct reading {
    const struct metric_traits *metric;
    struct samples samples;
    struct side side;
    bool unit_is_assumed; /* it has none, or is compared with one that has none */
};

/* NULL if there are no samples. It has no distribution yet. */
struct metric_summary *figures_summary(struct arena *arena, const struct reading *reading);
/* Gives the deciles, the histogram and the trimmed figures. symptoms_check gives the rest. */
void figures_shape(struct arena *arena, struct distribution *distribution,
                   const struct reading *reading, const struct settings *settings);
/* From the primary metric: `scope`, `allocations` and `precision`, and perhaps a warning. */
void figures_certainty(struct arena *arena, struct configuration_result *entry,
                       const struct reading *reading, struct rule rule);

/* NULL, and NAN, if the metric has no samples. */
const struct metric_summary *summary_in(const struct configuration_result *entry,
                                        const char *metric);
double median_in(const struct configuration_result *entry, const char *metric);
/* Warns if wall time leads the campaign though much of it is not the program's work. */
void figures_check_start_up(struct arena *arena, struct configuration_result *entry,
                            const struct settings *settings);

/* Gives `diagnostics`, `drift` and `reliable`, and a warning for each diagnostic. */
struct distribution symptoms_check(struct arena *arena, const struct reading *reading,
                                   struct warning_list *warnings);

/* The wall time follows the uses. */
enum { USAGE_TIME = USAGE_COUNT };

struct odd_run {
    double used[USAGE_TIME + 1], typical[USAGE_TIME + 1]; /* NAN if not known */
    bool worse;                                           /* than the median, rather than better */
    bool first;                                           /* of its configuration in its job */
    const char *slow_node;                                /* that it ran on, or NULL */
};

/* Gives an outlier its `usage` and `cause`. */
void symptoms_explain(struct arena *arena, struct outlier *outlier, const struct odd_run *run);

/* If the configurations at two positions were not interleaved, `widen` allows for that in the ratio
 * of their medians, b over a, and returns true. */
struct widener {
    bool (*widen)(void *context, const char *metric, int b, int a, struct estimate *ratio);
    void *context;
};

/* One configuration, as far as comparing it goes. */
struct peer {
    const char *name;
    const struct side *side; /* of the primary metric */
    double scale;
    int position;
    int series, ranking, group;   /* as in struct configuration */
    bool won;                     /* a heat; the best such comes first, whatever the others did */
    const struct peer *reference; /* in the same array; may be itself, or NULL */
    /* What peers_relate finds. */
    bool has_distant_rival; /* it has a rank, among some that have other jobs */
    int rank;               /* from 1; 0 if it has none */
    /* For a time other than the primary: its work does not grow as `scaling` says. */
    bool has_other_work;
};

/* Gives one metric of one configuration. */
struct reading_source {
    struct reading (*load)(void *context, const struct peer *peer,
                           const struct metric_traits *metric);
    void (*clear)(struct reading *reading);
    void *context;
};

/* It also applies the campaign's `reference_rule` among those that share a planned reference. */
void peers_relate(struct peer *all, size_t count, const struct settings *settings);
/* Their positions: ranking by ranking, each from the first rank down. The caller frees them. */
size_t *peers_by_rank(const struct peer *all, size_t count);
/* The same peers and references, related by another metric, whose `readings` are by position.
 * Without those, they are related by nothing. `settings` have that metric as their primary. The
 * caller frees them. */
struct peer *peers_by_other(const struct peer *all, size_t count, const struct reading *readings,
                            const struct settings *settings);
/* Gives the entry its reference, speed-up, efficiency and rank, and perhaps a warning. */
void peer_describe(struct arena *arena, struct configuration_result *entry, const struct peer *self,
                   const struct settings *settings, struct widener widener);
