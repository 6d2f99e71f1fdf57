#include "core/profile/digest.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <math.h>
#include <string.h>

/* Bytes of JSON for each list. Together they stay below the limits in model/profile.h. */
enum {
    FUNCTIONS_BUDGET = 96 * 1024,
    LIST_BUDGET = 16 * 1024,
    RANKS_BUDGET = 48 * 1024,
    STACKS_BUDGET = 224 * 1024,
};

/* How one entry's seconds are spread over the ranks. */
struct rank_spread {
    struct code_name code;
    struct over_ranks each;
    size_t recordings; /* that have any */
    double inclusive;  /* of a function, over all ranks */
};

struct breakdown {
    struct tally seconds;
    LIST_OF(, struct rank_spread) spreads; /* one for each of those */
};

struct digest {
    struct arena *arena;
    const struct profile_settings *settings;
    struct breakdown functions, modules, categories;
    struct tally stacks; /* of positions in `functions` */
    struct tally counters, summary, summary_counts;
    struct rank_profile_list ranks; /* one for each recording */
    double profiled, seconds, samples, lost, elapsed;
    bool counts_samples, user_only;
};

struct digest *digest_create(struct arena *arena, const struct profile_settings *settings)
{
    struct digest *digest = arena_new(arena, struct digest);
    *digest = (struct digest){.arena = arena, .settings = settings};
    return digest;
}

/* ---- Adding a recording ---- */

/* One recording's seconds. */
struct rank_seconds {
    struct rank_or_host place;
    double ranks, seconds;
    struct tally functions, modules, categories;
};

static size_t breakdown_find(struct digest *digest, struct breakdown *breakdown, const char *key)
{
    size_t position = tally_add(&breakdown->seconds, key, 0);
    if (position < breakdown->spreads.count)
        return position;
    struct code_name *code = &APPEND(digest->arena, &breakdown->spreads)->code;
    if (breakdown == &digest->functions) {
        *code = frame_parse(digest->arena, key);
        code->category = category_of(digest->settings, code->name, code->module);
    } else {
        code->name = arena_text(digest->arena, key);
    }
    return position;
}

/* Frees `sums`. */
static void breakdown_add(struct digest *digest, struct breakdown *breakdown,
                          const struct rank_seconds *part, struct tally *sums)
{
    FOR_EACH (sum, sums->sums) {
        size_t position = breakdown_find(digest, breakdown, sum->name);
        struct rank_spread *spread = &breakdown->spreads.items[position];
        double each = sum->value / part->ranks;
        breakdown->seconds.sums.items[position].value += sum->value;
        spread->each.min = spread->recordings++ ? fmin(spread->each.min, each) : each;
        if (each > spread->each.max)
            spread->each = (struct over_ranks){spread->each.min, each, part->place};
    }
    tally_free(sums);
}

static void add_stack(struct digest *digest, const size_t *frames, size_t depth, double seconds,
                      struct rank_seconds *part)
{
    struct rank_spread *spreads = digest->functions.spreads.items;
    const char *category = spreads[frames[0]].code.category;
    bool settled = false;
    for (size_t i = 0; i < depth; i++) {
        if (i && !settled)
            category = category_within(category, spreads[frames[i]].code.category, &settled);
        size_t first = 0;
        while (frames[first] != frames[i])
            first++;
        /* Recursion counts once. */
        spreads[frames[i]].inclusive += first == i ? seconds : 0;
    }
    stacks_add(&digest->stacks, frames, depth, seconds);
    tally_add(&part->functions, digest->functions.seconds.sums.items[frames[0]].name, seconds);
    tally_add(&part->modules, spreads[frames[0]].code.module, seconds);
    tally_add(&part->categories, category, seconds);
    part->seconds += seconds;
}

static void add_stacks(struct digest *digest, const struct recording *recording,
                       struct rank_seconds *part)
{
    struct named_number_list names = recording->frames.sums;
    AUTO_FREE size_t *positions = xcalloc(names.count, sizeof *positions);
    for (size_t i = 0; i < names.count; i++)
        positions[i] = breakdown_find(digest, &digest->functions, names.items[i].name);
    FOR_EACH (stack, recording->stacks.sums) {
        size_t frames[DEEPEST_STACK];
        size_t depth = stack_parse(stack->name, names.count, positions, frames);
        if (depth && stack->value > 0 && isfinite(stack->value))
            add_stack(digest, frames, depth, stack->value, part);
    }
}

static void add_rank(struct digest *digest, double elapsed, const struct rank_seconds *part)
{
    struct rank_profile rank = {part->place, profile_round(elapsed),
                                .seconds = profile_round(part->seconds / part->ranks)};
    FOR_EACH (sum, part->categories.sums)
        *APPEND(digest->arena, &rank.categories) = (struct named_number){
            arena_text(digest->arena, sum->name), profile_round(sum->value / part->ranks)};
    *APPEND(digest->arena, &digest->ranks) = rank;
}

void digest_add(struct digest *digest, const struct recording *recording)
{
    struct rank_seconds part = {recording->place,
                                .ranks = recording->ranks > 0 ? recording->ranks : 1};
    record_keep(rank_or_host, &part.place, digest->arena);
    add_stacks(digest, recording, &part);
    add_rank(digest, recording->elapsed, &part);
    breakdown_add(digest, &digest->functions, &part, &part.functions);
    breakdown_add(digest, &digest->modules, &part, &part.modules);
    breakdown_add(digest, &digest->categories, &part, &part.categories);
    FOR_EACH (counter, recording->counters.sums)
        tally_add(&digest->counters, counter->name, counter->value);
    FOR_EACH (figure, recording->summary.sums) {
        tally_add(&digest->summary, figure->name, figure->value);
        tally_add(&digest->summary_counts, figure->name, 1);
    }
    digest->profiled += part.ranks;
    digest->seconds += part.seconds;
    digest->counts_samples = digest->counts_samples || !isnan(recording->samples);
    digest->samples += fmax(recording->samples, 0);
    digest->lost += fmax(recording->lost, 0);
    digest->elapsed = fmax(digest->elapsed, recording->elapsed);
    digest->user_only = digest->user_only || recording->user_only;
}

/* ---- Cutting it to size ---- */

/* Takes an item and its comma from the budget if that is enough, and otherwise all the rest. */
static bool afford(size_t *budget, size_t size)
{
    bool fits = size < *budget;
    *budget = fits ? *budget - size - 1 : 0;
    return fits;
}

static size_t size_as_json(const struct record *record, const void *value)
{
    AUTO_FREE char *json = dump_record(record, value);
    return strlen(json);
}

/* Each byte of the key may need an escape. */
static void add_if_affordable(struct digest *digest, struct named_number_list *map, size_t *budget,
                              const char *key, double value)
{
    if (afford(budget, 2 * strlen(key) + strlen("\"\":") + strlen(format_number(value).text)))
        *APPEND(digest->arena, map) = (struct named_number){arena_text(digest->arena, key), value};
}

static struct run_cost_list heaviest_costs(struct digest *digest, struct breakdown *breakdown,
                                           size_t budget)
{
    struct run_cost_list costs = {0};
    AUTO_FREE size_t *order = tally_order(&breakdown->seconds);
    for (size_t i = 0; i < breakdown->spreads.count && budget; i++) {
        double seconds = breakdown->seconds.sums.items[order[i]].value;
        const struct rank_spread *spread = &breakdown->spreads.items[order[i]];
        struct run_cost cost = {
            spread->code,
            spread->code.category ? profile_round(spread->inclusive / digest->profiled) : NAN,
            profile_round(seconds / digest->profiled),
            {spread->recordings < digest->ranks.count ? 0 : profile_round(spread->each.min),
             profile_round(spread->each.max), spread->each.max_at}};
        if (seconds > 0 && afford(&budget, size_as_json(TYPED(run_cost, &cost))))
            *APPEND(digest->arena, &costs) = cost;
    }
    return costs;
}

static struct rank_profile_list first_ranks(const struct digest *digest)
{
    struct rank_profile_list ranks = {.items = digest->ranks.items};
    size_t budget = RANKS_BUDGET;
    FOR_EACH (rank, digest->ranks)
        ranks.count += budget && afford(&budget, size_as_json(TYPED(rank_profile, rank)));
    return ranks;
}

/* Sums, or means if there are `counts`. */
static struct named_number_list first_figures(struct digest *digest, const struct tally *tally,
                                              const struct tally *counts)
{
    struct named_number_list figures = {0};
    size_t budget = LIST_BUDGET;
    for (size_t i = 0; i < tally->sums.count; i++) {
        double value = tally->sums.items[i].value / (counts ? counts->sums.items[i].value : 1);
        if (isfinite(value))
            add_if_affordable(digest, &figures, &budget, tally->sums.items[i].name, value);
    }
    return figures;
}

/* Renumbers a stack's frames to their places in `kept`, to which it adds those that are new. */
static bool keep_frames(const struct digest *digest, size_t *frames, size_t depth, size_t *places,
                        struct code_name_list *kept, size_t *budget)
{
    for (size_t i = 0; i < depth; i++) {
        const struct code_name *frame = &digest->functions.spreads.items[frames[i]].code;
        if (!places[frames[i]]) {
            if (!afford(budget, size_as_json(TYPED(code_name, frame))))
                return false;
            places[frames[i]] = kept->count;
            *APPEND(digest->arena, kept) = *frame;
        }
        frames[i] = places[frames[i]];
    }
    return true;
}

static struct run_stacks *heaviest_stacks(struct digest *digest)
{
    struct run_stacks *kept = arena_new(digest->arena, struct run_stacks);
    APPEND(digest->arena, &kept->frames)->name = "[other stacks]";
    size_t frame_count = digest->functions.spreads.count;
    AUTO_FREE size_t *places = xcalloc(frame_count, sizeof *places);
    AUTO_FREE size_t *order = tally_order(&digest->stacks);
    size_t budget = STACKS_BUDGET;
    double rest = 0;
    for (size_t i = 0; i < digest->stacks.sums.count; i++) {
        const struct named_number *stack = &digest->stacks.sums.items[order[i]];
        size_t frames[DEEPEST_STACK];
        size_t depth = budget ? stack_parse(stack->name, frame_count, NULL, frames) : 0;
        if (budget && keep_frames(digest, frames, depth, places, &kept->frames, &budget)) {
            AUTO_FREE char *key = stack_key(frames, depth);
            add_if_affordable(digest, &kept->stacks, &budget, key,
                              profile_round(stack->value / digest->profiled));
        }
        rest += budget ? 0 : stack->value;
    }
    if (rest > 0)
        *APPEND(digest->arena, &kept->stacks) =
            (struct named_number){"0", profile_round(rest / digest->profiled)};
    return kept;
}

struct run_digest digest_finish(struct digest *digest, enum profile_tool tool, int ranks)
{
    struct run_profile *profile = arena_new(digest->arena, struct run_profile);
    *profile = (struct run_profile){
        .tool = tool,
        .ranks = ranks,
        .profiled_ranks = (int)round(digest->profiled),
        .seconds = profile_round(digest->seconds / digest->profiled),
        .elapsed = digest->elapsed > 0 ? profile_round(digest->elapsed) : NAN,
        .samples = digest->counts_samples ? digest->samples : NAN,
        .lost_samples = digest->counts_samples ? digest->lost : NAN,
        .user_only = digest->user_only,
        .functions = heaviest_costs(digest, &digest->functions, FUNCTIONS_BUDGET),
        .modules = heaviest_costs(digest, &digest->modules, LIST_BUDGET),
        .categories = heaviest_costs(digest, &digest->categories, LIST_BUDGET),
        .by_rank = first_ranks(digest),
        .summary = first_figures(digest, &digest->summary, &digest->summary_counts)};
    struct run_digest result = {profile, heaviest_stacks(digest),
                                .counters = first_figures(digest, &digest->counters, NULL)};
    struct tally *tallies[] = {&digest->functions.seconds,  &digest->modules.seconds,
                               &digest->categories.seconds, &digest->stacks,
                               &digest->counters,           &digest->summary,
                               &digest->summary_counts,     NULL};
    for (struct tally **tally = tallies; *tally; tally++)
        tally_free(*tally);
    return result;
}
