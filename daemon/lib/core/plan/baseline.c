#include "core/plan/baseline.h"

static json_object *shallow_copy(json_object *map)
{
    json_object *copy = json_object_new_object();
    json_object_object_foreach (map, key, value)
        put(copy, key, json_object_get(value));
    return copy;
}

static int check_alike(json_object *old, json_object *spec, struct error *err)
{
    static const char *const keys[] = {"nodes",   "ranks",         "ranks_per_node",
                                       "threads", "gpus_per_rank", "in_script"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_object_equal(field(old, keys[i]), field(spec, keys[i])))
            return error_set(err, ERROR_INVALID,
                             "--against: %s had %s %s, but now has %s, so the two cannot share a "
                             "job; use campaignctl compare afterwards instead",
                             field_text(spec, "name"), keys[i], json_dump(field(old, keys[i])),
                             json_dump(field(spec, keys[i])));
    return 0;
}

/* It runs as it did, with its own setup and arguments, but is measured like the new one. */
static json_object *twin_spec(json_object *old, json_object *spec)
{
    json_object *twin = shallow_copy(old);
    const char *name = field_text(spec, "name");
    AUTO_FREE char *own_name =
        string_equals(name, "default") ? xstrdup("baseline") : xformat("baseline,%s", name);
    AUTO_FREE char *own_key = xformat(BASELINE_KEY_PREFIX "%s", field_text(spec, "key"));
    put_text(twin, "name", own_name);
    put_text(twin, "key", own_key);
    put_bool(twin, "baseline", true);
    put_from(twin, "primary", spec);
    if (field(field(spec, "metrics"), field_text(spec, "primary")) &&
        !field(field(old, "metrics"), field_text(spec, "primary")))
        put_from(twin, "metrics", spec);
    json_object_object_del(twin, "build");
    json_object_object_del(twin, "profile");
    return twin;
}

/* Their names are kept, so that a comparison can report them as missing. */
static void note_left_out(struct plan *plan, size_t own)
{
    AUTO_JSON json_object *keys = json_object_new_object();
    for (size_t i = 0; i < own; i++)
        put_bool(keys, field_text(plan->configurations[i].spec, "key"), true);
    json_object *names = put(plan->settings, "left_out", json_object_new_array());
    json_object_object_foreach (field(plan->baseline, "specs"), key, spec) {
        if (!field_bool(spec, "baseline") && !field(keys, key))
            list_add(names, json_object_get(field(spec, "name")));
    }
    if (list_length(names))
        warning_add(plan->warnings, "baseline-left-out",
                    "%zu of the %zu configurations of campaign %lld are not in this one, so they "
                    "count as missing",
                    list_length(names), list_length(names) + plan->count - own,
                    (long long)field_int(plan->baseline, "id", 0));
}

int baseline_add(struct plan *plan, struct error *err)
{
    json_object *specs = field(plan->baseline, "specs");
    long long id = field_int(plan->baseline, "id", 0);
    size_t own = plan->count;
    plan->configurations = xrealloc(plan->configurations, 2 * own, sizeof *plan->configurations);
    for (size_t i = 0; i < own; i++) {
        struct configuration *configuration = &plan->configurations[i];
        json_object *old = field(specs, field_text(configuration->spec, "key"));
        configuration->reference = -1;
        if (!old)
            continue;
        if (check_alike(old, configuration->spec, err) < 0)
            return -1;
        configuration->reference = (int)plan->count;
        struct configuration *twin = &plan->configurations[plan->count++];
        *twin = *configuration;
        twin->spec = twin_spec(old, configuration->spec);
        twin->request = shallow_copy(configuration->request);
        twin->build = 0;
        twin->series += (int)own;
    }
    put_int(plan->settings, "against", id);
    if (plan->count == own)
        return error_set(err, ERROR_INVALID,
                         "--against: campaign %lld has no configuration with the variant and "
                         "parameters of any here, such as %s",
                         id, field_text(plan->configurations[0].spec, "key"));
    if (plan->count < 2 * own)
        warning_add(plan->warnings, "no-baseline",
                    "campaign %lld lacks %zu of the %zu configurations, so those are measured but "
                    "not compared",
                    id, 2 * own - plan->count, own);
    note_left_out(plan, own);
    return 0;
}
