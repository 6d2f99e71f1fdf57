#include "core/profile/merge.h"

#include "core/profile/digest.h"
#include "stats/order.h"

#include <math.h>
#include <stdlib.h>

/* ---- Figures over runs ---- */

struct range {
    double median, min, max;
};

/* `items` has an entry from each run, or a null, which counts as 0. The figures are divided by
 * those of `wholes`, unless that is NULL. */
static struct range range_of(json_object *items, size_t runs, const char *key, json_object *wholes)
{
    AUTO_FREE double *values = xcalloc(runs, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < runs; i++) {
        json_object *item = list_item(items, i);
        values[count] = (item ? field_number(item, key) : 0) /
                        (wholes ? field_number(list_item(wholes, i), key) : 1);
        count += isfinite(values[count]) != 0;
    }
    if (!count)
        return (struct range){NAN, NAN, NAN};
    AUTO_FREE double *sorted = order_sorted(values, count);
    return (struct range){profile_round(order_quantile(sorted, count, 0.5)),
                          profile_round(sorted[0]), profile_round(sorted[count - 1])};
}

static double median_of(json_object *items, size_t runs, const char *key)
{
    return range_of(items, runs, key, NULL).median;
}

static void put_range(json_object *entry, const char *key, struct range range)
{
    json_object *object = put(entry, key, isnan(range.median) ? NULL : json_object_new_object());
    if (!object)
        return;
    put_number(object, "median", range.median);
    put_number(object, "min", range.min);
    put_number(object, "max", range.max);
}

/* The item with the largest figure. */
static json_object *leading_item(json_object *items, const char *key)
{
    json_object *leader = NULL;
    for (size_t i = 0; i < list_length(items); i++) {
        json_object *item = list_item(items, i);
        if (item && (!leader || field_number(item, key) > field_number(leader, key)))
            leader = item;
    }
    return leader;
}

/* Maps what identifies an entry of the runs' list `key` to a list with its item from each run. */
static json_object *gather(json_object *runs, const char *key, char *(*identify)(json_object *))
{
    json_object *groups = json_object_new_object();
    for (size_t run = 0; run < list_length(runs); run++) {
        json_object *list = field(list_item(runs, run), key);
        for (size_t i = 0; i < list_length(list); i++) {
            AUTO_FREE char *name = identify(list_item(list, i));
            if (!field(groups, name))
                put(groups, name, json_object_new_array_ext((int)list_length(runs)));
            json_object_array_put_idx(field(groups, name), run,
                                      json_object_get(list_item(list, i)));
        }
    }
    return groups;
}

static int hottest_first(const void *first, const void *second)
{
    json_object *a = *(json_object *const *)first;
    json_object *b = *(json_object *const *)second;
    double difference =
        field_number(field(b, "seconds"), "median") - field_number(field(a, "seconds"), "median");
    if (difference == 0)
        difference =
            field_number(field(b, "seconds"), "max") - field_number(field(a, "seconds"), "max");
    return (difference > 0) - (difference < 0);
}

static json_object *merge_breakdown(json_object *runs, const char *key)
{
    size_t count = list_length(runs);
    AUTO_JSON json_object *groups = gather(runs, key, frame_key);
    json_object *list = json_object_new_array();
    json_object_object_foreach (groups, name, items) {
        (void)name;
        json_object *leader = leading_item(items, "max");
        json_object *entry = list_add(list, json_object_new_object());
        put_from(entry, "name", leader);
        if (field(leader, "category")) {
            put_from(entry, "module", leader);
            put_from(entry, "category", leader);
            put_number(entry, "inclusive", median_of(items, count, "inclusive"));
        }
        put_range(entry, "seconds", range_of(items, count, "seconds", NULL));
        put_range(entry, "share", range_of(items, count, "seconds", runs));
        json_object *ranks = put(entry, "over_ranks", json_object_new_object());
        put_number(ranks, "min", median_of(items, count, "min"));
        put_number(ranks, "max", median_of(items, count, "max"));
        put_from(ranks, "max_at", leader);
    }
    json_object_array_sort(list, hottest_first);
    return list;
}

/* The median of each number in the items' map `key`. */
static json_object *merge_map(json_object *items, const char *key)
{
    AUTO_JSON json_object *maps = json_object_new_array();
    for (size_t i = 0; i < list_length(items); i++)
        if (is_map(field(list_item(items, i), key)))
            list_add(maps, json_object_get(field(list_item(items, i), key)));
    json_object *medians = json_object_new_object();
    for (size_t i = 0; i < list_length(maps); i++) {
        json_object_object_foreach (list_item(maps, i), name, value) {
            (void)value;
            if (!field(medians, name))
                put_number(medians, name, median_of(maps, list_length(maps), name));
        }
    }
    return medians;
}

static char *rank_key(json_object *entry)
{
    return xstrdup(json_dump(field(entry, field(entry, "rank") ? "rank" : "host")));
}

static json_object *merge_ranks(json_object *runs)
{
    AUTO_JSON json_object *groups = gather(runs, "by_rank", rank_key);
    json_object *list = json_object_new_array();
    json_object_object_foreach (groups, name, sparse) {
        (void)name;
        /* Another job may have other hosts. */
        AUTO_JSON json_object *items = json_object_new_array();
        for (size_t i = 0; i < list_length(sparse); i++)
            if (list_item(sparse, i))
                list_add(items, json_object_get(list_item(sparse, i)));
        json_object *entry = list_add(list, json_object_new_object());
        put_from(entry, "rank", list_item(items, 0));
        put_from(entry, "host", list_item(items, 0));
        put_number(entry, "elapsed", median_of(items, list_length(items), "elapsed"));
        put_number(entry, "seconds", median_of(items, list_length(items), "seconds"));
        put(entry, "categories", merge_map(items, "categories"));
    }
    return list;
}

void profile_merge(json_object *runs, json_object *entry)
{
    static const char *const shared[] = {"tool", "profiled_ranks", "user_only"};
    static const char *const breakdowns[] = {"categories", "modules", "functions"};
    size_t count = list_length(runs);
    json_object *last = list_item(runs, count - 1);
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        put_from(entry, shared[i], last);
    put_int(entry, "runs", (int64_t)count);
    put(entry, "launched_ranks", json_object_get(field(last, "ranks")));
    put_number(entry, "samples", median_of(runs, count, "samples"));
    put_number(entry, "lost_samples", median_of(runs, count, "lost_samples"));
    put_range(entry, "elapsed", range_of(runs, count, "elapsed", NULL));
    put_range(entry, "seconds", range_of(runs, count, "seconds", NULL));
    for (size_t i = 0; i < COUNT_OF(breakdowns); i++)
        put(entry, breakdowns[i], merge_breakdown(runs, breakdowns[i]));
    put(entry, "by_rank", merge_ranks(runs));
    put(entry, "summary", merge_map(runs, "summary"));
}

void profile_filter(json_object *entry, json_object *settings)
{
    const char *type = field_text(field(settings, "filter"), "type");
    double value = field_number(field(settings, "filter"), "value");
    json_object *functions = field(entry, "functions");
    AUTO_JSON json_object *chosen = json_object_new_array();
    double covered = 0;
    for (size_t i = 0; i < list_length(functions); i++) {
        double share = field_number(field(list_item(functions, i), "share"), "median");
        if (share < field_number(settings, "function_threshold") ||
            (string_equals(type, "number") && (double)list_length(chosen) >= value) ||
            (string_equals(type, "coverage") && share < value / 100) ||
            (string_equals(type, "cumulated_coverage") && covered >= value / 100))
            continue;
        covered += share;
        list_add(chosen, json_object_get(list_item(functions, i)));
    }
    put(entry, "functions", json_object_get(chosen));
}

/* ---- Stacks ---- */

static void add_run_stacks(json_object *run, double weight, struct recording *merged,
                           json_object *frames)
{
    json_object *own = field(run, "frames");
    AUTO_FREE size_t *positions = xcalloc(list_length(own), sizeof *positions);
    for (size_t i = 0; i < list_length(own); i++) {
        AUTO_FREE char *key = frame_key(list_item(own, i));
        positions[i] = tally_add(&merged->frames, key, 0);
        if (positions[i] < list_length(frames))
            continue;
        json_object *frame = list_add(frames, json_object_new_object());
        frame_describe(frame, key);
        put_from(frame, "category", list_item(own, i));
    }
    if (!is_map(field(run, "stacks")))
        return;
    json_object_object_foreach (field(run, "stacks"), key, seconds) {
        size_t stack[DEEPEST_STACK];
        size_t depth = stack_parse(key, list_length(own), stack);
        for (size_t i = 0; i < depth; i++)
            stack[i] = positions[stack[i]];
        if (depth)
            recording_add(merged, stack, depth, weight * json_object_get_double(seconds));
    }
}

void profile_merge_stacks(json_object *runs, json_object *entry)
{
    AUTO_RECORDING struct recording merged = {0};
    put_int(entry, "runs", (int64_t)list_length(runs));
    json_object *frames = put(entry, "frames", json_object_new_array());
    for (size_t i = 0; i < list_length(runs); i++)
        add_run_stacks(list_item(runs, i), 1 / (double)list_length(runs), &merged, frames);
    json_object *stacks = put(entry, "stacks", json_object_new_array());
    AUTO_FREE size_t *order = tally_order(&merged.stacks);
    for (size_t i = 0; i < merged.stacks.count; i++) {
        const struct tally_entry *sum = &merged.stacks.entries[order[i]];
        size_t stack[DEEPEST_STACK];
        size_t depth = stack_parse(sum->key, merged.frames.count, stack);
        json_object *view = list_add(stacks, json_object_new_object());
        json_object *path = put(view, "frames", json_object_new_array_ext((int)depth));
        while (depth > 0)
            list_add(path, json_object_new_int64((int64_t)stack[--depth]));
        put_number(view, "seconds", profile_round(sum->sum));
    }
}

static void append_frame(struct text *lines, const char *name, char separator)
{
    for (const char *at = name ? name : ""; *at; at++)
        text_append_char(lines, (char)(*at == ';' ? ':' : (unsigned char)*at < ' ' ? ' ' : *at));
    text_append_char(lines, separator);
}

void profile_fold(json_object *entry, const char *root, struct text *lines)
{
    json_object *stacks = field(entry, "stacks");
    for (size_t i = 0; i < list_length(stacks); i++) {
        json_object *path = field(list_item(stacks, i), "frames");
        if (root)
            append_frame(lines, root, ';');
        for (size_t j = 0; j < list_length(path); j++) {
            size_t frame = (size_t)json_object_get_int64(list_item(path, j));
            append_frame(lines, field_text(list_item(field(entry, "frames"), frame), "name"),
                         j + 1 < list_length(path) ? ';' : ' ');
        }
        text_printf(lines, "%.0f\n", field_number(list_item(stacks, i), "seconds") * 1e6);
    }
}
