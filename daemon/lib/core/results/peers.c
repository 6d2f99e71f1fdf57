/* peers.c - a configuration's speed-up, efficiency and rank: see figures.h. */
#include "core/results/figures.h"

#include "core/goals/goal.h"
#include "core/syntax/unit.h"

#include <math.h>
#include <stdlib.h>

static bool higher_is_better(const struct settings *settings)
{
    return primary_metric(settings)->better == BETTER_HIGHER;
}

/* What turns a speed-up into an efficiency. */
static double efficiency_factor(const struct peer *self, const struct peer *reference,
                                const struct settings *settings)
{
    bool should_grow = settings->scaling == SCALING_STRONG || primary_metric(settings)->total;
    return should_grow ? reference->scale / self->scale : 1;
}

/* The lowest of these is the reference. Dividing every efficiency by that of the planned reference
 * would change no order, so one without runs does not hold the others up. */
static double claim_of(const struct peer *self, const struct settings *settings)
{
    enum reference_rule rule = settings->reference_rule;
    double median = self->side->median.value;
    double speed = higher_is_better(settings) ? median : 1 / median;
    if (!(median > 0))
        return NAN;
    if (rule == REFERENCE_LOWEST_TIME || rule == REFERENCE_HIGHEST_TIME)
        return (rule == REFERENCE_LOWEST_TIME ? 1 : -1) / speed;
    return (rule == REFERENCE_LOWEST_EFFICIENCY ? 1 : -1) * speed *
           efficiency_factor(self, self->reference, settings);
}

static void choose_references(struct peer *all, size_t count, const struct settings *settings)
{
    AUTO_FREE const struct peer **chosen = xcalloc(count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        if (!all[i].reference)
            continue;
        const struct peer **best = &chosen[all[i].reference - all];
        double claim = claim_of(&all[i], settings);
        if (!isnan(claim) && (!*best || claim < claim_of(*best, settings)))
            *best = &all[i];
    }
    for (size_t i = 0; i < count; i++)
        if (all[i].reference && chosen[all[i].reference - all])
            all[i].reference = chosen[all[i].reference - all];
}

enum { SEVERAL_GROUPS = -1 };

struct ranked_peer {
    struct peer *peer;
    double cost;
};

static int by_ranking_and_cost(const void *first, const void *second)
{
    const struct ranked_peer *a = first;
    const struct ranked_peer *b = second;
    int order = a->peer->ranking - b->peer->ranking;
    order = order ? order : b->peer->won - a->peer->won;
    order = order ? order : (a->cost > b->cost) - (a->cost < b->cost);
    return order ? order : a->peer->position - b->peer->position;
}

/* Each heat of a race has a winner. Only the best of those has won the race. */
static void keep_best_winners(struct peer *all, size_t count, const struct settings *settings)
{
    AUTO_FREE struct peer **best = xcalloc(count, sizeof(void *)); /* by ranking */
    double sign = higher_is_better(settings) ? -1 : 1;
    for (struct peer *peer = all; peer < all + count; peer++) {
        if (!peer->won || peer->ranking < 0 || isnan(peer->side->median.value))
            continue;
        struct peer **holder = &best[peer->ranking];
        if (*holder && sign * (*holder)->side->median.value <= sign * peer->side->median.value) {
            peer->won = false;
            continue;
        }
        if (*holder)
            (*holder)->won = false;
        *holder = peer;
    }
}

static void rank_peers(struct peer *all, size_t count, const struct settings *settings)
{
    AUTO_FREE struct ranked_peer *order = xcalloc(count, sizeof *order);
    AUTO_FREE int *groups = xcalloc(count, sizeof *groups); /* by ranking, and from 1 */
    size_t entered = 0;
    double sign = higher_is_better(settings) ? -1 : 1;
    for (struct peer *peer = all; peer < all + count; peer++) {
        if (peer->ranking < 0)
            continue;
        int *group = &groups[peer->ranking];
        *group = !*group || *group == peer->group + 1 ? peer->group + 1 : SEVERAL_GROUPS;
        if (!isnan(peer->side->median.value))
            order[entered++] = (struct ranked_peer){peer, sign * peer->side->median.value};
    }
    qsort(order, entered, sizeof *order, by_ranking_and_cost);
    for (size_t i = 0, first = 0; i < entered; i++) {
        if (order[i].peer->ranking != order[first].peer->ranking)
            first = i;
        bool tied = i > first && !order[i - 1].peer->won && order[i].cost == order[i - 1].cost;
        order[i].peer->rank = tied ? order[i - 1].peer->rank : (int)(i - first) + 1;
        order[i].peer->has_distant_rival = groups[order[i].peer->ranking] == SEVERAL_GROUPS;
    }
}

size_t *peers_by_rank(const struct peer *all, size_t count)
{
    AUTO_FREE double *keys = xcalloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] =
            all[i].ranking * (double)count + (all[i].rank ? all[i].rank - 1 : (double)count - 0.5);
    return order_positions(keys, count);
}

void peers_relate(struct peer *all, size_t count, const struct settings *settings)
{
    if (settings->reference_rule != REFERENCE_PLANNED && !goals[settings->goal.kind]->sequential)
        choose_references(all, count, settings);
    keep_best_winners(all, count, settings);
    rank_peers(all, count, settings);
}

struct peer *peers_by_other(const struct peer *all, size_t count, const struct reading *readings,
                            const struct settings *settings)
{
    struct peer *others = xcalloc(count, sizeof *others);
    bool has_speedups = readings && metric_is_speed(primary_metric(settings));
    for (size_t i = 0; i < count; i++) {
        struct peer *peer = &others[i];
        *peer = all[i];
        peer->side = readings ? &readings[i].side : all[i].side;
        peer->reference = has_speedups && peer->reference ? &others[peer->reference - all] : NULL;
        peer->won = peer->has_distant_rival = false;
        peer->rank = 0;
    }
    if (readings)
        rank_peers(others, count, settings);
    return others;
}

static void warn_of_allocations(struct arena *arena, struct configuration_result *entry,
                                const char *figure, const struct side *side)
{
    add_warning(arena, &entry->warnings, "across-allocations",
                "its %s compares runs from different allocations, and %s", figure,
                side->spread ? "there is no interval until each side has six runs or more, from at "
                               "least two allocations"
                             : "the intervals do not cover what differs between those, such as "
                               "nodes and network; set slurm.spread to 3, or slurm.pack to series");
}

static void add_scope(struct arena *arena, struct configuration_result *entry,
                      const struct peer *self, bool apart)
{
    const struct side *side = self->side;
    const struct side *other =
        self->reference && self->reference != self ? self->reference->side : NULL;
    enum ratio_scope scope = apart   ? RATIO_APART
                             : other ? allocations_scope(side, other)
                                     : RATIO_SAME_ALLOCATIONS;
    entry->speedup_scope = other && !isnan(entry->speedup.low) ? scope : RATIO_NO_SCOPE;
    if (other && (side->median.value <= 0 || other->median.value <= 0))
        add_warning(arena, &entry->warnings, "not-positive",
                    "a speed-up needs medians above 0; choose another metric, or have the "
                    "program print more digits");
    else if (scope == RATIO_THESE_ALLOCATIONS && !isnan(entry->speedup.value))
        warn_of_allocations(arena, entry, "speed-up", side);
    else if (!self->reference && self->has_distant_rival && !side->general)
        warn_of_allocations(arena, entry, "rank", side);
}

/* Why it is not known what the metric would do under ideal scaling, or NULL. */
static const char *doubt_of_efficiency(const struct configuration_result *entry,
                                       const struct peer *self, const struct settings *settings)
{
    static const double clear_growth = 1.1;
    const struct metric_traits *metric = primary_metric(settings);
    if (self->scale == self->reference->scale || metric->total)
        return NULL;
    if (self->has_other_work)
        return settings->scaling == SCALING_WEAK
                   ? "the primary rate does not bear out that the work grows in step with the job; "
                     "if it is fixed, use campaignctl reread --set scaling=strong, or else go by "
                     "the rate"
                   : "the primary rate does not bear out that the work is fixed; if it grows in "
                     "step with the job, use campaignctl reread --set scaling=weak, or else go by "
                     "the rate";
    double growth =
        self->scale > self->reference->scale ? entry->speedup.value : 1 / entry->speedup.value;
    if (settings->scaling == SCALING_WEAK && metric->total_unsaid && growth > clear_growth)
        return "it grows with the job; say total: true if it is a rate of the whole job, or "
               "total: false, with campaignctl reread";
    if (settings->scaling == SCALING_STRONG && unit_rate(metric->unit) == RATE_OF_A_PART)
        return "its unit is not a rate of the whole job; make one that is with an expression";
    return NULL;
}

void peer_describe(struct arena *arena, struct configuration_result *entry, const struct peer *self,
                   const struct settings *settings, struct widener widener)
{
    const struct peer *reference = self->reference;
    bool apart = false;
    entry->speedup = entry->efficiency = BLANK(estimate);
    if (reference == self && self->side->median.value > 0) {
        entry->speedup = (struct estimate){1, 1, 1};
    } else if (reference) {
        const struct peer *b = higher_is_better(settings) ? self : reference;
        const struct peer *a = higher_is_better(settings) ? reference : self;
        struct estimate ratio = allocations_ratio(b->side, a->side);
        apart = widener.widen(widener.context, settings->primary, b->position, a->position, &ratio);
        entry->speedup = estimate_finite(ratio);
    }
    bool has_efficiency = reference && self->ranking < 0;
    const char *doubt = has_efficiency ? doubt_of_efficiency(entry, self, settings) : NULL;
    if (doubt)
        add_warning(arena, &entry->warnings, "unknown-total", "%s gives no efficiency, as %s",
                    settings->primary, doubt);
    else if (has_efficiency)
        entry->efficiency = estimate_finite(
            estimate_times(entry->speedup, efficiency_factor(self, reference, settings)));
    entry->reference = reference ? reference->name : NULL;
    entry->rank = self->rank;
    add_scope(arena, entry, self, apart);
}
