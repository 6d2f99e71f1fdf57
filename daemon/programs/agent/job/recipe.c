#include "agent/job/recipe.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "agent/identity/watch.h"
#include "agent/job/script.h"
#include "agent/job/setup.h"

#include <math.h>
#include <stdlib.h>

/* Making one takes about as long as the shortest run, and keeping one some 20 KiB. */
enum { MOST_RECIPES_KEPT = 32 };

static int expand_hook(const char *source, const char *key, const struct bindings *bindings,
                       char **script, struct error *err)
{
    if (!source)
        return 0;
    AUTO_FREE char *text = placeholder_expand(source, TEXT_SHELL, bindings, err);
    if (!text)
        return error_prefix(err, "%s", key);
    *script = script_for_hook(text);
    return 0;
}

static int compose(struct recipe *recipe, const struct watch *watch, const struct launch_site *site,
                   const struct bindings *bindings, struct error *err)
{
    const struct spec *spec = VIEW(spec, recipe->spec);
    struct placeholders typed = spec_placeholders(spec, bindings->repetition, bindings->run_dir);
    if (launch_compose(spec, &typed, site, &recipe->launch, err) < 0)
        return -1;
    watch->ledger->finder.observed = watch->observed;
    AUTO_DEPENDENCIES struct dependencies found = {0};
    if (watch->detour.root) {
        dependencies_of_run(&watch->ledger->finder, spec, &typed, &recipe->launch, &watch->detour,
                            &found);
        spec = &found.spec;
        launch_free(&recipe->launch);
        if (launch_compose(spec, &typed, site, &recipe->launch, err) < 0)
            return -1;
    }
    /* Other configurations may edit the mirror's scripts in their own way. */
    recipe->varies = found.edits_scripts;
    return expand_hook(spec->before_each, "before_each", bindings, &recipe->before_each, err);
}

static int fill(struct recipe *recipe, const struct watch *watch, const struct launch_site *site,
                const struct bindings *bindings, struct error *err)
{
    json_object *spec = recipe->spec;
    if (compose(recipe, watch, site, bindings, err) < 0 ||
        criteria_compile(spec, bindings, &recipe->criteria, err) < 0 ||
        expand_hook(field_text(spec, "after_each"), "after_each", bindings, &recipe->after_each,
                    err) < 0)
        return -1;
    const char *primary = field_text(spec, "primary");
    recipe->primary = primary ? primary : "time";
    recipe->ranks = (int)field_int(spec, "ranks", 1);
    recipe->gpus = (int)field_int(spec, "gpus_per_rank", 0);
    recipe->timeout = fmax(field_number(spec, "timeout"), 0);
    int64_t mebibytes = field_int(spec, "max_output", -1);
    recipe->most_output = mebibytes > 0 ? mebibytes << 20 : mebibytes == 0 ? INT64_MAX : 0;
    recipe->needs_directory = field(spec, "stage") || placeholder_used(spec, "run_dir");
    /* A hook may yet provide a program that is missing. */
    recipe->varies |= recipe->needs_directory || placeholder_used(spec, "repetition") ||
                      (recipe->launch.command.name && !recipe->launch.command.program);
    return 0;
}

struct launch_site recipe_site(const struct job *job, const struct lease *lease)
{
    return (struct launch_site){.environment = lease->setup->environment.items,
                                .setup_variables = lease->setup->changed.items,
                                .cpus = job->cpu_count,
                                .mpi = job->mpi};
}

struct recipe *recipe_obtain(struct job *job, struct lease *lease, int repetition,
                             const char *run_directory, struct error *err)
{
    if (lease->recipe) {
        lease->recipe->users++;
        return lease->recipe;
    }
    struct recipe *recipe = xcalloc(1, sizeof *recipe);
    recipe->users = 1;
    recipe->spec = lease_spec(&job->leases, lease, err);
    AUTO_FREE char *number = xformat("%d", repetition);
    struct bindings bindings = {field(recipe->spec, "values"), number, run_directory};
    struct launch_site site = recipe_site(job, lease);
    if (!recipe->spec || fill(recipe, lease->watch, &site, &bindings, err) < 0) {
        recipe_destroy(recipe);
        return NULL;
    }
    if (!recipe->varies && job->recipes_kept < MOST_RECIPES_KEPT) {
        job->recipes_kept++;
        lease->recipe = recipe;
    }
    return recipe;
}

void recipe_release(struct lease *lease, struct recipe *recipe)
{
    if (recipe && --recipe->users == 0 && recipe != lease->recipe)
        recipe_destroy(recipe);
}

void recipe_drop(struct job *job, struct lease *lease)
{
    job->recipes_kept -= lease->recipe != NULL;
    if (lease->recipe && !lease->recipe->users)
        recipe_destroy(lease->recipe);
    lease->recipe = NULL;
}

void recipe_destroy(struct recipe *recipe)
{
    if (!recipe)
        return;
    launch_free(&recipe->launch);
    criteria_free(&recipe->criteria);
    free(recipe->before_each);
    free(recipe->after_each);
    json_object_put(recipe->spec);
    free(recipe);
}
