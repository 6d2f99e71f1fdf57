#include "core/profile/digest.h"

#include "core/profile/category.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Bytes for each list. Together they stay below the limits in the header. */
enum {
    FUNCTIONS_BUDGET = 96 * 1024,
    LIST_BUDGET = 16 * 1024,
    RANKS_BUDGET = 48 * 1024,
    STACKS_BUDGET = 224 * 1024,
};

/* How one entry's seconds are spread over the ranks. */
struct spread {
    double least, most;
    json_object *most_at; /* a rank, or a host's name */
    size_t recordings;    /* that have any */
    double inclusive;     /* of a function, over all ranks */
    const char *category;
};

struct breakdown {
    struct tally seconds;
    struct spread *spreads;
};

struct digest {
    json_object *settings;
    struct breakdown functions, modules, categories;
    struct tally stacks; /* of positions in `functions` */
    struct tally counters, summary, summary_counts;
    json_object *ranks;
    size_t recordings;
    double profiled, seconds, samples, lost, elapsed;
    bool counts_samples, user_only;
};

double profile_round(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

struct digest *digest_create(json_object *settings)
{
    struct digest *digest = xcalloc(1, sizeof *digest);
    *digest = (struct digest){.settings = settings, .ranks = json_object_new_array()};
    return digest;
}

static void breakdown_free(struct breakdown *breakdown)
{
    for (size_t i = 0; i < breakdown->seconds.count; i++)
        json_object_put(breakdown->spreads[i].most_at);
    free(breakdown->spreads);
    tally_free(&breakdown->seconds);
}

void digest_destroy(struct digest *digest)
{
    breakdown_free(&digest->functions);
    breakdown_free(&digest->modules);
    breakdown_free(&digest->categories);
    tally_free(&digest->stacks);
    tally_free(&digest->counters);
    tally_free(&digest->summary);
    tally_free(&digest->summary_counts);
    json_object_put(digest->ranks);
    free(digest);
}

/* ---- Adding a recording ---- */

static size_t breakdown_find(struct breakdown *breakdown, const char *key)
{
    size_t count = breakdown->seconds.count;
    size_t position = tally_add(&breakdown->seconds, key, 0);
    if (position == count)
        breakdown->spreads = xgrow(breakdown->spreads, count, sizeof *breakdown->spreads);
    return position;
}

static double ranks_of(json_object *recording)
{
    return field_number(recording, "ranks") > 0 ? field_number(recording, "ranks") : 1;
}

static void breakdown_add(struct breakdown *breakdown, const struct tally *part,
                          json_object *recording)
{
    for (size_t i = 0; i < part->count; i++) {
        size_t position = breakdown_find(breakdown, part->entries[i].key);
        struct spread *spread = &breakdown->spreads[position];
        double each = part->entries[i].sum / ranks_of(recording);
        breakdown->seconds.entries[position].sum += part->entries[i].sum;
        spread->least = spread->recordings++ ? fmin(spread->least, each) : each;
        if (each <= spread->most)
            continue;
        spread->most = each;
        json_object_put(spread->most_at);
        spread->most_at =
            json_object_get(field(recording, field(recording, "rank") ? "rank" : "host"));
    }
}

static size_t find_function(struct digest *digest, const char *key)
{
    size_t position = breakdown_find(&digest->functions, key);
    struct spread *spread = &digest->functions.spreads[position];
    if (!spread->category) {
        AUTO_FREE char *module = xstrndup(key, strcspn(key, "\t"));
        const char *function = key + strlen(module);
        spread->category = category_of(digest->settings, function + (*function != '\0'), module);
    }
    return position;
}

/* One recording's seconds. */
struct part {
    struct tally functions, modules, categories;
    double seconds;
};

static void add_stack(struct digest *digest, const size_t *frames, size_t depth, double seconds,
                      struct part *part)
{
    struct spread *spreads = digest->functions.spreads;
    const char *category = spreads[frames[0]].category;
    bool settled = false;
    for (size_t i = 0; i < depth; i++) {
        if (i && !settled)
            category = category_within(category, spreads[frames[i]].category, &settled);
        size_t first = 0;
        while (frames[first] != frames[i])
            first++;
        /* Recursion counts once. */
        spreads[frames[i]].inclusive += first == i ? seconds : 0;
    }
    const char *function = digest->functions.seconds.entries[frames[0]].key;
    AUTO_FREE char *module = xstrndup(function, strcspn(function, "\t"));
    AUTO_FREE char *key = stack_key(frames, depth);
    tally_add(&digest->stacks, key, seconds);
    tally_add(&part->functions, function, seconds);
    tally_add(&part->modules, module, seconds);
    tally_add(&part->categories, category, seconds);
    part->seconds += seconds;
}

static void add_stacks(struct digest *digest, json_object *recording, struct part *part)
{
    json_object *names = field(recording, "frames");
    json_object *stacks = field(recording, "stacks");
    if (!is_map(stacks))
        return;
    AUTO_FREE size_t *positions = xcalloc(list_length(names), sizeof *positions);
    for (size_t i = 0; i < list_length(names); i++)
        positions[i] = find_function(digest, list_text(names, i) ? list_text(names, i) : "");
    json_object_object_foreach (stacks, key, value) {
        size_t frames[DEEPEST_STACK];
        size_t depth = stack_parse(key, list_length(names), frames);
        double seconds = json_object_get_double(value);
        for (size_t i = 0; i < depth; i++)
            frames[i] = positions[frames[i]];
        if (depth && seconds > 0 && isfinite(seconds))
            add_stack(digest, frames, depth, seconds, part);
    }
}

static void add_numbers(struct tally *sums, struct tally *counts, json_object *numbers)
{
    if (!is_map(numbers))
        return;
    json_object_object_foreach (numbers, name, value) {
        tally_add(sums, name, json_object_get_double(value));
        if (counts)
            tally_add(counts, name, 1);
    }
}

static void add_rank(struct digest *digest, json_object *recording, const struct part *part)
{
    json_object *entry = list_add(digest->ranks, json_object_new_object());
    put_from(entry, "rank", recording);
    put_from(entry, "host", recording);
    put_number(entry, "elapsed", profile_round(field_number(recording, "elapsed")));
    put_number(entry, "seconds", profile_round(part->seconds / ranks_of(recording)));
    json_object *categories = put(entry, "categories", json_object_new_object());
    for (size_t i = 0; i < part->categories.count; i++)
        put_number(categories, part->categories.entries[i].key,
                   profile_round(part->categories.entries[i].sum / ranks_of(recording)));
}

void digest_add(struct digest *digest, json_object *recording)
{
    struct part part = {0};
    add_stacks(digest, recording, &part);
    breakdown_add(&digest->functions, &part.functions, recording);
    breakdown_add(&digest->modules, &part.modules, recording);
    breakdown_add(&digest->categories, &part.categories, recording);
    add_rank(digest, recording, &part);
    add_numbers(&digest->counters, NULL, field(recording, "counters"));
    add_numbers(&digest->summary, &digest->summary_counts, field(recording, "summary"));
    digest->recordings++;
    digest->profiled += ranks_of(recording);
    digest->seconds += part.seconds;
    digest->counts_samples = digest->counts_samples || field(recording, "samples");
    digest->samples += fmax(field_number(recording, "samples"), 0);
    digest->lost += fmax(field_number(recording, "lost"), 0);
    digest->elapsed = fmax(digest->elapsed, field_number(recording, "elapsed"));
    digest->user_only = digest->user_only || field_bool(recording, "user_only");
    tally_free(&part.functions);
    tally_free(&part.modules);
    tally_free(&part.categories);
}

/* ---- Writing it out ---- */

/* Takes `value`'s size, and that of its key, from the budget if that is enough. */
static bool afford(size_t *budget, const char *key, json_object *value)
{
    size_t size = strlen(json_dump(value)) + (key ? 2 * strlen(key) + 3 : 0) + 1;
    bool fits = size <= *budget;
    *budget = fits ? *budget - size : 0;
    return fits;
}

static json_object *list_breakdown(const struct digest *digest, const struct breakdown *breakdown,
                                   size_t budget)
{
    json_object *list = json_object_new_array();
    AUTO_FREE size_t *order = tally_order(&breakdown->seconds);
    for (size_t i = 0; i < breakdown->seconds.count && budget; i++) {
        const struct tally_entry *sum = &breakdown->seconds.entries[order[i]];
        const struct spread *spread = &breakdown->spreads[order[i]];
        AUTO_JSON json_object *entry = json_object_new_object();
        put_text(entry, "name", sum->key);
        if (spread->category) {
            frame_describe(entry, sum->key);
            put_text(entry, "category", spread->category);
            put_number(entry, "inclusive", profile_round(spread->inclusive / digest->profiled));
        }
        put_number(entry, "seconds", profile_round(sum->sum / digest->profiled));
        put_number(entry, "min",
                   spread->recordings < digest->recordings ? 0 : profile_round(spread->least));
        put_number(entry, "max", profile_round(spread->most));
        put(entry, "max_at", json_object_get(spread->most_at));
        if (sum->sum > 0 && afford(&budget, NULL, entry))
            list_add(list, json_object_get(entry));
    }
    return list;
}

static json_object *list_ranks(const struct digest *digest)
{
    json_object *list = json_object_new_array();
    size_t budget = RANKS_BUDGET;
    for (size_t i = 0; i < digest->recordings && afford(&budget, NULL, list_item(digest->ranks, i));
         i++)
        list_add(list, json_object_get(list_item(digest->ranks, i)));
    return list;
}

/* Sums, or means if there are `counts`. */
static json_object *map_numbers(const struct tally *sums, const struct tally *counts)
{
    json_object *map = json_object_new_object();
    size_t budget = LIST_BUDGET;
    for (size_t i = 0; i < sums->count; i++) {
        AUTO_JSON json_object *value =
            json_number(sums->entries[i].sum / (counts ? counts->entries[i].sum : 1));
        if (value && afford(&budget, sums->entries[i].key, value))
            put(map, sums->entries[i].key, json_object_get(value));
    }
    return map;
}

/* Renumbers a stack's frames to their places in `kept`, to which it adds those that are new. */
static bool keep_frames(const struct digest *digest, size_t *frames, size_t depth, size_t *places,
                        json_object *kept, size_t *budget)
{
    for (size_t i = 0; i < depth; i++) {
        if (!places[frames[i]]) {
            AUTO_JSON json_object *frame = json_object_new_object();
            frame_describe(frame, digest->functions.seconds.entries[frames[i]].key);
            put_text(frame, "category", digest->functions.spreads[frames[i]].category);
            if (!afford(budget, NULL, frame))
                return false;
            places[frames[i]] = list_length(kept);
            list_add(kept, json_object_get(frame));
        }
        frames[i] = places[frames[i]];
    }
    return true;
}

static json_object *heaviest_stacks(const struct digest *digest)
{
    json_object *result = json_object_new_object();
    json_object *kept = put(result, "frames", json_object_new_array());
    json_object *stacks = put(result, "stacks", json_object_new_object());
    put_text(list_add(kept, json_object_new_object()), "name", OTHER_STACKS);
    size_t frame_count = digest->functions.seconds.count;
    AUTO_FREE size_t *places = xcalloc(frame_count, sizeof *places);
    AUTO_FREE size_t *order = tally_order(&digest->stacks);
    size_t budget = STACKS_BUDGET;
    double rest = 0;
    for (size_t i = 0; i < digest->stacks.count; i++) {
        const struct tally_entry *stack = &digest->stacks.entries[order[i]];
        size_t frames[DEEPEST_STACK];
        size_t depth = budget ? stack_parse(stack->key, frame_count, frames) : 0;
        if (budget && keep_frames(digest, frames, depth, places, kept, &budget)) {
            AUTO_FREE char *key = stack_key(frames, depth);
            AUTO_JSON json_object *seconds =
                json_number(profile_round(stack->sum / digest->profiled));
            if (afford(&budget, key, seconds))
                put(stacks, key, json_object_get(seconds));
        }
        rest += budget ? 0 : stack->sum;
    }
    if (rest > 0)
        put_number(stacks, "0", profile_round(rest / digest->profiled));
    return result;
}

json_object *digest_finish(const struct digest *digest, const char *tool, int ranks)
{
    json_object *result = json_object_new_object();
    json_object *profile = put(result, "profile", json_object_new_object());
    put_text(profile, "tool", tool);
    put_int(profile, "ranks", ranks);
    put_number(profile, "profiled_ranks", round(digest->profiled));
    put_number(profile, "seconds", profile_round(digest->seconds / digest->profiled));
    put_number(profile, "elapsed", digest->elapsed > 0 ? profile_round(digest->elapsed) : NAN);
    put_number(profile, "samples", digest->counts_samples ? digest->samples : NAN);
    put_number(profile, "lost_samples", digest->counts_samples ? digest->lost : NAN);
    put_bool(profile, "user_only", digest->user_only);
    put(profile, "functions", list_breakdown(digest, &digest->functions, FUNCTIONS_BUDGET));
    put(profile, "modules", list_breakdown(digest, &digest->modules, LIST_BUDGET));
    put(profile, "categories", list_breakdown(digest, &digest->categories, LIST_BUDGET));
    put(profile, "by_rank", list_ranks(digest));
    put(profile, "summary", map_numbers(&digest->summary, &digest->summary_counts));
    put(result, "stacks", heaviest_stacks(digest));
    put(result, "counters", map_numbers(&digest->counters, NULL));
    return result;
}
