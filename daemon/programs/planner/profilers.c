/* profilers.c - try the profilers that a plan asks for, on this node. */
#include "planner/survey.h"

#include "profilers/profiler.h"

#include <string.h>

/* Each check starts a few programs, and a sweep may vary the settings. */
enum { MOST_CHECKS = 8 };

/* Whether the job will see what we see. */
static bool is_foreseeable(const struct spec *spec)
{
    static const char *const variables[] = {"PATH", "LD_LIBRARY_PATH", "VT_ROOT", "VT_SLIB_DIR"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (FIND(spec->environment, variables[i]))
            return false;
    const char *wrapper = spec->profile->wrapper;
    return !spec->setup && !spec->in_script &&
           !(wrapper && (spec->build.id || spec->directory || strstr(wrapper, "{{")));
}

static int check(struct plan *plan, const struct configuration *configuration,
                 char *const *environment, struct error *err)
{
    const struct profile_settings *settings = configuration->spec.profile;
    struct profiler_site site = {environment, plan->base, .arena = plan->arena};
    struct profiler_choice choice;
    bool chosen = profiler_choose(&site, settings, &choice, err) == 0;
    /* Login nodes often have other tools and other rights than compute nodes. */
    if (plan->scheduler->allocates) {
        if (choice.tool != settings->tool)
            plan_warn(plan, "profiler-not-here",
                      "each job checks its profiler before any timed run, but on this node %s",
                      chosen ? choice.obstacle : err->message);
        return 0;
    }
    if (!chosen) {
        document_blame(sweep_node(configuration->sweep, "profile"), "profile", err);
        return surroundings_lack(plan->surroundings, err);
    }
    FOR_EACH (warning, choice.warnings)
        *APPEND(plan->arena, plan->warnings) = *warning;
    return 0;
}

int profilers_check(struct plan *plan, char *const *environment, struct error *err)
{
    FOR_EACH (each, plan->configurations)
        if (plan->scheduler->allocates && each->group && each->spec.profile &&
            each->spec.profile->artifacts.items && !each->spec.stage)
            plan_warn_once(
                plan, "artifacts-shared",
                "jobs that run at once in one directory may collect each other's "
                "`profile.artifacts`; have the tool write into $CAMPAIGN_PROFILE_DIR, or use "
                "`stage`");
    AUTO_TABLE struct text_set checked = {0};
    FOR_EACH (each, plan->configurations) {
        if (!each->spec.profile || !is_foreseeable(&each->spec) ||
            TABLE_COUNT(checked) == MOST_CHECKS)
            continue;
        AUTO_FREE char *settings = record_dump(profile_settings, each->spec.profile);
        if (set_add(&checked, settings) && check(plan, each, environment, err) < 0)
            return -1;
    }
    return 0;
}
