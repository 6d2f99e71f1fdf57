#include "core/profile/compare.h"

#include "core/profile/recording.h"

#include <math.h>

struct cost_pair {
    struct code_name code;
    struct over_runs before, after;
};

struct profile_pair {
    struct arena *arena;
    double before_factor, after_factor; /* from one rank's seconds to those that are compared */
    bool is_loss;
    struct cost_pair total;
};

static void add_seconds(struct over_runs *sum, struct over_runs seconds, double factor)
{
    sum->median += factor * fmax(seconds.median, 0);
    sum->min += factor * fmax(seconds.min, 0);
    sum->max += factor * fmax(seconds.max, 0);
}

static double growth(const struct cost_pair *cost)
{
    return cost->after.median - cost->before.median;
}

static struct seconds_change change_of(double before, double after)
{
    return (struct seconds_change){profile_round(before), profile_round(after),
                                   profile_round(after - before)};
}

static struct cost_change describe(const struct cost_pair *cost)
{
    return (struct cost_change){cost->code, change_of(cost->before.median, cost->after.median),
                                profile_round(cost->after.min - cost->before.max),
                                profile_round(cost->after.max - cost->before.min),
                                BLANK(loss_share)};
}

/* `pairs` has one for each of `names`. */
static struct cost_pair *pair_of(struct tally *names, struct cost_pair *pairs,
                                 const struct profile_cost *cost)
{
    struct cost_pair *pair = &pairs[tally_add(names, cost->code.name, 0)];
    if (!pair->code.name)
        pair->code = cost->code;
    return pair;
}

static struct cost_change_list list_changes(const struct profile_pair *profiles,
                                            struct profile_cost_list before,
                                            struct profile_cost_list after)
{
    AUTO_TALLY struct tally names = {0};
    AUTO_FREE struct cost_pair *pairs = xcalloc(before.count + after.count, sizeof *pairs);
    FOR_EACH (cost, after)
        add_seconds(&pair_of(&names, pairs, cost)->after, cost->seconds, profiles->after_factor);
    FOR_EACH (cost, before)
        add_seconds(&pair_of(&names, pairs, cost)->before, cost->seconds, profiles->before_factor);
    double grown = 0;
    for (size_t i = 0; i < names.sums.count; i++) {
        names.sums.items[i].value = profiles->is_loss ? growth(&pairs[i]) : fabs(growth(&pairs[i]));
        grown += fmax(growth(&pairs[i]), 0);
    }
    struct cost_change_list changes = {0};
    AUTO_FREE size_t *order = tally_order(&names);
    for (size_t i = 0; i < names.sums.count; i++) {
        const struct cost_pair *pair = &pairs[order[i]];
        struct cost_change *change = APPEND(profiles->arena, &changes);
        *change = describe(pair);
        if (profiles->is_loss)
            change->loss =
                (struct loss_share){grown > 0 ? profile_round(fmax(growth(pair), 0) / grown) : 0,
                                    profile_round(growth(pair) / profiles->total.after.median)};
    }
    return changes;
}

static struct profile_changes compare(struct profile_pair *profiles,
                                      const struct profile_functions *before,
                                      const struct profile_functions *after, double work)
{
    profiles->before_factor = work * before->outline.launched_ranks;
    profiles->after_factor = after->outline.launched_ranks;
    add_seconds(&profiles->total.before, before->seconds, profiles->before_factor);
    add_seconds(&profiles->total.after, after->seconds, profiles->after_factor);
    return (struct profile_changes){describe(&profiles->total),
                                    list_changes(profiles, before->categories, after->categories),
                                    list_changes(profiles, before->functions, after->functions)};
}

static struct profile_outline outline_of(const struct profile_functions *profile)
{
    struct profile_outline outline = profile->outline;
    outline.of.variant = NULL;
    return outline;
}

struct profile_diff *profile_difference(struct arena *arena, const struct profile_functions *before,
                                        const struct profile_functions *after)
{
    struct profile_diff *diff = arena_new(arena, struct profile_diff);
    *diff =
        (struct profile_diff){outline_of(after), outline_of(before),
                              compare(&(struct profile_pair){.arena = arena}, before, after, 1)};
    return diff;
}

/* Of all the cores that it had. */
static double core_seconds(const struct profile_functions *profile)
{
    return profile->elapsed.median * profile->outline.of.ranks * profile->outline.of.threads;
}

struct profile_scaling *profile_loss(struct arena *arena, const struct profile_functions *reference,
                                     const struct profile_functions *scaled, double work)
{
    struct profile_pair profiles = {arena, .is_loss = true};
    struct profile_changes changes = compare(&profiles, reference, scaled, work);
    double before = profiles.total.before.median;
    double after = profiles.total.after.median;
    struct profile_scaling *loss = arena_new(arena, struct profile_scaling);
    *loss = (struct profile_scaling){
        outline_of(scaled), outline_of(reference), changes, profile_round(before / after),
        change_of(work * core_seconds(reference) - before, core_seconds(scaled) - after)};
    return loss;
}
