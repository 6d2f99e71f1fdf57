#include "planner/profilers.h"

#include "core/definition/document.h"
#include "model/codec.h"
#include "profilers/profiler.h"

#include <string.h>

/* Each check starts a few programs, and a sweep may vary the settings. */
enum { MOST_CHECKS = 8 };

/* Whether the job will see what we see. */
static bool is_foreseeable(json_object *spec)
{
    static const char *const variables[] = {"PATH", "LD_LIBRARY_PATH", "VT_ROOT", "VT_SLIB_DIR"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (field(field(spec, "environment"), variables[i]))
            return false;
    json_object *wrapper = field(field(spec, "profile"), "wrapper");
    return !field(spec, "setup") && !field(spec, "in_script") &&
           !(wrapper && (field(spec, "build") || field(spec, "directory") ||
                         strstr(document_text(wrapper), "{{")));
}

static int check(struct plan *plan, const struct configuration *configuration,
                 char *const *environment, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct profile_settings settings; /* BRIDGE */
    record_decode(profile_settings, &settings, field(configuration->spec, "profile"), &arena, err);
    struct profiler_site site = {environment, plan->base, .arena = &arena};
    struct profiler_choice choice;
    bool chosen = profiler_choose(&site, &settings, &choice, err) == 0;
    bool local = string_equals(plan->scheduler, "local");
    if (!chosen && local) {
        document_blame(field(configuration->sweep->definition, "profile"), "profile", err);
        return surroundings_lack(configuration->sweep->surroundings, err);
    }
    /* Login nodes often have other tools and other rights than compute nodes. */
    if (!local && choice.tool != settings.tool)
        warning_add(plan->warnings, "profiler-not-here",
                    "each job checks its profiler before any timed run, but on this node %s",
                    chosen ? choice.obstacle : err->message);
    for (size_t i = 0; local && i < choice.warnings.count; i++)
        list_add(plan->warnings, record_encode(warning, &choice.warnings.items[i]));
    return 0;
}

static void warn_of_shared_artifacts(struct plan *plan)
{
    for (size_t i = 0; i < plan->count && !string_equals(plan->scheduler, "local"); i++) {
        json_object *spec = plan->configurations[i].spec;
        if (!plan->configurations[i].group || !field(field(spec, "profile"), "artifacts") ||
            field(spec, "stage"))
            continue;
        warning_add(plan->warnings, "artifacts-shared",
                    "jobs that run at once in one directory may collect each other's "
                    "`profile.artifacts`; have the tool write into $CAMPAIGN_PROFILE_DIR, or use "
                    "`stage`");
        return;
    }
}

int profilers_check(struct plan *plan, char *const *environment, struct error *err)
{
    warn_of_shared_artifacts(plan);
    AUTO_STRINGS struct strings checked = {0};
    for (size_t i = 0; i < plan->count && checked.count < MOST_CHECKS; i++) {
        json_object *spec = plan->configurations[i].spec;
        json_object *settings = field(spec, "profile");
        if (!settings || !is_foreseeable(spec) || strings_contain(&checked, json_dump(settings)))
            continue;
        strings_add(&checked, json_dump(settings));
        if (check(plan, &plan->configurations[i], environment, err) < 0)
            return -1;
    }
    return 0;
}
