#include "launch/preview.h"

#include "launch/functions.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It has no name before the run does. */
#define RUN_DIRECTORY "{{run_dir}}"

struct preview {
    struct launch_site site;
    struct mpi_cache mpi;
    struct text_map programs;
    struct text_set warned;      /* the messages given so far */
    const struct spec *composed; /* the spec that `launch` is of */
    const struct spec *bound;    /* the same, with the functions of its `setup` */
    struct arena bound_arena;
    struct sourced_files sourced;
    struct launch launch;
    struct text_set sound; /* the directories that have passed their check */
};

struct preview *preview_create(bool on_cluster, char *const *environment)
{
    struct preview *preview = xcalloc(1, sizeof *preview);
    preview->site = (struct launch_site){.environment = environment,
                                         .mpi = &preview->mpi,
                                         .programs = &preview->programs,
                                         .off_cluster = !on_cluster};
    cpu_set_t cpus;
    if (!on_cluster && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        preview->site.cpus = CPU_COUNT(&cpus);
    return preview;
}

void preview_destroy(struct preview *preview)
{
    launch_free(&preview->launch);
    arena_free(&preview->bound_arena);
    sourced_files_free(&preview->sourced);
    mpi_cache_clear(&preview->mpi);
    table_free(&preview->programs);
    table_free(&preview->warned);
    table_free(&preview->sound);
    free(preview);
}

static int compose(struct preview *preview, const struct spec *spec, struct error *err)
{
    struct placeholders placeholders = spec_placeholders(spec, "1", RUN_DIRECTORY);
    launch_free(&preview->launch);
    arena_free(&preview->bound_arena);
    preview->bound = functions_foresee(spec, &preview->sourced, &preview->bound_arena);
    int outcome =
        launch_compose(preview->bound, &placeholders, &preview->site, &preview->launch, err);
    preview->composed = outcome == 0 ? spec : NULL;
    return outcome;
}

struct review {
    struct preview *preview;
    const struct spec *spec;
    struct arena *arena;
    struct warning_list *warnings;
    const char **key;
    struct error *err;
};

static void warn_once(const struct review *review, const char *code, const char *message)
{
    if (set_add(&review->preview->warned, message))
        add_warning(review->arena, review->warnings, code, "%s", message);
}

/* Takes the outcome of a check of `key`. With a `provider` a failure is only a warning. */
static int weigh(const struct review *review, int outcome, const char *key, const char *provider)
{
    if (outcome == 0)
        return 0;
    if (!provider) {
        *review->key = key;
        return -1;
    }
    const char *cause = review->err->message;
    AUTO_FREE char *message =
        xformat("%.*s; %s has to provide it", (int)strcspn(cause, ";"), cause, provider);
    warn_once(review, "not-found-yet", message);
    return 0;
}

/* Whether it lies in a directory that only the job will make. */
static bool comes_later(const struct review *review, const char *path)
{
    return strstr(path, RUN_DIRECTORY) || path_is_within(path, spec_build_directory(review->spec));
}

/* What runs before a configuration's first run, and may bring files or change PATH; or NULL. */
static const char *early_provider(const struct spec *spec)
{
    return spec->build.text  ? "`build`"
           : spec->setup     ? "`setup`"
           : spec->in_script ? "the job script"
                             : NULL;
}

static const char *late_provider(const struct spec *spec)
{
    const char *early = early_provider(spec);
    return !early && spec->before_each ? "`before_each`" : early;
}

static int review_directory(const struct review *review, const char *home)
{
    if (comes_later(review, home) || TABLE_GET(review->preview->sound, home))
        return 0;
    int outcome = check_directory(home, review->err);
    if (outcome == 0)
        set_add(&review->preview->sound, home);
    /* `setup` starts there, so it comes too late to make it. */
    return weigh(review, outcome, "directory", review->spec->in_script ? "the job script" : NULL);
}

static int review_staging(const struct review *review, const struct staging *staging)
{
    const char *provider = early_provider(review->spec);
    FOR_EACH (source, staging->sources) {
        if (comes_later(review, *source) || access(*source, F_OK) == 0)
            continue;
        error_set(review->err, ERROR_INVALID,
                  "%s is to be staged but does not exist; create it, or correct the path, which "
                  "starts at the campaign file",
                  *source);
        if (weigh(review, -1, "stage", provider) < 0)
            return -1;
    }
    AUTO_FREE char *start = staging_origin(staging->sources, staging->start);
    if (!start || comes_later(review, start) || access(start, X_OK) == 0)
        return 0;
    int outcome = error_set(
        review->err, ERROR_INVALID,
        "the runs are to start in a copy of %s, which is no directory; correct `start`", start);
    return weigh(review, outcome, "stage", provider);
}

static int review_part(const struct review *review, const struct launch *launch,
                       const struct launch_command *part, const char *key, const char *provider)
{
    if (part->place && comes_later(review, part->place))
        return 0;
    return weigh(review, check_found(launch, part, review->err), key, provider);
}

static int review_line(const struct review *review, const struct launch *launch)
{
    const char *early = early_provider(review->spec);
    const char *late = late_provider(review->spec);
    if (!late && launch_may_leave_host(launch))
        late = launch->wrapper.argv.count ? "the wrapper" : "the launcher";
    const char *nested = launch->wrapper.launcher ? "wrapper" : "command";
    if (weigh(review, check_single_launcher(launch, review->err), nested, NULL) < 0 ||
        review_part(review, launch, &launch->wrapper, "wrapper",
                    !early && launch->kind == LAUNCHER_TEXT ? "the launcher" : early) < 0 ||
        review_part(review, launch, &launch->command, "command", late) < 0 ||
        review_part(review, launch, &launch->prefix, "launcher", early) < 0)
        return -1;
    return review_part(review, launch, &launch->launcher, "launcher", early);
}

static int review_hostfile(const struct review *review, const char *path)
{
    if (!path || comes_later(review, path) || access(path, R_OK) == 0)
        return 0;
    error_errno(review->err, "cannot read %s", path);
    review->err->kind = ERROR_INVALID;
    return weigh(review, -1, "hostfile", late_provider(review->spec));
}

int preview_check(struct preview *preview, const struct spec *spec, struct arena *arena,
                  struct warning_list *warnings, const char **key, struct error *err)
{
    const struct review review = {preview, spec, arena, warnings, key, err};
    struct placeholders placeholders = spec_placeholders(spec, "1", RUN_DIRECTORY);
    AUTO_ARENA struct arena scratch = {0};
    struct staging staging;
    const struct launch *launch = &preview->launch;
    if (weigh(&review, staging_read(&scratch, spec, &placeholders, &staging, err), "stage", NULL) <
            0 ||
        weigh(&review, compose(preview, spec, err), "command", NULL) < 0 ||
        review_directory(&review, launch->home) < 0 || review_staging(&review, &staging) < 0 ||
        review_line(&review, launch) < 0 || review_hostfile(&review, launch->hostfile) < 0)
        return -1;
    if (!early_provider(spec) && check_same_mpi(launch, err) < 0)
        warn_once(&review, "other-mpi", err->message);
    return 0;
}

int preview_describe(struct preview *preview, const struct spec *spec, struct arena *arena,
                     struct launch_preview *shown, struct error *err)
{
    const struct launch *launch = &preview->launch;
    if (compose(preview, spec, err) < 0)
        return -1;
    *shown = (struct launch_preview){.command = launch->line,
                                     .directory = launch->directory,
                                     .templates = launch->staging.templates,
                                     .provisional = early_provider(spec) != NULL};
    FOR_EACH (variable, launch->variables) {
        const char *name = arena_keep(arena, xstrndup(*variable, strcspn(*variable, "=")));
        set_text(arena, &shown->environment, name, *variable + strlen(name) + 1);
    }
    record_keep(launch_preview, shown, arena);
    if (!spec->build.text)
        return 0;
    struct placeholders placeholders = spec_placeholders(spec, "1", RUN_DIRECTORY);
    shown->build =
        arena_keep(arena, placeholder_expand(spec->build.text, TEXT_SHELL, &placeholders, err));
    return shown->build ? 0 : -1;
}

const struct launch *preview_launch(struct preview *preview, const struct spec *spec)
{
    return spec == preview->composed || compose(preview, spec, IGNORED) == 0 ? &preview->launch
                                                                             : NULL;
}

const struct spec *preview_spec(struct preview *preview, const struct spec *spec)
{
    return preview_launch(preview, spec) ? preview->bound : spec;
}
