#include "agent/identity/watch.h"

#include "agent/identity/detour.h"
#include "agent/identity/record.h"
#include "identity/walk.h"
#include "launch/spec.h"

#include <math.h>
#include <stdlib.h>

const char *watched_version(const struct watched *watched)
{
    return field_text(watched->pin, "version");
}

struct watch *watch_create(struct ledgers *ledgers, json_object *spec, const char *identity)
{
    struct watch *watch = xcalloc(1, sizeof *watch);
    *watch =
        (struct watch){.ledgers = ledgers,
                       .ledger = field_bool(spec, "baseline") ? &ledgers->baseline : &ledgers->own,
                       .identity = xstrdup(identity),
                       .products = xstrdup(field_text(field(spec, "values"), "build_dir"))};
    json_object *observed = field(spec, "observed");
    for (size_t i = 0; i < list_length(observed); i++)
        strings_add(&watch->observed, list_text(observed, i));
    record_recall_observed(watch);
    return watch;
}

static void forget_plan(struct watch *watch)
{
    free(watch->files);
    free(watch->program);
    free(watch->diverted);
    json_object_put(watch->detour.appended);
    strings_free(&watch->surroundings);
    watch->outdated = false;
    watch->files = NULL;
    watch->count = 0;
    watch->program = watch->diverted = NULL;
    watch->detour = (struct detour){0};
}

void watch_destroy(struct watch *watch)
{
    if (!watch)
        return;
    forget_plan(watch);
    strings_free(&watch->observed);
    json_object_put(watch->opened_before);
    free(watch->products);
    json_object_put(watch->sources);
    free(watch->identity);
    free(watch->changed);
    free(watch);
}

void watch_obstruct(struct watch *watch, const char *path, const char *why)
{
    free(watch->changed);
    watch->changed = xstrdup(path);
    watch->obstacle = why;
}

bool watch_finds_newer(const struct watch *watch, const struct file *file)
{
    struct period period = file->own ? watch->own_changes : watch->other_changes;
    return file->modified > period.from && file->modified < period.to &&
           !path_is_within(file->path, watch->products) &&
           !(watch->ledger->is_baseline && file->system);
}

/* ---- Planning ---- */

/* What the job's own preparation may have made is no change. */
static void date_changes(struct watch *watch, json_object *spec, const struct dependencies *found)
{
    json_object *pins = watch->ledger->pinner.pins;
    bool is_twin = watch->ledger->is_baseline;
    bool prepares = found->compiles || field(spec, "setup") || field(spec, "before_each");
    /* A job script has run before the agent started. */
    double submitted = field_bool(spec, "in_script") && !is_twin ? NAN : pins_moment(pins, NULL);
    watch->other_changes =
        (struct period){submitted, prepares ? watch->ledgers->started : INFINITY};
    watch->own_changes = watch->other_changes;
    /* A build with a directory of its own is unlikely to have made what was there before it began.
     */
    double built = pins_moment(pins, spec);
    bool builds_apart = built > watch->ledgers->started && placeholder_used(spec, "build_dir");
    if (found->compiles && !builds_apart)
        watch->own_changes = is_twin ? (struct period){submitted, INFINITY}
                                     : (struct period){built, watch->ledgers->started};
}

static void add_surroundings(struct watch *watch, const char *directory)
{
    if (!file_find(&watch->ledgers->files, directory)->own)
        return;
    for (size_t i = 0; i < watch->surroundings.count; i++)
        if (path_is_within(directory, watch->surroundings.items[i]) &&
            !path_is_within(directory, watch->products))
            return;
    if (!strings_contain(&watch->surroundings, directory))
        strings_add(&watch->surroundings, directory);
}

static void choose_surroundings(struct watch *watch, const struct launch *launch,
                                const struct dependencies *found)
{
    enum { MOST_SURROUNDINGS = 4 };
    if (!found->is_indirect)
        return;
    AUTO_FREE char *home = path_tidy("/", launch->home);
    add_surroundings(watch, home);
    if (watch->products)
        add_surroundings(watch, watch->products);
    for (size_t i = 0; i < found->count && watch->surroundings.count < MOST_SURROUNDINGS; i++) {
        if (found->items[i].role != ROLE_SCRIPT || found->items[i].search_variable)
            continue;
        AUTO_FREE char *directory = path_directory(found->items[i].path);
        AUTO_FREE char *above = path_directory(directory);
        add_surroundings(watch, string_equals(path_basename(directory), "bin") ? above : directory);
    }
}

static int end_for(struct watch *watch, const char *path, const char *why, struct error *err)
{
    const struct file *file = file_find(&watch->ledgers->files, path);
    path = file->path;
    watch_obstruct(watch, path, why);
    return error_set(err, ERROR_CONFLICT, "%s %s since %s was submitted%s; restore it and retry",
                     path, file->real ? "has changed" : "is gone",
                     watch->ledger->is_baseline ? "the baseline" : "the campaign", why);
}

struct planning {
    struct watch *watch;
    json_object *spec, *warnings;
    const struct dependencies *found;
    char *const *environment;
};

static char *find_changed_source(const struct planning *planning, char **pinned)
{
    const struct watch *watch = planning->watch;
    return changed_source(&watch->ledger->finder, planning->spec, planning->environment,
                          watch->compiles_each_run ? INFINITY : watch->ledgers->started, pinned);
}

/* `build` has its own check, but `setup` or a hook may compile too. */
static int check_sources(const struct planning *planning, struct error *err)
{
    struct watch *watch = planning->watch;
    AUTO_FREE char *pinned = NULL;
    AUTO_FREE char *source = field(planning->spec, "build") || !list_length(watch->sources)
                                 ? NULL
                                 : find_changed_source(planning, &pinned);
    if (!source)
        return 0;
    end_for(watch, source, ", and the job compiles it", err);
    watch_obstruct(watch, pinned, watch->obstacle);
    return -1;
}

/* A file's time may be a tick behind the clock. */
static bool was_made_by_setup(const struct watch *watch, const struct file *file)
{
    return file->real && file->modified > watch->setup.from - file_tick(file) &&
           file->modified <= watch->setup.to;
}

/* What `setup` generates, or compiles from the submitted sources, need not be the same bytes in
 * every job. So it is pinned for this one, once. */
static void accept_product(const struct planning *planning, const struct dependency *dependency)
{
    struct watch *watch = planning->watch;
    struct file *file = file_find(&watch->ledgers->files, dependency->path);
    json_object *entry = field(watch->ledger->pinner.pins, file->path);
    AUTO_FREE char *version =
        xstrdup(was_made_by_setup(watch, file) ? file_version(&watch->ledgers->files, file) : NULL);
    if (!version || watch->has_run || field_bool(entry, "made") ||
        dependency->role == ROLE_FINGERPRINT)
        return;
    bool is_code = role_is_code(dependency->role);
    AUTO_FREE char *pinned = NULL;
    AUTO_FREE char *source =
        is_code && list_length(watch->sources) ? find_changed_source(planning, &pinned) : NULL;
    if (is_code && (watch->ledger->is_baseline || file->kind != FILE_BINARY ||
                    !list_length(watch->sources) || source))
        return;
    put_bool(entry, "made", true);
    if (is_code && string_equals(version, field_text(entry, "version")))
        return;
    put_bool(entry, "of_job", true);
    put_bool(entry, "kept", false);
    put_text(entry, "version", version);
    json_object_object_del(watch->ledger->news ? watch->ledger->news : entry, file->path);
}

static void warn_of_same_product(const struct planning *planning, const struct file *file)
{
    const struct watch *watch = planning->watch;
    json_object *pins = watch->ledger->pinner.pins;
    AUTO_FREE char *builds = path_directory(watch->products);
    AUTO_STRINGS struct strings others = {0};
    pins_below(pins, builds, &others);
    for (size_t i = 0; i < others.count; i++) {
        if (path_is_within(others.items[i], watch->products) ||
            !string_equals(pin_find(pins, others.items[i]).version,
                           pin_find(pins, file->path).version))
            continue;
        warning_add(planning->warnings, "same-product",
                    "different builds have made the very same %s; if they should differ, have each "
                    "compile afresh in its {{build_dir}}",
                    path_basename(file->path));
        return;
    }
}

static int adopt(const struct planning *planning, const struct dependency *dependency,
                 struct error *err)
{
    struct watch *watch = planning->watch;
    const struct file *file = file_find(&watch->ledgers->files, dependency->path);
    /* An argument that was not there for the earlier runs is one that they have made. */
    if (dependency->role == ROLE_ARGUMENT && (watch->identity || watch->has_run))
        return 0;
    if (file->own && file->kind == FILE_BINARY && check_sources(planning, err) < 0)
        return -1;
    if (role_is_code(dependency->role) && !field(planning->found->named, file->path) &&
        watch_finds_newer(watch, file))
        return end_for(watch, file->path, ", when it could not be seen and so was not copied", err);
    if (pinner_pin(&watch->ledger->pinner, dependency, spec_keeps_copies(planning->spec), err) < 0)
        warning_add(planning->warnings, "no-copy", "%s", err->message);
    ledger_note(watch->ledger, dependency->path);
    if (dependency->role == ROLE_PROGRAM && path_is_within(file->path, watch->products))
        warn_of_same_product(planning, file);
    return 0;
}

/* A baseline is about the user's own code, and outlives updates of the system around it. */
static bool accept_system_update(const struct planning *planning, struct file *file)
{
    struct ledger *ledger = planning->watch->ledger;
    bool has_own_code = false;
    for (size_t i = 0; i < planning->found->count; i++) {
        struct pin pin = pin_find(ledger->pinner.pins, planning->found->items[i].path);
        has_own_code |= pin.version && role_is_code(pin.role) && !pin.per_node;
    }
    const char *version = file_version(ledger->pinner.files, file);
    if (!ledger->is_baseline || !has_own_code || !file->system || !version ||
        !pin_find(ledger->pinner.pins, file->path).per_node)
        return false;
    put_text(field(ledger->pinner.pins, file->path), "version", version);
    warning_add(planning->warnings, "baseline-system",
                "the system's %s has changed since the baseline, and both sides use today's",
                file->path);
    return true;
}

static int watch_dependency(const struct planning *planning, const struct dependency *dependency,
                            struct error *err)
{
    struct watch *watch = planning->watch;
    json_object *pins = watch->ledger->pinner.pins;
    struct file *file = file_find(&watch->ledgers->files, dependency->path);
    if (dependency->role != ROLE_OUTPUT && !field(pins, file->path) &&
        adopt(planning, dependency, err) < 0)
        return -1;
    if (dependency->role == ROLE_OUTPUT || !field(pins, file->path))
        return 0;
    accept_product(planning, dependency);
    bool changed =
        dependency_has_changed(watch->ledger, dependency) && !accept_system_update(planning, file);
    struct pin pin = pin_find(pins, file->path);
    bool unsure = dependency->guessed || planning->found->opaque;
    struct watched watched = {.file = file,
                              .pin = field(pins, file->path),
                              .role = dependency->role,
                              .is_read = dependency->is_read,
                              .is_output = pin.role == ROLE_OUTPUT,
                              .observed = dependency->observed,
                              .settled = role_is_settled(pin.role, dependency->role),
                              .copied = watch->detour.root && dependency->copied && !unsure,
                              .guarded = changed && pin.kept && watch->detour.root && unsure &&
                                         (dependency->guessed || dependency->copied)};
    if (changed && !watched.copied && !watched.guarded)
        return end_for(watch, file->path,
                       pin.kept ? ", and the runs cannot be led to its copy"
                                : ", and no copy of it is kept",
                       err);
    if (changed && !watch->diverted)
        watch->diverted = xstrdup(file->path);
    watch->files = xgrow(watch->files, watch->count, sizeof *watch->files);
    watch->files[watch->count++] = watched;
    return 0;
}

static int watch_all(const struct planning *planning, struct error *err)
{
    struct watch *watch = planning->watch;
    const struct dependencies *found = planning->found;
    if (watch->compiles_each_run && check_sources(planning, err) < 0)
        return -1;
    for (size_t i = 0; i < found->count; i++)
        if (watch_dependency(planning, &found->items[i], err) < 0)
            return -1;
    AUTO_FREE char *other = record_other_code(watch);
    if (!other)
        return 0;
    watch->changed = xstrdup(other);
    return error_set(err, ERROR_CONFLICT,
                     "the runs would no longer execute the same code as the earlier ones: they "
                     "differ in %s; restore that and retry",
                     other);
}

int watch_plan(struct watch *watch, json_object *spec, const struct launch_site *site,
               json_object *warnings, struct error *err)
{
    struct ledgers *ledgers = watch->ledgers;
    if (watch->obstacle)
        return end_for(watch, watch->changed, watch->obstacle, err);
    if (watch->files && !watch->outdated && !watch->compiles_each_run)
        finder_forget(&watch->ledger->finder);
    forget_plan(watch);
    ledgers->files.epoch++;
    if (ledgers_check_place(ledgers, err) < 0) {
        watch->changed = xstrdup(ledgers->place_kind);
        return -1;
    }
    struct bindings bindings = bindings_of_any_run(spec);
    AUTO_LAUNCH struct launch launch = {0};
    AUTO_DEPENDENCIES struct dependencies found = {0};
    watch->ledger->finder.observed = &watch->observed;
    if (launch_compose(spec, &bindings, site, &launch, err) < 0 ||
        detour_choose(watch->ledger, spec, &launch, &watch->detour, &found, err) < 0)
        return -1;
    watch->compiles_each_run = found.compiles_each_run;
    watch->program = xstrdup(launch.mpi_program ? launch.mpi_program
                             : found.program    ? found.program
                                                : launch.command.program);
    date_changes(watch, spec, &found);
    choose_surroundings(watch, &launch, &found);
    bool may_compile = found.compiles || field_bool(spec, "in_script");
    if (!watch->sources && may_compile && (!watch->ledger->is_baseline || found.compiles_each_run))
        watch->sources = record_sources(watch->ledger, spec, launch.environment);
    if (watch_all(&(struct planning){watch, spec, warnings, &found, launch.environment}, err) < 0)
        return -1;
    if (watch->diverted && !watch->ledger->is_baseline)
        warning_add(warnings, "from-copies",
                    "%s has changed since the campaign was submitted, so the runs went on from "
                    "the copy; `retry --accept-changes` measures the new one",
                    watch->diverted);
    return 0;
}
