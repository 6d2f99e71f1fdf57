#include "planner/snapshot.h"
#include "model/scheduler.h"

#include "campaign/clock.h"
#include "core/plan/inherit.h"
#include "core/plan/sweep.h"

#include <math.h>
#include <string.h>

/* Seconds after which data is no longer read, so that planning keeps its deadline. */
enum { HASHING_SECONDS = 20 };

void snapshot_begin(struct snapshot *snapshot, const struct planner_question *question,
                    char *const *environment, struct arena *arena, struct warning_list *warnings)
{
    const struct submission *submission = &question->submission;
    *snapshot = (struct snapshot){.files = {.copies = question->copies},
                                  .finder = {.files = &snapshot->files, .before_job = true},
                                  .pinner = {.files = &snapshot->files,
                                             .pins = &snapshot->pins,
                                             .dry_run = submission->dry_run},
                                  .began = clock_monotonic(),
                                  .first_further_build =
                                      question->keys.count ? question->builds + 1 : INT_MAX,
                                  .environment = environment,
                                  .arena = arena,
                                  .warnings = warnings};
    if (submission->file && submission->directory)
        snapshot->campaign_file =
            arena_keep(arena, path_join(submission->directory, path_basename(submission->file)));
    pins_set_moment(&snapshot->pins, SUBMISSION_MOMENT, clock_now());
}

void snapshot_clear(struct snapshot *snapshot)
{
    finder_forget(&snapshot->finder);
    file_table_clear(&snapshot->files);
    pins_free(&snapshot->pins);
    pins_free(&snapshot->baseline_pins);
    table_free(&snapshot->done);
    table_free(&snapshot->makers);
    dependencies_free(&snapshot->build);
}

static void pin_work_tree(struct snapshot *snapshot, const char *top, struct text_set *ignored)
{
    char version[SHA256_HEX_SIZE];
    struct error err;
    AUTO_FREE char *work = path_directory(snapshot->files.copies);
    set_add(ignored, work);
    if (snapshot->campaign_file)
        set_add(ignored, snapshot->campaign_file);
    if (work_tree_list(&snapshot->files, top, *ignored, snapshot->environment, version, &err) == 0)
        pin_put(&snapshot->pins, top,
                (struct pin){.version = version, .role = ROLE_SOURCE, .kept = true});
    else
        add_warning(snapshot->arena, snapshot->warnings, "no-work-tree",
                    "the sources in %s cannot be listed, so a change before the build goes "
                    "unnoticed: %s",
                    top, err.message);
}

static void pin_sources(struct snapshot *snapshot, const struct spec *spec)
{
    struct spec texts = {.directory = spec->directory,
                         .setup = spec->setup,
                         .before_each = spec->before_each,
                         .command = spec->command};
    AUTO_FREE char *recipe = record_dump(spec, &texts);
    if (snapshot->pinner.dry_run ||
        !set_add(&snapshot->done, spec_build_directory(spec) ? spec_build_directory(spec) : recipe))
        return;
    AUTO_DEPENDENCIES struct dependencies found = {0};
    dependencies_of_build(&snapshot->finder, spec, snapshot->environment, &found);
    FOR_EACH_VALUE (source, found.files) {
        if (source->role != ROLE_SOURCE || pin_entry(&snapshot->pins, source->path))
            continue;
        if (file_find(&snapshot->files, source->path)->kind == FILE_DIRECTORY)
            pin_work_tree(snapshot, source->path, &found.written);
        else
            pinner_pin(&snapshot->pinner, source, SAID_NO, IGNORED);
    }
}

static int check_frozen(struct snapshot *snapshot, const struct spec *spec,
                        const struct dependencies *found, struct error *err)
{
    bool may_come = found->compiles || spec->setup || spec->in_script;
    FOR_EACH (path, spec->freeze.paths)
        if (!may_come && file_find(&snapshot->files, *path)->kind == FILE_MISSING)
            return error_set(err, ERROR_INVALID,
                             "cannot read %s; correct the path, which starts at the campaign file",
                             *path);
    FOR_EACH_VALUE (named, found->files)
        if (named->frozen && file_find(&snapshot->files, named->path)->kind == FILE_DIRECTORY)
            return error_set(err, ERROR_INVALID,
                             "%s has more files than the limit of %d; name fewer, or put it under "
                             "`fingerprint`",
                             named->path, MOST_FILES_FROZEN);
    return 0;
}

/* Whether no other configuration makes the file in another way. */
static bool is_only_maker(struct snapshot *snapshot, const char *path, const char *recipe)
{
    const char *first = map_get(snapshot->makers, path);
    return string_equals(first ? first : map_set(&snapshot->makers, path, recipe), recipe);
}

static char *lines_naming(const char *text, const char *path)
{
    struct text lines = {0};
    FOR_EACH_PART (line, text, "\n")
        text_append(&lines, strstr(line, path_basename(path)) ? line : "");
    return text_take(&lines);
}

static char *filled_in(const struct spec *spec, const char *source)
{
    struct placeholders placeholders = placeholders_of_any_run(spec);
    char *text =
        placeholder_expand(source ? source : "", TEXT_SHELL, &placeholders, &(struct error){0});
    return text ? text : xstrdup("");
}

/* All that could lead a run to the product of its own build, rather than to another's. */
static char *describe_run(const struct spec *spec)
{
    struct spec texts = {.directory = spec->directory,
                         .setup = spec->setup,
                         .before_each = spec->before_each,
                         .wrapper = spec->wrapper,
                         .command = spec->command,
                         .stage = spec->stage};
    AUTO_ARENA struct arena arena = {0};
    FOR_EACH (variable, spec->environment)
        if (!string_starts(variable->name, "OMP_"))
            *APPEND(&arena, &texts.environment) = *variable;
    struct text description = {0};
    const char *dump = arena_keep(&arena, record_dump(spec, &texts));
    text_append(&description, dump);
    FOR_EACH (value, spec->values)
        if (text_uses(dump, value->name))
            text_printf(&description, "\n%s", value->value);
    return text_take(&description);
}

static int refuse_input(const char *path, struct error *err)
{
    return error_set(err, ERROR_INVALID,
                     "the configurations write %s differently, and their runs would all read "
                     "the last; write it in `before_each`, or under `stage.template`",
                     path);
}

static int refuse_program(const char *path, struct error *err)
{
    return error_set(err, ERROR_INVALID,
                     "the configurations make %s differently, and their runs would all get the "
                     "last; have a `build` put it into {{build_dir}}",
                     path);
}

/* For a build that does not use its own directory. `program` is the user's own, or NULL. */
static int check_build(struct snapshot *snapshot, const struct spec *spec,
                       const struct dependencies *found, const char *program, struct error *err)
{
    if (snapshot->build_id != spec->build.id) {
        dependencies_free(&snapshot->build);
        dependencies_of_build(&snapshot->finder, spec, snapshot->environment, &snapshot->build);
        snapshot->build_id = spec->build.id;
    }
    AUTO_FREE char *build = filled_in(spec, spec->build.text);
    AUTO_FREE char *run = describe_run(spec);
    FOR_EACH_KEY (path, snapshot->build.named) {
        const struct dependency *used = TABLE_GET(found->files, path);
        bool is_code = string_equals(path, program) || (used && role_is_code(used->role));
        AUTO_FREE char *subject = xformat("built %s", path);
        AUTO_FREE char *lines = lines_naming(build, path);
        if (is_code && !is_only_maker(snapshot, subject, build))
            return refuse_program(path, err);
        if (!is_code &&
            (used ? used->role != ROLE_OUTPUT : expression_reads(run, path_basename(path))) &&
            !TABLE_GET(found->written, path) && !is_only_maker(snapshot, subject, lines))
            return refuse_input(path, err);
    }
    if (!program)
        return 0;
    /* What a build writes may be hidden. But it cannot serve runs that are alike in different ways,
     * and one that comes later must not put at risk what has been measured. */
    AUTO_FREE char *subject = xformat("run %s", program);
    bool shares_program = !is_only_maker(snapshot, subject, spec_build_directory(spec));
    return !is_only_maker(snapshot, run, build) ||
                   (shares_program && spec->build.id >= snapshot->first_further_build)
               ? refuse_program(program, err)
               : 0;
}

/* Builds and setups all come before the runs, which would get whatever the last one has left. */
static int check_makers(struct snapshot *snapshot, const struct spec *spec,
                        const struct dependencies *found, struct error *err)
{
    AUTO_FREE char *setup = filled_in(spec, spec->setup);
    FOR_EACH_KEY (path, found->prepared) {
        AUTO_FREE char *lines = lines_naming(setup, path);
        if (!string_equals(path, found->awaited) && !is_only_maker(snapshot, path, lines))
            return refuse_input(path, err);
    }
    const struct file *file = found->program ? file_find(&snapshot->files, found->program) : NULL;
    const char *program = found->awaited ? found->awaited : file && file->own ? file->path : NULL;
    if (found->compiles_each_run || (spec->build.text && spec_uses(spec, "build_dir")))
        return 0;
    bool is_product = found->compiles && (found->awaited || (file && file->kind == FILE_BINARY));
    if (program && is_product &&
        !is_only_maker(snapshot, program, spec->build.text ? spec_build_directory(spec) : setup))
        return refuse_program(program, err);
    return spec->build.text ? check_build(snapshot, spec, found, program, err) : 0;
}

/* The agent does not get the job script, but has to watch what that reads. */
static void note_script_inputs(struct arena *arena, struct spec *spec,
                               const struct dependencies *found)
{
    spec->script_inputs = (struct texts){.items = arena_new(arena, const char *)};
    FOR_EACH_VALUE (dependency, found->files)
        if (dependency->is_prepared)
            *APPEND(arena, &spec->script_inputs) = arena_text(arena, dependency->path);
}

int snapshot_add(struct snapshot *snapshot, struct preview *preview, struct spec *spec,
                 const char *job_script, const char **key, struct error *err)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    if (snapshot->pinner.dry_run && !spec->freeze.paths.items && !spec->freeze.program &&
        !spec->setup && !spec->build.text)
        return 0;
    snapshot->finder.job_script = job_script;
    const struct launch *launch = preview_launch(preview, spec);
    struct placeholders placeholders = placeholders_of_any_run(spec);
    if (launch)
        dependencies_of_run(&snapshot->finder, preview_spec(preview, spec), &placeholders, launch,
                            NULL, &found);
    snapshot->finder.job_script = NULL;
    *key = spec->build.text ? "build" : "setup";
    if (check_makers(snapshot, spec, &found, err) < 0)
        return -1;
    if (job_script)
        note_script_inputs(snapshot->arena, spec, &found);
    *key = "freeze";
    if (check_frozen(snapshot, spec, &found, err) < 0)
        return -1;
    FOR_EACH_VALUE (dependency, found.files) {
        const struct file *file = file_find(&snapshot->files, dependency->path);
        /* Installed software is the compute node's to tell. */
        bool is_installed = role_is_code(dependency->role) && !file->own && !dependency->frozen;
        if (dependency->role == ROLE_OUTPUT || is_installed ||
            may_be_made(&snapshot->files, &found, dependency))
            continue;
        snapshot->pinner.hurried = clock_monotonic() - snapshot->began > HASHING_SECONDS;
        if (pinner_pin(&snapshot->pinner, dependency, spec->freeze.program, err) == 0)
            continue;
        if (dependency->frozen)
            return -1;
        if (set_add(&snapshot->done, "no-copy"))
            add_warning(snapshot->arena, snapshot->warnings, "no-copy", "%s", err->message);
    }
    if (found.compiles)
        pin_sources(snapshot, preview_spec(preview, spec));
    else
        pinner_pin_listings(&snapshot->pinner, &found);
    return 0;
}

int snapshot_retake(const struct planner_question *question, struct arena *arena,
                    struct retaken_pins *answer, struct error *err)
{
    AUTO_STRINGS struct strings variables = {0};
    inherit_environment(question->submission.environment, &variables);
    char *const *environment = variables.count ? variables.items : (char *[]){NULL};
    struct warning_list ignored = {0};
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    snapshot_begin(&snapshot, question, environment, arena, &ignored);
    struct preview *preview = preview_create(scheduler_allocates(question->scheduler), environment);
    int outcome = 0;
    for (size_t i = 0; i < question->specs.count && outcome == 0; i++) {
        const struct grouped_spec *entry = &question->specs.items[i];
        size_t group = (size_t)entry->group;
        const char *script =
            group < question->requests.count ? question->requests.items[group].script : NULL;
        const char *key = NULL;
        struct spec *spec = arena_new(arena, struct spec);
        outcome = record_parse(spec, spec, entry->spec, arena, err);
        if (outcome == 0 && !spec->baseline)
            outcome = snapshot_add(&snapshot, preview, spec, script, &key, err);
    }
    preview_destroy(preview);
    *answer = (struct retaken_pins){.pins = pins_list(&snapshot.pins, arena)};
    struct pins earlier = pins_from(question->pins);
    double since = pins_last_moment(&earlier);
    FOR_EACH_VALUE (pin, earlier.table)
        if (pin->role != ROLE_OUTPUT && pin->role <= ROLE_SOURCE && !pin->per_node &&
            pin_changed_file(&snapshot.files, *pin, since, INFINITY))
            *APPEND(arena, &answer->changed) = pin->path;
    pins_free(&earlier);
    record_keep(retaken_pins, answer, arena);
    return outcome;
}
