#include "profilers/profiler.h"

#include <string.h>

static const struct profiler *find(const char *name, const char *analysis)
{
    static const struct profiler *const profilers[] = {&perf_profiler,
                                                       &vtune_profiler,
                                                       &oneview_profiler,
                                                       &lprof_profiler,
                                                       &itc_profiler,
                                                       &custom_profiler,
                                                       NULL};
    for (size_t i = 0; profilers[i]; i++)
        if (string_equals(profilers[i]->name, name) &&
            (!profilers[i]->analysis || string_equals(profilers[i]->analysis, analysis)))
            return profilers[i];
    return NULL;
}

const struct profiler *profiler_chosen(json_object *choice)
{
    return find(field_text(choice, "tool"), field_text(choice, "analysis"));
}

bool profiler_acts_on(const struct profiler *profiler, const char *key)
{
    static const char *const common[] = {"tool",     "fallback",  "runs",
                                         "max_size", "timeout",   "function_threshold",
                                         "filter",   "libraries", "categories"};
    for (const char *const *own = profiler->keys; *own; own++)
        if (string_equals(*own, key))
            return true;
    return string_index(key, common, COUNT_OF(common)) >= 0;
}

static void warn_of_unused_keys(const struct profiler *profiler, json_object *settings,
                                json_object *warnings)
{
    AUTO_STRINGS struct strings unused = {0};
    json_object_object_foreach (settings, key, value) {
        if (profiler_acts_on(profiler, key))
            continue;
        if (!is_map(value)) {
            strings_add(&unused, key);
            continue;
        }
        json_object_object_foreach (value, member, ignored) {
            (void)ignored;
            strings_add_owned(&unused, xformat("%s.%s", key, member));
        }
    }
    AUTO_FREE char *names = strings_join(&unused, ", ");
    bool for_oneview = field(settings, "maqao") && profiler != &oneview_profiler;
    if (unused.count)
        warning_add(
            warnings, "profile-keys-unused", "%s has no use for these keys of `profile`: %s%s",
            profiler == &lprof_profiler ? "MAQAO's lprof" : profiler->name, names,
            for_oneview ? "; those under `maqao` need tool: maqao and analysis: oneview" : "");
}

static json_object *attempt(const struct profiler *profiler, const struct profiler_site *site,
                            json_object *settings, struct error *err)
{
    AUTO_JSON json_object *choice = json_object_new_object();
    put_text(choice, "tool", profiler->name);
    put_text(choice, "analysis", profiler->analysis);
    json_object *warnings = put(choice, "warnings", json_object_new_array());
    if (profiler->check(site, settings, choice, err) < 0) {
        err->kind = ERROR_INVALID;
        return NULL;
    }
    warn_of_unused_keys(profiler, settings, warnings);
    return json_object_get(choice);
}

json_object *profiler_choose(const struct profiler_site *site, json_object *settings,
                             struct error *err)
{
    const char *name = field_text(settings, "tool");
    const struct profiler *profiler = find(name, field_text(settings, "analysis"));
    if (!profiler) {
        error_set(err, ERROR_INVALID, "'%s' is no profiler", name ? name : "");
        return NULL;
    }
    json_object *choice = attempt(profiler, site, settings, err);
    if (choice || !field_bool(settings, "fallback"))
        return choice;
    struct error second = {0};
    if (profiler != &perf_profiler && (choice = attempt(&perf_profiler, site, settings, &second))) {
        put_text(choice, "obstacle", err->message);
        warning_add(field(choice, "warnings"), "profiler-replaced", "perf stands in for %s, as %s",
                    name, err->message);
        return choice;
    }
    choice = json_object_new_object();
    put_text(choice, "obstacle", err->message);
    warning_add(put(choice, "warnings", json_object_new_array()), "not-profiled",
                "there will be no profile, as %s%s%s", err->message,
                *second.message ? ". Nor can perf stand in, as " : "", second.message);
    return choice;
}
