#include "core/results/standings.h"

#include "campaign/text.h"
#include "stats/speedup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct estimate undefined = {NAN, NAN, NAN};

static bool higher_is_better(json_object *settings)
{
    return figures_higher_is_better(settings, field_text(settings, "primary"));
}

/* What turns a speed-up into an efficiency. */
static double efficiency_factor(const struct standpoint *self, const struct standpoint *reference,
                                json_object *settings)
{
    json_object *traits = field(field(settings, "metrics"), field_text(settings, "primary"));
    bool should_grow =
        string_equals(field_text(settings, "scaling"), "strong") || field_bool(traits, "total");
    return should_grow ? reference->scale / self->scale : 1;
}

/* The lowest of these is the reference. Dividing every efficiency by that of the planned reference
 * would change no order, so one without runs does not hold the others up. */
static double claim_of(const struct standpoint *self, const struct standpoint *planned,
                       const char *rule, json_object *settings)
{
    double median = self->side->median.value;
    double speed = higher_is_better(settings) ? median : 1 / median;
    double sign = string_starts(rule, "lowest") ? 1 : -1;
    if (!(median > 0))
        return NAN;
    return strstr(rule, "time") ? sign / speed
                                : sign * speed * efficiency_factor(self, planned, settings);
}

struct choice {
    const struct standpoint *chosen;
    double claim;
};

void standings_choose_references(struct standpoint *all, size_t count, json_object *settings)
{
    const char *rule = field_text(settings, "reference_rule");
    if (!rule || figures_are_duels(settings))
        return;
    AUTO_FREE struct choice *choices = xcalloc(count, sizeof *choices);
    for (size_t i = 0; i < count; i++) {
        if (!all[i].reference)
            continue;
        struct choice *choice = &choices[all[i].reference - all];
        double claim = claim_of(&all[i], all[i].reference, rule, settings);
        if (!isnan(claim) && (!choice->chosen || claim < choice->claim))
            *choice = (struct choice){&all[i], claim};
    }
    for (size_t i = 0; i < count; i++)
        if (all[i].reference && choices[all[i].reference - all].chosen)
            all[i].reference = choices[all[i].reference - all].chosen;
}

void standings_find_distant_rivals(struct standpoint *all, size_t count)
{
    AUTO_FREE int *groups = xcalloc(count, sizeof *groups);
    AUTO_FREE bool *apart = xcalloc(count, sizeof *apart);
    for (size_t i = 0; i < count; i++)
        if (all[i].ranking >= 0)
            groups[all[i].ranking] = all[i].group;
    for (size_t i = 0; i < count; i++)
        if (all[i].ranking >= 0)
            apart[all[i].ranking] |= groups[all[i].ranking] != all[i].group;
    for (size_t i = 0; i < count; i++)
        all[i].has_distant_rival = all[i].ranking >= 0 && apart[all[i].ranking];
}

static void warn_of_allocations(json_object *entry, const char *figure, const struct side *side)
{
    warning_add(field(entry, "warnings"), "across-allocations",
                "its %s compares runs from different allocations, and %s", figure,
                side->spread ? "there is no interval until each side has six runs or more, from at "
                               "least two allocations"
                             : "the intervals do not cover what differs between those, such as "
                               "nodes and network; set slurm.spread to 3, or slurm.pack to series");
}

static void add_scope(json_object *entry, const struct standpoint *self, struct estimate speedup)
{
    const struct side *side = self->side;
    const struct side *other =
        self->reference && self->reference != self ? self->reference->side : NULL;
    enum ratio_scope scope = other ? allocations_scope(side, other) : RATIO_SAME_ALLOCATIONS;
    put_text(entry, "speedup_scope",
             other && !isnan(speedup.low) ? ratio_scope_names[scope] : NULL);
    if (other && (side->median.value <= 0 || other->median.value <= 0))
        warning_add(field(entry, "warnings"), "not-positive",
                    "a speed-up needs medians above 0; choose another primary metric, or have the "
                    "program print more digits");
    else if (scope == RATIO_THESE_ALLOCATIONS && !isnan(speedup.value))
        warn_of_allocations(entry, "speed-up", side);
    else if (!self->reference && self->has_distant_rival && side->runs.n && !side->general)
        warn_of_allocations(entry, "rank", side);
}

void standings_scaling(json_object *entry, const struct standpoint *self, json_object *settings)
{
    const struct standpoint *reference = self->reference;
    struct estimate speedup = undefined;
    if (reference == self && self->side->median.value > 0)
        speedup = (struct estimate){1, 1, 1};
    else if (reference)
        speedup = higher_is_better(settings) ? allocations_ratio(self->side, reference->side)
                                             : allocations_ratio(reference->side, self->side);
    put_text(entry, "reference", reference ? reference->name : NULL);
    put_estimate(entry, "speedup", speedup);
    put_estimate(entry, "efficiency",
                 reference && self->ranking < 0
                     ? estimate_times(speedup, efficiency_factor(self, reference, settings))
                     : undefined);
    add_scope(entry, self, speedup);
}

struct contender {
    int ranking;
    double cost;
    size_t position;
};

static int compare_contenders(const void *first, const void *second)
{
    const struct contender *a = first;
    const struct contender *b = second;
    return a->ranking != b->ranking ? a->ranking - b->ranking
                                    : (a->cost > b->cost) - (a->cost < b->cost);
}

void standings_rank(const struct standpoint *all, size_t count, json_object *settings, int *places)
{
    AUTO_FREE struct contender *order = xcalloc(count, sizeof *order);
    size_t entered = 0;
    double sign = higher_is_better(settings) ? -1 : 1;
    for (size_t i = 0; i < count; i++) {
        places[i] = 0;
        if (all[i].ranking >= 0 && !isnan(all[i].side->median.value))
            order[entered++] = (struct contender){
                all[i].ranking, all[i].won ? -INFINITY : sign * all[i].side->median.value, i};
    }
    qsort(order, entered, sizeof *order, compare_contenders);
    size_t first = 0;
    for (size_t i = 0; i < entered; i++) {
        if (order[i].ranking != order[first].ranking)
            first = i;
        bool tied = i > first && order[i].cost == order[i - 1].cost;
        places[order[i].position] = tied ? places[order[i - 1].position] : (int)(i - first) + 1;
    }
}
