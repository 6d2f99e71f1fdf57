#include "profilers/profiler.h"

#include "core/syntax/tokens.h"
#include "profilers/tool.h"

static const struct profiler *find(enum profile_tool tool, const char *analysis)
{
    static const struct profiler *const profilers[] = {&perf_profiler,    &vtune_profiler,
                                                       &oneview_profiler, &lprof_profiler,
                                                       &itc_profiler,     &custom_profiler};
    for (size_t i = 0; i < COUNT_OF(profilers); i++)
        if (profilers[i]->tool == tool &&
            (!profilers[i]->analysis || string_equals(profilers[i]->analysis, analysis)))
            return profilers[i];
    return NULL;
}

const struct profiler *profiler_chosen(const struct profiler_choice *choice)
{
    return find(choice->tool, choice->analysis);
}

bool profiler_acts_on(const struct profiler *profiler, const char *key)
{
    return word_is_among(key, profiler->keys) ||
           word_is_among(key, "tool fallback runs max_size timeout function_threshold filter "
                              "libraries categories");
}

static void warn_of_unused_keys(const struct profiler *profiler,
                                const struct profile_settings *settings, struct arena *arena,
                                struct warning_list *warnings)
{
    AUTO_STRINGS struct strings unused = {0};
    const struct record *keys = profile_settings_record();
    for (const struct field *key = keys->fields; key < keys->fields + keys->count; key++)
        if (field_is_set(key, settings) && key->kind != KIND_MAP &&
            !profiler_acts_on(profiler, key->member))
            strings_add(&unused, key->member);
    bool for_oneview = settings->maqao.items && !profiler_acts_on(profiler, "maqao");
    for (size_t i = 0; for_oneview && i < settings->maqao.count; i++)
        strings_add_owned(&unused, xformat("maqao.%s", settings->maqao.items[i].name));
    AUTO_FREE char *names = strings_join(&unused, ", ");
    if (unused.count)
        add_warning(
            arena, warnings, "profile-keys-unused",
            "%s has no use for these keys of `profile`: %s%s",
            profiler == &lprof_profiler ? "MAQAO's lprof" : profile_tool_names[profiler->tool],
            names,
            for_oneview ? "; those under `maqao` need tool: maqao and analysis: oneview" : "");
}

static bool attempt(const struct profiler *profiler, const struct profiler_site *site,
                    const struct profile_settings *settings, struct profiler_choice *choice,
                    struct error *err)
{
    *choice = (struct profiler_choice){profiler->tool, .analysis = profiler->analysis};
    if ((*profiler->programs &&
         tool_find(site, profiler->programs, profiler->remedy, choice, err) < 0) ||
        (profiler->check && profiler->check(site, settings, choice, err) < 0)) {
        *choice = (struct profiler_choice){0};
        err->kind = ERROR_INVALID;
        return false;
    }
    warn_of_unused_keys(profiler, settings, site->arena, &choice->warnings);
    return true;
}

int profiler_choose(const struct profiler_site *site, const struct profile_settings *settings,
                    struct profiler_choice *choice, struct error *err)
{
    const char *name = profile_tool_names[settings->tool];
    const struct profiler *profiler = find(settings->tool, settings->analysis);
    *choice = (struct profiler_choice){0};
    if (!profiler)
        return error_set(err, ERROR_INVALID, "'%s' is no profiler", name ? name : "");
    if (attempt(profiler, site, settings, choice, err))
        return 0;
    if (settings->fallback != SAID_YES)
        return -1;
    struct error second = {0};
    if (profiler != &perf_profiler && attempt(&perf_profiler, site, settings, choice, &second))
        add_warning(site->arena, &choice->warnings, "profiler-replaced",
                    "perf stands in for %s, as %s", name, err->message);
    else
        add_warning(site->arena, &choice->warnings, "not-profiled",
                    "there will be no profile, as %s%s%s", err->message,
                    *second.message ? ". Nor can perf stand in, as " : "", second.message);
    choice->obstacle = arena_text(site->arena, err->message);
    return 0;
}
