#include "core/profile/merge.h"

#include "core/profile/recording.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* ---- Figures over runs ---- */

/* Of one figure in each item of a list, as far as they are finite. */
#define RANGE(list, member)                                                                        \
    range_at((list).items, (list).count, sizeof *(list).items,                                     \
             offsetof(__typeof__(*(list).items), member))

static struct over_runs range_at(const void *items, size_t count, size_t size, size_t offset)
{
    AUTO_FREE double *values = xcalloc(count, sizeof *values);
    size_t n = 0;
    for (size_t i = 0; i < count; i++) {
        values[n] = *(const double *)((const char *)items + i * size + offset);
        n += isfinite(values[n]) != 0;
    }
    if (!n)
        return BLANK(over_runs);
    AUTO_FREE double *sorted = order_sorted(values, n);
    return (struct over_runs){profile_round(order_quantile(sorted, n, 0.5)),
                              profile_round(sorted[0]), profile_round(sorted[n - 1])};
}

/* `costs` has one from each run. Those of a run that lacks it are zeroed. */
static struct profile_cost merge_cost(struct run_cost_list costs, struct run_profile_list runs)
{
    const struct run_cost *leader = costs.items;
    AUTO_FREE double *shares = xcalloc(runs.count, sizeof *shares);
    for (size_t i = 0; i < runs.count; i++) {
        shares[i] = costs.items[i].seconds / runs.items[i].seconds;
        if (!leader->code.name || costs.items[i].over_ranks.max > leader->over_ranks.max)
            leader = &costs.items[i];
    }
    return (struct profile_cost){
        .code = leader->code,
        .inclusive = leader->code.category ? RANGE(costs, inclusive).median : NAN,
        .seconds = RANGE(costs, seconds),
        .share = range_at(shares, runs.count, sizeof *shares, 0),
        .over_ranks = {RANGE(costs, over_ranks.min).median, RANGE(costs, over_ranks.max).median,
                       leader->over_ranks.max_at}};
}

static int hottest_first(const void *first, const void *second)
{
    struct over_runs a = ((const struct profile_cost *)first)->seconds;
    struct over_runs b = ((const struct profile_cost *)second)->seconds;
    double difference = a.median == b.median ? b.max - a.max : b.median - a.median;
    return (difference > 0) - (difference < 0);
}

/* `offset` is that of one of the lists in struct run_profile. */
static struct profile_cost_list merge_costs(struct arena *arena, struct run_profile_list runs,
                                            size_t offset)
{
    AUTO_TABLE TABLE_OF(, struct run_cost_list) groups = {0};
    for (size_t i = 0; i < runs.count; i++)
        FOR_EACH (cost, *(struct run_cost_list *)((char *)&runs.items[i] + offset)) {
            AUTO_FREE char *key = frame_key(&cost->code);
            struct run_cost_list *group = TABLE_PUT(&groups, key);
            if (!group->items)
                group->items = arena_zeroed(arena, group->count = runs.count, sizeof *cost);
            group->items[i] = *cost;
        }
    struct profile_cost_list merged = {0};
    FOR_EACH_VALUE (group, groups)
        *APPEND(arena, &merged) = merge_cost(*group, runs);
    if (merged.count)
        qsort(merged.items, merged.count, sizeof *merged.items, hottest_first);
    return merged;
}

TABLE_OF(figure_groups, struct named_number_list);

static void group_figures(struct arena *arena, struct figure_groups *groups,
                          struct named_number_list figures)
{
    FOR_EACH (figure, figures)
        *APPEND(arena, TABLE_PUT(groups, figure->name)) = *figure;
}

static struct named_number_list medians_of(struct arena *arena, struct figure_groups groups)
{
    struct named_number_list medians = {0};
    FOR_EACH_VALUE (group, groups)
        *APPEND(arena, &medians) =
            (struct named_number){group->items->name, RANGE(*group, value).median};
    return medians;
}

/* A rank or a host counts only in the runs that have it: another job may have other hosts. */
static struct rank_profile_list merge_ranks(struct arena *arena, struct run_profile_list runs)
{
    AUTO_TABLE TABLE_OF(, struct rank_profile_list) groups = {0};
    FOR_EACH (run, runs)
        FOR_EACH (rank, run->by_rank) {
            AUTO_FREE char *key = record_dump(rank_or_host, &rank->place);
            *APPEND(arena, TABLE_PUT(&groups, key)) = *rank;
        }
    struct rank_profile_list merged = {0};
    FOR_EACH_VALUE (group, groups) {
        AUTO_TABLE struct figure_groups categories = {0};
        FOR_EACH (rank, *group)
            group_figures(arena, &categories, rank->categories);
        *APPEND(arena, &merged) =
            (struct rank_profile){group->items->place, RANGE(*group, elapsed).median,
                                  RANGE(*group, seconds).median, medians_of(arena, categories)};
    }
    return merged;
}

void profile_merge(struct arena *arena, struct run_profile_list runs,
                   struct profile_functions *merged)
{
    AUTO_TABLE struct figure_groups summary = {0};
    FOR_EACH (run, runs) {
        merged->outline =
            (struct profile_outline){merged->outline.of, run->tool, run->ranks, run->profiled_ranks,
                                     run->user_only ? SAID_YES : SAID_NO};
        group_figures(arena, &summary, run->summary);
    }
    merged->outline.of.runs = (int)runs.count;
    merged->samples = RANGE(runs, samples).median;
    merged->lost_samples = RANGE(runs, lost_samples).median;
    merged->elapsed = RANGE(runs, elapsed);
    merged->seconds = RANGE(runs, seconds);
    merged->categories = merge_costs(arena, runs, offsetof(struct run_profile, categories));
    merged->modules = merge_costs(arena, runs, offsetof(struct run_profile, modules));
    merged->functions = merge_costs(arena, runs, offsetof(struct run_profile, functions));
    merged->by_rank = merge_ranks(arena, runs);
    merged->summary = medians_of(arena, summary);
}

void profile_filter(struct profile_cost_list *functions, const struct profile_settings *settings)
{
    struct function_filter filter = settings->filter;
    size_t kept = 0;
    double covered = 0;
    FOR_EACH (function, *functions) {
        double share = function->share.median;
        if (share < settings->function_threshold ||
            (filter.type == FILTER_NUMBER && (double)kept >= filter.value) ||
            (filter.type == FILTER_COVERAGE && share < filter.value / 100) ||
            (filter.type == FILTER_CUMULATED && covered >= filter.value / 100))
            continue;
        covered += share;
        functions->items[kept++] = *function;
    }
    functions->count = kept;
}

/* ---- Stacks ---- */

static void add_run_stacks(struct arena *arena, const struct run_stacks *run, double weight,
                           struct recording *all, struct stack_frame_list *frames)
{
    AUTO_FREE size_t *positions = xcalloc(run->frames.count, sizeof *positions);
    for (size_t i = 0; i < run->frames.count; i++) {
        const struct code_name *code = &run->frames.items[i];
        AUTO_FREE char *key = frame_key(code);
        positions[i] = tally_add(&all->frames, key, 0);
        if (positions[i] == frames->count)
            *APPEND(arena, frames) = (struct stack_frame){code->name, code->module, code->category};
    }
    FOR_EACH (sum, run->stacks) {
        size_t stack[DEEPEST_STACK];
        size_t depth = stack_parse(sum->name, run->frames.count, positions, stack);
        if (depth)
            stacks_add(&all->stacks, stack, depth, weight * fmax(sum->value, 0));
    }
}

void profile_merge_stacks(struct arena *arena, struct run_stacks_list runs,
                          struct profile_stacks *merged)
{
    AUTO_RECORDING struct recording all = BLANK(recording);
    merged->of.runs = (int)runs.count;
    FOR_EACH (run, runs)
        add_run_stacks(arena, run, 1 / (double)runs.count, &all, &merged->frames);
    AUTO_FREE size_t *order = tally_order(&all.stacks);
    for (size_t i = 0; i < all.stacks.sums.count; i++) {
        const struct named_number *sum = &all.stacks.sums.items[order[i]];
        size_t frames[DEEPEST_STACK];
        struct call_stack stack = {.seconds = profile_round(sum->value)};
        for (size_t depth = stack_parse(sum->name, merged->frames.count, NULL, frames); depth--;)
            *APPEND(arena, &stack.frames) = (int64_t)frames[depth];
        *APPEND(arena, &merged->stacks) = stack;
    }
}

static void append_frame(struct text *lines, const char *name, char separator)
{
    for (const char *at = name; *at; at++)
        text_append_char(lines, (char)(*at == ';' ? ':' : (unsigned char)*at < ' ' ? ' ' : *at));
    text_append_char(lines, separator);
}

void profile_fold(const struct profile_stacks *merged, const char *root, struct text *lines)
{
    FOR_EACH (stack, merged->stacks) {
        if (root)
            append_frame(lines, root, ';');
        for (size_t i = 0; i < stack->frames.count; i++)
            append_frame(lines, merged->frames.items[stack->frames.items[i]].name,
                         i + 1 < stack->frames.count ? ';' : ' ');
        text_printf(lines, "%.0f\n", stack->seconds * 1e6);
    }
}

/* ---- One merged profile against another ---- */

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
