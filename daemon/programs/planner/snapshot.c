#include "planner/snapshot.h"

#include "campaign/clock.h"
#include "core/plan/inherit.h"
#include "identity/walk.h"
#include "identity/work_tree.h"
#include "launch/spec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds after which data is no longer read, so that planning keeps its deadline. */
enum { HASHING_SECONDS = 20 };

void snapshot_begin(struct snapshot *snapshot, json_object *submission, char *const *environment,
                    json_object *warnings)
{
    const char *file = field_text(submission, "file");
    const char *directory = field_text(submission, "directory");
    *snapshot = (struct snapshot){
        .files = {.copies = field_text(submission, "copies")},
        .began = clock_monotonic(),
        .environment = environment,
        .campaign_file = file && directory ? path_join(directory, path_basename(file)) : NULL,
        .warnings = warnings,
        .done = json_object_new_object()};
    snapshot->finder = (struct finder){.files = &snapshot->files, .before_job = true};
    snapshot->pinner = (struct pinner){.files = &snapshot->files,
                                       .pins = json_object_new_object(),
                                       .dry_run = field_bool(submission, "dry_run")};
    free(pins_set_moment(snapshot->pinner.pins, NULL, clock_now()));
}

void snapshot_clear(struct snapshot *snapshot)
{
    finder_forget(&snapshot->finder);
    file_table_clear(&snapshot->files);
    json_object_put(snapshot->pinner.pins);
    json_object_put(snapshot->done);
    free(snapshot->campaign_file);
}

static bool is_first(struct snapshot *snapshot, const char *subject)
{
    bool first = !field(snapshot->done, subject);
    put_bool(snapshot->done, subject, true);
    return first;
}

static void find(struct snapshot *snapshot, struct preview *preview, json_object *spec,
                 struct dependencies *found)
{
    const struct launch *launch = preview_launch(preview, spec);
    struct bindings bindings = bindings_of_any_run(spec);
    if (launch)
        dependencies_of_run(&snapshot->finder, spec, &bindings, launch, NULL, found);
}

/* ---- A campaign's own files ---- */

static void pin_work_tree(struct snapshot *snapshot, const char *top, json_object *ignored)
{
    char version[SHA256_HEX_SIZE];
    struct error err;
    AUTO_FREE char *work = path_directory(snapshot->files.copies);
    put_bool(ignored, work, true);
    if (snapshot->campaign_file)
        put_bool(ignored, snapshot->campaign_file, true);
    if (work_tree_list(&snapshot->files, top, ignored, snapshot->environment, version, &err) == 0)
        pin_put(snapshot->pinner.pins, top,
                (struct pin){.version = version, .role = ROLE_SOURCE, .kept = true});
    else
        warning_add(snapshot->warnings, "no-work-tree",
                    "the sources in %s cannot be listed, so a change before the build goes "
                    "unnoticed: %s",
                    top, err.message);
}

static void pin_sources(struct snapshot *snapshot, json_object *spec)
{
    AUTO_FREE char *recipe =
        xformat("%s %s %s %s", json_dump(field(spec, "directory")), json_dump(field(spec, "setup")),
                json_dump(field(spec, "before_each")), json_dump(field(spec, "command")));
    if (snapshot->pinner.dry_run ||
        !is_first(snapshot, spec_build_directory(spec) ? spec_build_directory(spec) : recipe))
        return;
    AUTO_DEPENDENCIES struct dependencies found = {0};
    struct error ignored;
    dependencies_of_build(&snapshot->finder, spec, snapshot->environment, &found);
    for (size_t i = 0; i < found.count; i++) {
        const struct dependency *source = &found.items[i];
        if (source->role != ROLE_SOURCE || field(snapshot->pinner.pins, source->path))
            continue;
        if (file_find(&snapshot->files, source->path)->kind == FILE_DIRECTORY)
            pin_work_tree(snapshot, source->path, found.written);
        else
            pinner_pin(&snapshot->pinner, source, false, &ignored);
    }
}

static int check_frozen(struct snapshot *snapshot, json_object *spec,
                        const struct dependencies *found, struct error *err)
{
    json_object *paths = field(spec, "freeze");
    bool may_come = found->compiles || field(spec, "setup") || field_bool(spec, "in_script");
    for (size_t i = 0; i < list_length(paths) && !may_come; i++)
        if (file_find(&snapshot->files, list_text(paths, i))->kind == FILE_MISSING)
            return error_set(err, ERROR_INVALID,
                             "cannot read %s; correct the path, which starts at the campaign file",
                             list_text(paths, i));
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].frozen &&
            file_find(&snapshot->files, found->items[i].path)->kind == FILE_DIRECTORY)
            return error_set(err, ERROR_INVALID,
                             "%s has more files than the limit of %d; name fewer, or put it under "
                             "`fingerprint`",
                             found->items[i].path, MOST_FILES_FROZEN);
    return 0;
}

/* Whether no other configuration makes the file in another way. */
static bool is_only_maker(struct snapshot *snapshot, const char *path, const char *recipe)
{
    json_object *makers = ensure_map(snapshot->done, "makers");
    if (!field(makers, path))
        put_text(makers, path, recipe);
    return string_equals(field_text(makers, path), recipe);
}

static char *lines_naming(const char *text, const char *path)
{
    struct text lines = {0};
    for (const char *rest = text; *rest;) {
        AUTO_FREE char *line = string_next_line(&rest);
        text_append(&lines, strstr(line, path_basename(path)) ? line : "");
    }
    return text_take(&lines);
}

/* Builds and setups all come before the runs, which would get whatever the last one has left. */
static int check_makers(struct snapshot *snapshot, json_object *spec,
                        const struct dependencies *found, struct error *err)
{
    const char *source = field_text(spec, "setup");
    struct bindings bindings = bindings_of_any_run(spec);
    AUTO_FREE char *setup = placeholder_expand(source ? source : "", TEXT_SHELL, &bindings, err);
    if (!setup || !found->prepared)
        return 0;
    json_object_object_foreach (found->prepared, path, value) {
        (void)value;
        AUTO_FREE char *lines = lines_naming(setup, path);
        if (!string_equals(path, found->awaited) && !is_only_maker(snapshot, path, lines))
            return error_set(
                err, ERROR_INVALID,
                "the configurations write %s differently, and their runs would all read "
                "the last; write it in `before_each`, or under `stage.template`",
                path);
    }
    const struct file *file = found->program ? file_find(&snapshot->files, found->program) : NULL;
    const char *program = found->awaited                                   ? found->awaited
                          : file && file->own && file->kind == FILE_BINARY ? file->path
                                                                           : NULL;
    const char *recipe = !field(spec, "build")                  ? setup
                         : !placeholder_used(spec, "build_dir") ? spec_build_directory(spec)
                                                                : NULL;
    if (!program || !recipe || !found->compiles || found->compiles_each_run ||
        is_only_maker(snapshot, program, recipe))
        return 0;
    return error_set(err, ERROR_INVALID,
                     "the configurations compile %s differently, and their runs would all get the "
                     "last; have a `build` put it into {{build_dir}}",
                     program);
}

/* The agent does not get the job script, but has to watch what that reads. */
static void note_script_inputs(json_object *spec, const struct dependencies *found)
{
    json_object *paths = put(spec, "script_inputs", json_object_new_array());
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].is_prepared)
            list_add(paths, json_object_new_string(found->items[i].path));
}

int snapshot_add(struct snapshot *snapshot, struct preview *preview, json_object *spec,
                 const char *job_script, const char **key, struct error *err)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    if (snapshot->pinner.dry_run && !field(spec, "freeze") && !field(spec, "setup") &&
        !field(spec, "build"))
        return 0;
    snapshot->finder.job_script = job_script;
    find(snapshot, preview, spec, &found);
    snapshot->finder.job_script = NULL;
    *key = field(spec, "build") ? "build" : "setup";
    if (check_makers(snapshot, spec, &found, err) < 0)
        return -1;
    if (job_script)
        note_script_inputs(spec, &found);
    *key = "freeze";
    if (check_frozen(snapshot, spec, &found, err) < 0)
        return -1;
    for (size_t i = 0; i < found.count; i++) {
        const struct dependency *dependency = &found.items[i];
        const struct file *file = file_find(&snapshot->files, dependency->path);
        /* Installed software is the compute node's to tell. */
        bool is_installed = role_is_code(dependency->role) && !file->own && !dependency->frozen;
        if (dependency->role == ROLE_OUTPUT || is_installed ||
            may_be_made(&snapshot->files, &found, dependency))
            continue;
        snapshot->pinner.hurried = clock_monotonic() - snapshot->began > HASHING_SECONDS;
        if (pinner_pin(&snapshot->pinner, dependency, spec_keeps_copies(spec), err) == 0)
            continue;
        if (dependency->frozen)
            return -1;
        if (is_first(snapshot, "no-copy"))
            warning_add(snapshot->warnings, "no-copy", "%s", err->message);
    }
    if (found.compiles)
        pin_sources(snapshot, spec);
    else
        pinner_pin_listings(&snapshot->pinner, &found);
    return 0;
}

/* ---- A baseline's ---- */

static int refuse_twin(json_object *baseline, const char *path, const char *fate, struct error *err)
{
    return error_set(err, ERROR_INVALID,
                     "--against: %s %s since campaign %lld, and no copy of it is kept; restore it, "
                     "or submit without --against and use campaignctl compare",
                     path, fate, (long long)field_int(baseline, "id", 0));
}

/* Both sides read the same input, so the programs are still compared fairly. */
static void take_todays(struct snapshot *snapshot, struct pinner *pinner, json_object *baseline,
                        const struct dependency *dependency)
{
    struct error ignored;
    if (pin_find(pinner->pins, dependency->path).role == ROLE_INPUT)
        warning_add(snapshot->warnings, "baseline-input",
                    "%s has changed since campaign %lld, and both sides read today's; name it "
                    "under `freeze` to give a baseline its own",
                    dependency->path, (long long)field_int(baseline, "id", 0));
    json_object_object_del(pinner->pins, dependency->path);
    pinner_pin(pinner, dependency, false, &ignored);
}

static int check_twin_file(struct snapshot *snapshot, json_object *baseline, json_object *spec,
                           const struct dependency *dependency, struct error *err)
{
    struct pinner pinner = snapshot->pinner;
    pinner.pins = field(baseline, "pins");
    struct file *file = file_find(&snapshot->files, dependency->path);
    struct pin pin = pin_find(pinner.pins, dependency->path);
    const char *products = field_text(field(spec, "values"), "build_dir");
    bool is_code = role_is_code(dependency->role);
    /* The twin will write it, perhaps before its rival has shown that it does so too. */
    json_object *rivals = field(snapshot->pinner.pins, dependency->path);
    if (pin.role == ROLE_OUTPUT && rivals)
        put_text(rivals, "role", role_names[ROLE_OUTPUT]);
    if (dependency->role == ROLE_OUTPUT || pin.role == ROLE_OUTPUT ||
        (pin.kept && !dependency->is_prepared && copy_exists(&snapshot->files, pin.version)) ||
        (is_code && !pin.version && !file->own))
        return 0;
    if (pin.kept)
        put_bool(field(pinner.pins, dependency->path), "kept", false);
    bool changed = pin.version ? !file_has_version(&snapshot->files, file, pin.version)
                               : is_code && !path_is_within(file->path, products) &&
                                     file->modified > pins_moment(pinner.pins, NULL);
    /* With a build, a fingerprint may well be a source, which the twin does not read. */
    if (changed && (is_code || dependency->is_script || file->kind == FILE_BINARY ||
                    (dependency->role == ROLE_FINGERPRINT && !products)))
        return refuse_twin(baseline, file->path, file->real ? "has changed" : "is gone", err);
    if (changed)
        take_todays(snapshot, &pinner, baseline, dependency);
    else
        pinner_pin(&pinner, dependency, spec_keeps_copies(spec), err);
    return 0;
}

int snapshot_add_twin(struct snapshot *snapshot, struct preview *preview, json_object *spec,
                      json_object *baseline, struct error *err)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    if (!snapshot->finder.pins)
        finder_forget(&snapshot->finder);
    snapshot->finder.pins = ensure_map(baseline, "pins");
    AUTO_STRINGS struct strings observed = {0};
    for (size_t i = 0; i < list_length(field(spec, "observed")); i++)
        strings_add(&observed, list_text(field(spec, "observed"), i));
    snapshot->finder.observed = &observed;
    find(snapshot, preview, spec, &found);
    snapshot->finder.observed = NULL;
    AUTO_FREE char *pinned = NULL;
    AUTO_FREE char *source =
        found.compiles_each_run
            ? changed_source(&snapshot->finder, spec, snapshot->environment, INFINITY, &pinned)
            : NULL;
    if (source)
        return error_set(
            err, ERROR_INVALID,
            "--against: campaign %lld compiles in every run, and %s has changed since; "
            "use campaignctl compare, or compile baselines under `build`",
            (long long)field_int(baseline, "id", 0), source);
    for (size_t i = 0; i < found.count; i++)
        if (check_twin_file(snapshot, baseline, spec, &found.items[i], err) < 0)
            return -1;
    const struct launch *launch = preview_launch(preview, spec);
    bool may_come = field(spec, "setup") || field(spec, "before_each") ||
                    field_bool(spec, "in_script") || !launch || launch_may_leave_host(launch);
    if (!may_come && launch->command.place && !launch->command.program && !found.program)
        return refuse_twin(baseline, launch->command.place, "is gone", err);
    return 0;
}

/* ---- Again ---- */

static bool has_changed(struct snapshot *snapshot, const char *path, struct pin pin, double since)
{
    struct file *file = file_find(&snapshot->files, path);
    if (pin.role == ROLE_OUTPUT || pin.role > ROLE_SOURCE || pin.per_node)
        return false;
    if (pin.role != ROLE_SOURCE || file->kind != FILE_DIRECTORY)
        return !file_has_version(&snapshot->files, file, pin.version);
    AUTO_FREE char *changed =
        work_tree_change(&snapshot->files, path, pin.version, since, INFINITY);
    return changed != NULL;
}

json_object *snapshot_retake(json_object *submission, struct error *err)
{
    AUTO_STRINGS struct strings variables = {0};
    inherit_environment_json(field(submission, "environment"), &variables);
    char *const *environment = variables.count ? variables.items : (char *[]){NULL};
    AUTO_JSON json_object *answer = json_object_new_object();
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    snapshot_begin(&snapshot, submission, environment,
                   put(answer, "warnings", json_object_new_array()));
    struct preview *preview = preview_create(field_text(submission, "scheduler"), environment);
    json_object *entries = field(submission, "specs");
    const char *key = NULL;
    int outcome = 0;
    for (size_t i = 0; i < list_length(entries) && outcome == 0; i++) {
        json_object *entry = list_item(entries, i);
        if (field_bool(field(entry, "spec"), "baseline"))
            continue;
        json_object *request =
            list_item(field(submission, "requests"), (size_t)field_int(entry, "group", 0));
        outcome = snapshot_add(&snapshot, preview, field(entry, "spec"),
                               field_text(request, "script"), &key, err);
    }
    preview_destroy(preview);
    put(answer, "pins", json_object_get(snapshot.pinner.pins));
    json_object *changed = put(answer, "changed", json_object_new_array());
    json_object *pins = ensure_map(submission, "pins");
    double since = pins_last_moment(pins);
    json_object_object_foreach (pins, path, entry) {
        (void)entry;
        if (has_changed(&snapshot, path, pin_find(pins, path), since))
            list_add(changed, json_object_new_string(path));
    }
    return outcome < 0 ? NULL : json_object_get(answer);
}
