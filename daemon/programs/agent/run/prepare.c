/* prepare.c - make a configuration ready for its first run in this job, and keep it so. */
#include "agent/run/active_run.h"

#include "agent/identity/watch.h"
#include "agent/job/setup.h"

#include <unistd.h>

static int check_product(const struct spec *spec, const char *path, struct error *err)
{
    if (!path_is_within(path, spec_build_directory(spec)) || access(path, F_OK) == 0)
        return 0;
    return error_set(err, ERROR_INVALID,
                     "`build` succeeded but did not make %s, which %s needs; correct the build "
                     "or the path",
                     path, spec->name && *spec->name ? spec->name : "the configuration");
}

static int check_products(const struct recipe *recipe, struct error *err)
{
    const struct launch *launch = &recipe->launch;
    const char *paths[] = {launch->home, launch->command.place, launch->wrapper.place};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (check_product(recipe->spec, paths[i], err) < 0)
            return -1;
    FOR_EACH (source, launch->staging.sources)
        if (check_product(recipe->spec, *source, err) < 0)
            return -1;
    return 0;
}

/* A shell may know it as a function, and a run's own directory is not there yet. */
static int check_part(const struct job *job, const struct launch *launch,
                      const struct launch_command *part, struct error *err)
{
    if (part->compound || path_is_within(part->place, job->plan.runs_directory))
        return 0;
    return check_found(launch, part, err);
}

static int check_recipe(const struct job *job, const struct recipe *recipe, struct error *err)
{
    const struct launch *launch = &recipe->launch;
    bool home_is_per_run = path_is_within(launch->home, job->plan.runs_directory);
    bool may_appear = recipe->before_each || launch_may_leave_host(launch) || home_is_per_run;
    if (check_products(recipe, err) < 0)
        return -1;
    if ((!home_is_per_run && check_directory(launch->home, err) < 0) ||
        (!may_appear && check_part(job, launch, &launch->command, err) < 0) ||
        (launch->kind != LAUNCHER_TEXT && check_part(job, launch, &launch->wrapper, err) < 0) ||
        check_part(job, launch, &launch->launcher, err) < 0 ||
        check_part(job, launch, &launch->prefix, err) < 0)
        return error_prefix(err, "on %s", job->node);
    return 0;
}

/* ---- The files that it measures ---- */

/* As pinned, since the original may have changed by now. */
static const char *hash_of(struct job *job, const struct watch *watch, const char *path)
{
    struct file_table *files = &job->ledgers.files;
    const char *version = pin_find(&watch->ledger->pins, path).version;
    return version && version_is_hash(version) ? version : file_hash(files, file_find(files, path));
}

static void announce_fingerprints(struct job *job, struct lease *lease, const struct spec *spec)
{
    FOR_EACH (path, spec->fingerprint) {
        if (!set_add(&job->ledgers.announced, *path))
            continue;
        const char *hash = hash_of(job, lease->watch, *path);
        journal_write(&job->journal, fingerprint, .hash = {*path, hash});
        AUTO_FREE char *message =
            xformat("%s under `fingerprint` cannot be read on %s, so a change to it goes unnoticed",
                    *path, job->node);
        if (!hash)
            job_warn(job, lease, "no-fingerprint", message);
    }
}

static void announce(struct job *job, struct lease *lease, const struct launch *launch)
{
    AUTO_ARENA struct arena arena = {0};
    const struct watch *watch = lease->watch;
    struct program_hash hash = {
        watch->program, NULL, launch->mpi, {.items = (const char *[]){NULL}}};
    /* What each run compiles has no one hash. */
    if (hash.program &&
        (!watch->compiles_each_run || pin_find(&watch->ledger->pins, hash.program).version))
        hash.sha256 = hash_of(job, watch, hash.program);
    char *loaded = arena_text(&arena, environment_get(launch->environment, "LOADEDMODULES"));
    while (loaded && *loaded)
        *APPEND(&arena, &hash.modules) = strsep(&loaded, ":");
    journal_write(&job->journal, prepared, .configuration = lease->position, .hash = hash);
    struct error mismatch;
    if (check_same_mpi(launch, &mismatch) < 0)
        job_warn(job, lease, "other-mpi", mismatch.message);
}

/* Returns whether the configuration can go on. */
static bool plan_watch(struct job *job, struct lease *lease, const struct spec *spec)
{
    struct ledger *ledger = lease->watch->ledger;
    struct launch_site site = recipe_site(job, lease);
    AUTO_ARENA struct arena arena = {0};
    struct warning_list warnings = {0};
    struct error err;
    if (ledger->last_setup != job->setups)
        finder_forget(&ledger->finder);
    ledger->last_setup = job->setups;
    recipe_drop(job, lease);
    int outcome = watch_plan(lease->watch, spec, &site, &arena, &warnings, &err);
    ledger_flush(&job->ledgers.own, &job->journal);
    ledger_flush(&job->ledgers.baseline, &job->journal);
    FOR_EACH (warning, warnings)
        job_warn_of_campaign(job, warning->code, warning->message);
    if (outcome == 0)
        return true;
    AUTO_FREE char *error = lease->watch->changed && !ledger->is_baseline
                                ? job_explain_change(job, err.message)
                                : xstrdup(err.message);
    job_abandon(job, lease, error, NULL);
    return false;
}

static void inspect(struct job *job, struct lease *lease, const struct spec *spec)
{
    struct error err;
    if (!plan_watch(job, lease, spec))
        return;
    announce_fingerprints(job, lease, spec);
    struct recipe *recipe =
        recipe_obtain(job, lease, lease->progress.done + 1, job->plan.runs_directory, &err);
    if (!recipe || check_recipe(job, recipe, &err) < 0)
        job_abandon(job, lease, err.message, NULL);
    else
        announce(job, lease, &recipe->launch);
    if (!lease->abandoned)
        profile_check(job, lease, recipe);
    recipe_release(lease, recipe);
}

enum ending_kind prepare_lease(struct job *job, struct lease *lease)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = lease_spec(&job->leases, lease, &arena, &err);
    const struct setup *setup = spec ? setup_obtain(job, spec, &err) : NULL;
    if (!setup) {
        job_abandon(job, lease, err.message, NULL);
    } else if (!setup->failure) {
        lease->setup = setup;
        lease->watch = watch_create(&job->ledgers, spec, lease->identity);
        lease->watch->setup = (struct period){setup->began, setup->ended};
        inspect(job, lease, functions_bind(spec, setup->names, &arena));
    } else if (!setup_was_cut(setup)) {
        job_abandon(job, lease, setup->failure, setup->output);
    } else {
        return setup->ending;
    }
    return ENDED_BY_ITSELF;
}

static void inspect_again(struct job *job, struct lease *lease)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = setup_spec(job, lease, &arena, &err);
    if (!spec)
        job_abandon(job, lease, err.message, NULL);
    else
        inspect(job, lease, spec);
}

void prepare_refresh(struct job *job, struct lease *lease)
{
    if (!review_holds(lease->watch) || lease->watch->compiles_each_run)
        inspect_again(job, lease);
}

int prepare_review(struct job *job, struct lease *lease, bool succeeded, struct error *err)
{
    struct watch *watch = lease->watch;
    bool was_in_place = !watch->diverted;
    if (review_end(watch, succeeded, err) < 0)
        return -1;
    if (!watch->outdated && !watch->compiles_each_run)
        return 0;
    /* More code that the run has opened belongs to its identity, and so do the sources that it has
     * compiled. */
    inspect_again(job, lease);
    return lease->abandoned || (was_in_place && watch->diverted)
               ? error_set(err, ERROR_CONFLICT, "the run has had other code than was submitted")
               : 0;
}
