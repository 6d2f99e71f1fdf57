#include "core/profile/compare.h"

#include "core/profile/digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum side { BEFORE, AFTER, SIDE_COUNT };

struct cost {
    double median, min, max;
};

struct change {
    json_object *item; /* lends its name */
    struct cost costs[SIDE_COUNT];
};

struct comparison {
    json_object *profiles[SIDE_COUNT];
    double factors[SIDE_COUNT];
    bool is_loss;
    double whole; /* all of the later profile's seconds */
};

static void add_cost(struct cost *cost, json_object *item, double factor)
{
    json_object *seconds = field(item, "seconds");
    cost->median += factor * fmax(field_number(seconds, "median"), 0);
    cost->min += factor * fmax(field_number(seconds, "min"), 0);
    cost->max += factor * fmax(field_number(seconds, "max"), 0);
}

static double growth(const struct change *change)
{
    return change->costs[AFTER].median - change->costs[BEFORE].median;
}

static void describe(json_object *entry, const struct change *change)
{
    const struct cost *before = &change->costs[BEFORE];
    const struct cost *after = &change->costs[AFTER];
    put_number(entry, "before", profile_round(before->median));
    put_number(entry, "after", profile_round(after->median));
    put_number(entry, "change", profile_round(growth(change)));
    put_number(entry, "min", profile_round(after->min - before->max));
    put_number(entry, "max", profile_round(after->max - before->min));
}

static struct change *match(const struct comparison *comparison, const char *key,
                            struct tally *names)
{
    size_t most = list_length(field(comparison->profiles[BEFORE], key)) +
                  list_length(field(comparison->profiles[AFTER], key));
    struct change *changes = xcalloc(most, sizeof *changes);
    for (int side = AFTER; side >= BEFORE; side--) {
        json_object *list = field(comparison->profiles[side], key);
        for (size_t i = 0; i < list_length(list); i++) {
            json_object *item = list_item(list, i);
            size_t count = names->count;
            size_t position =
                tally_add(names, field_text(item, "name") ? field_text(item, "name") : "", 0);
            if (position == count)
                changes[count].item = item;
            add_cost(&changes[position].costs[side], item, comparison->factors[side]);
        }
    }
    return changes;
}

static json_object *list_changes(const struct comparison *comparison, const char *key)
{
    AUTO_TALLY struct tally names = {0};
    AUTO_FREE struct change *changes = match(comparison, key, &names);
    double grown = 0;
    for (size_t i = 0; i < names.count; i++) {
        double change = growth(&changes[i]);
        names.entries[i].sum = comparison->is_loss ? change : fabs(change);
        grown += fmax(change, 0);
    }
    json_object *list = json_object_new_array();
    AUTO_FREE size_t *order = tally_order(&names);
    for (size_t i = 0; i < names.count; i++) {
        const struct change *change = &changes[order[i]];
        json_object *entry = list_add(list, json_object_new_object());
        put_from(entry, "name", change->item);
        if (field(change->item, "category")) {
            put_from(entry, "module", change->item);
            put_from(entry, "category", change->item);
        }
        describe(entry, change);
        if (!comparison->is_loss)
            continue;
        put_number(entry, "share", grown > 0 ? profile_round(fmax(growth(change), 0) / grown) : 0);
        put_number(entry, "efficiency_lost", profile_round(growth(change) / comparison->whole));
    }
    return list;
}

static struct change compare(struct comparison *comparison, json_object *entry)
{
    struct change total = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        json_object *profile = comparison->profiles[side];
        comparison->factors[side] *= (double)field_int(profile, "launched_ranks", 1);
        add_cost(&total.costs[side], profile, comparison->factors[side]);
    }
    comparison->whole = total.costs[AFTER].median;
    describe(put(entry, "total", json_object_new_object()), &total);
    put(entry, "categories", list_changes(comparison, "categories"));
    put(entry, "functions", list_changes(comparison, "functions"));
    return total;
}

void profile_difference(json_object *before, json_object *after, json_object *entry)
{
    compare(&(struct comparison){.profiles = {before, after}, .factors = {1, 1}}, entry);
}

/* Of all the cores that it had. */
static double core_seconds(json_object *profile)
{
    return field_number(field(profile, "elapsed"), "median") * field_number(profile, "ranks") *
           field_number(profile, "threads");
}

void profile_loss(json_object *reference, json_object *scaled, double work, json_object *entry)
{
    struct comparison comparison = {
        .profiles = {reference, scaled}, .factors = {work, 1}, .is_loss = true};
    struct change total = compare(&comparison, entry);
    put_number(entry, "cpu_efficiency",
               profile_round(total.costs[BEFORE].median / total.costs[AFTER].median));
    double before = work * core_seconds(reference) - total.costs[BEFORE].median;
    double after = core_seconds(scaled) - total.costs[AFTER].median;
    json_object *unsampled = put(entry, "unsampled", json_object_new_object());
    put_number(unsampled, "before", profile_round(before));
    put_number(unsampled, "after", profile_round(after));
    put_number(unsampled, "change", profile_round(after - before));
}
