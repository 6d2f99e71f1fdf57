#include "agent/job/recipe.h"

#include "agent/identity/watch.h"
#include "agent/job/setup.h"

#include <stdlib.h>

/* Making one takes about as long as the shortest run, and keeping one some 20 KiB for each
 * of its metrics, which counts towards each later run's max_rss. */
enum { MOST_WEIGHT_KEPT = 32 };

static int weight_of(const struct recipe *recipe)
{
    return recipe->criteria.metrics.count ? (int)recipe->criteria.metrics.count : 1;
}

static int expand_hook(struct recipe *recipe, const char *key, const char *text,
                       const struct placeholders *placeholders, char **script, struct error *err)
{
    if (text && !(*script = arena_keep(&recipe->arena, hook_script(text, placeholders, err))))
        return error_prefix(err, "%s", key);
    return 0;
}

static int compose(struct recipe *recipe, const struct watch *watch, const struct launch_site *site,
                   const struct placeholders *placeholders, struct error *err)
{
    const struct spec *spec = recipe->spec;
    if (launch_compose(spec, placeholders, site, &recipe->launch, err) < 0)
        return -1;
    watch->ledger->finder.observed = watch->observed;
    AUTO_DEPENDENCIES struct dependencies found = {0};
    if (watch->detour.root) {
        dependencies_of_run(&watch->ledger->finder, spec, placeholders, &recipe->launch,
                            &watch->detour, &found);
        spec = &found.spec;
        launch_free(&recipe->launch);
        if (launch_compose(spec, placeholders, site, &recipe->launch, err) < 0)
            return -1;
    }
    /* Other configurations may edit the mirror's scripts in their own way. */
    recipe->varies = found.edits_scripts;
    if (expand_hook(recipe, "before_each", spec->before_each, placeholders, &recipe->before_each,
                    err) < 0)
        return -1;
    spec = recipe->spec;
    if (criteria_compile(spec, placeholders, &recipe->arena, &recipe->criteria, err) < 0 ||
        expand_hook(recipe, "after_each", spec->after_each, placeholders, &recipe->after_each,
                    err) < 0)
        return -1;
    recipe->needs_directory = spec->stage || spec_uses(spec, "run_dir");
    /* A hook may yet provide a program that is missing. */
    recipe->varies |= recipe->needs_directory || spec_uses(spec, "repetition") ||
                      (recipe->launch.command.name && !recipe->launch.command.program);
    return 0;
}

static void recipe_destroy(struct recipe *recipe)
{
    launch_free(&recipe->launch);
    criteria_free(&recipe->criteria);
    arena_free(&recipe->arena);
    free(recipe);
}

struct launch_site recipe_site(struct job *job, const struct lease *lease)
{
    return (struct launch_site){.environment = lease->setup->environment,
                                .setup_variables = lease->setup->changed,
                                .cpus = job->cpu_count,
                                .mpi = &job->mpi};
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
    const struct spec *spec = recipe->spec = setup_spec(job, lease, &recipe->arena, err);
    AUTO_FREE char *number = xformat("%d", repetition);
    struct launch_site site = recipe_site(job, lease);
    if (!spec || compose(recipe, lease->watch, &site,
                         &(struct placeholders){spec->values, number, run_directory}, err) < 0) {
        recipe_destroy(recipe);
        return NULL;
    }
    if (!recipe->varies && job->weight_of_recipes < MOST_WEIGHT_KEPT) {
        job->weight_of_recipes += weight_of(recipe);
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
    job->weight_of_recipes -= lease->recipe ? weight_of(lease->recipe) : 0;
    if (lease->recipe && !lease->recipe->users)
        recipe_destroy(lease->recipe);
    lease->recipe = NULL;
}
