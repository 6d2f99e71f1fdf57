#include "agent/identity/watch.h"

#include "identity/walk.h"

#include <math.h>
#include <stdlib.h>

struct watch *watch_create(struct ledgers *ledgers, const struct spec *spec, const char *identity)
{
    struct watch *watch = xcalloc(1, sizeof *watch);
    watch->ledgers = ledgers;
    watch->ledger = spec->baseline ? &ledgers->baseline : &ledgers->own;
    watch->identity = arena_text(&watch->arena, identity);
    watch->products = arena_text(&watch->arena, text_named(spec->values, "build_dir"));
    FOR_EACH (path, spec->observed)
        *APPEND(&watch->arena, &watch->observed) = arena_text(&watch->arena, *path);
    /* The code that its earlier runs were seen to open. */
    const struct identity_file_list *counted = TABLE_GET(ledgers->identities, identity);
    for (size_t i = 0; counted && i < counted->count; i++)
        if (counted->items[i].observed)
            *APPEND(&watch->arena, &watch->observed) = counted->items[i].path;
    return watch;
}

static void forget_plan(struct watch *watch)
{
    arena_free(&watch->plan_arena);
    table_free(&watch->detour.appended);
    watch->surroundings = (struct texts){0};
    watch->outdated = false;
    watch->files = (struct watched_files){0};
    watch->diverted = watch->program = NULL;
    watch->detour = (struct detour){0};
}

void watch_obstruct(struct watch *watch, const char *path, const char *why)
{
    watch->changed = path;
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
static void date_changes(struct watch *watch, const struct spec *spec,
                         const struct dependencies *found)
{
    const struct pins *pins = &watch->ledger->pins;
    bool is_twin = watch->ledger->is_baseline;
    bool prepares = found->compiles || spec->setup || spec->before_each;
    /* A job script has run before the agent started. */
    double submitted = spec->in_script && !is_twin ? NAN : pins_moment(pins, SUBMISSION_MOMENT);
    watch->other_changes =
        (struct period){submitted, prepares ? watch->ledgers->started : INFINITY};
    watch->own_changes = watch->other_changes;
    /* A build with a directory of its own is unlikely to have made what was there before it began.
     */
    double built = pins_moment(pins, spec->build.id);
    bool builds_apart = built > watch->ledgers->started && spec_uses(spec, "build_dir");
    if (found->compiles && !builds_apart)
        watch->own_changes = is_twin ? (struct period){submitted, INFINITY}
                                     : (struct period){built, watch->ledgers->started};
}

static void note_sources(struct watch *watch, const struct spec *spec, char *const *environment)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    dependencies_of_build(&watch->ledger->finder, spec, environment, &found);
    FOR_EACH_KEY (path, found.files) {
        const struct pin *pin = pin_entry(&watch->ledger->pins, path);
        if (pin && pin->role == ROLE_SOURCE)
            *APPEND(&watch->arena, &watch->sources) = (struct identity_file){
                .path = pin->path, .role = ROLE_SOURCE, .version = pin->version};
    }
    watch->knows_sources = true;
}

static void add_surroundings(struct watch *watch, const char *directory)
{
    const struct file *file = file_find(&watch->ledgers->files, directory);
    FOR_EACH (known, watch->surroundings)
        if (path_is_within(directory, *known) && !path_is_within(directory, watch->products))
            return;
    if (file->own && !FIND(watch->surroundings, directory))
        *APPEND(&watch->plan_arena, &watch->surroundings) = file->path;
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
    FOR_EACH_VALUE (script, found->files) {
        if (script->role != ROLE_SCRIPT || script->search_variable ||
            watch->surroundings.count >= MOST_SURROUNDINGS)
            continue;
        AUTO_FREE char *directory = path_directory(script->path);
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

struct watch_plan {
    struct watch *watch;
    const struct spec *spec;
    struct arena *arena;
    struct warning_list *warnings;
    const struct dependencies *found;
    char *const *environment;
};

static const char *find_changed_source(const struct watch_plan *planning, const char **pinned)
{
    const struct watch *watch = planning->watch;
    return changed_source(&watch->ledger->finder, planning->spec, planning->environment,
                          watch->compiles_each_run ? INFINITY : watch->ledgers->started, pinned);
}

/* `build` has its own check, but `setup` or a hook may compile too. */
static int check_sources(const struct watch_plan *planning, struct error *err)
{
    struct watch *watch = planning->watch;
    const char *pinned = NULL;
    const char *source = planning->spec->build.text || !watch->sources.count
                             ? NULL
                             : find_changed_source(planning, &pinned);
    if (!source)
        return 0;
    end_for(watch, source, ", and the job compiles it", err);
    watch_obstruct(watch, pinned, watch->obstacle);
    return -1;
}

/* What `setup` generates, or compiles from the submitted sources, need not be the same bytes in
 * every job. So it is pinned for this one, once. */
static void accept_product(const struct watch_plan *planning, const struct dependency *dependency)
{
    struct watch *watch = planning->watch;
    struct file *file = file_find(&watch->ledgers->files, dependency->path);
    struct pin *pin = pin_entry(&watch->ledger->pins, file->path);
    /* A file's time may be a tick behind the clock. */
    bool by_setup = file->real && file->modified > watch->setup.from - file_tick(file) &&
                    file->modified <= watch->setup.to;
    AUTO_FREE char *version = xstrdup(by_setup ? file_version(&watch->ledgers->files, file) : NULL);
    if (!version || watch->has_run || pin->made || dependency->role == ROLE_FINGERPRINT)
        return;
    bool is_code = role_is_code(dependency->role);
    const char *pinned = NULL;
    const char *source =
        is_code && watch->sources.count ? find_changed_source(planning, &pinned) : NULL;
    if (is_code && (watch->ledger->is_baseline || file->kind != FILE_BINARY ||
                    !watch->sources.count || source))
        return;
    pin->made = true;
    if (is_code && string_equals(version, pin->version))
        return;
    pin->of_job = true;
    pin->kept = false;
    pin->version = arena_text(&watch->ledger->pins.arena, version);
}

static void warn_of_same_product(const struct watch_plan *planning, const struct file *file)
{
    const struct watch *watch = planning->watch;
    const struct pins *pins = &watch->ledger->pins;
    AUTO_FREE char *builds = path_directory(watch->products);
    const char *version = pin_find(pins, file->path).version;
    FOR_EACH_VALUE (other, pins->table) {
        if (!path_is_within(other->path, builds) || path_is_within(other->path, watch->products) ||
            !string_equals(other->version, version))
            continue;
        add_warning(planning->arena, planning->warnings, "same-product",
                    "different builds have made the very same %s; if they should differ, have each "
                    "compile afresh in its {{build_dir}}",
                    path_basename(file->path));
        return;
    }
}

static int adopt(const struct watch_plan *planning, const struct dependency *dependency,
                 struct error *err)
{
    struct watch *watch = planning->watch;
    const struct file *file = file_find(&watch->ledgers->files, dependency->path);
    /* An argument that was not there for the earlier runs is one that they have made. */
    if (dependency->role == ROLE_ARGUMENT && (watch->identity || watch->has_run))
        return 0;
    if (file->own && file->kind == FILE_BINARY && check_sources(planning, err) < 0)
        return -1;
    if (role_is_code(dependency->role) && !TABLE_GET(planning->found->named, file->path) &&
        watch_finds_newer(watch, file))
        return end_for(watch, file->path, ", when it could not be seen and so was not copied", err);
    if (pinner_pin(&watch->ledger->pinner, dependency, planning->spec->freeze.program, err) < 0)
        add_warning(planning->arena, planning->warnings, "no-copy", "%s", err->message);
    set_add(&watch->ledger->news, dependency->path);
    if (dependency->role == ROLE_PROGRAM && path_is_within(file->path, watch->products))
        warn_of_same_product(planning, file);
    return 0;
}

/* A baseline is about the user's own code, and outlives updates of the system around it. */
static bool accept_system_update(const struct watch_plan *planning, struct file *file)
{
    struct ledger *ledger = planning->watch->ledger;
    bool has_own_code = false;
    FOR_EACH_KEY (path, planning->found->files) {
        struct pin pin = pin_find(&ledger->pins, path);
        has_own_code |= pin.version && role_is_code(pin.role) && !pin.per_node;
    }
    const char *version = file_version(ledger->pinner.files, file);
    if (!ledger->is_baseline || !has_own_code || !file->system || !version ||
        !pin_find(&ledger->pins, file->path).per_node)
        return false;
    pin_entry(&ledger->pins, file->path)->version = arena_text(&ledger->pins.arena, version);
    add_warning(planning->arena, planning->warnings, "baseline-system",
                "the system's %s has changed since the baseline, and both sides use today's",
                file->path);
    return true;
}

static int watch_dependency(const struct watch_plan *planning, const struct dependency *dependency,
                            struct error *err)
{
    struct watch *watch = planning->watch;
    const struct pins *pins = &watch->ledger->pins;
    struct file *file = file_find(&watch->ledgers->files, dependency->path);
    if (dependency->role != ROLE_OUTPUT && !pin_entry(pins, file->path) &&
        adopt(planning, dependency, err) < 0)
        return -1;
    if (dependency->role == ROLE_OUTPUT || !pin_entry(pins, file->path))
        return 0;
    accept_product(planning, dependency);
    bool changed =
        dependency_has_changed(watch->ledger, dependency) && !accept_system_update(planning, file);
    struct pin pin = pin_find(pins, file->path);
    bool unsure = dependency->guessed || planning->found->opaque;
    struct watched watched = {.file = file,
                              .pin = pin_entry(pins, file->path),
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
        watch->diverted = file->path;
    *APPEND(&watch->plan_arena, &watch->files) = watched;
    return 0;
}

static int watch_all(const struct watch_plan *planning, struct error *err)
{
    struct watch *watch = planning->watch;
    const struct dependencies *found = planning->found;
    if (watch->compiles_each_run && check_sources(planning, err) < 0)
        return -1;
    FOR_EACH_VALUE (dependency, found->files)
        if (watch_dependency(planning, dependency, err) < 0)
            return -1;
    const char *other = identity_other_code(watch);
    if (!other)
        return 0;
    watch->changed = other;
    return error_set(err, ERROR_CONFLICT,
                     "the runs would no longer execute the same code as the earlier ones: they "
                     "differ in %s; restore that and retry",
                     other);
}

int watch_plan(struct watch *watch, const struct spec *spec, const struct launch_site *site,
               struct arena *arena, struct warning_list *warnings, struct error *err)
{
    struct ledgers *ledgers = watch->ledgers;
    if (watch->obstacle)
        return end_for(watch, watch->changed, watch->obstacle, err);
    if (watch->files.count && !watch->outdated && !watch->compiles_each_run)
        finder_forget(&watch->ledger->finder);
    forget_plan(watch);
    ledgers->files.epoch++;
    if (ledgers_check_place(ledgers, &watch->changed, err) < 0)
        return -1;
    struct placeholders placeholders = placeholders_of_any_run(spec);
    AUTO_LAUNCH struct launch launch = {0};
    AUTO_DEPENDENCIES struct dependencies found = {0};
    watch->ledger->finder.observed = watch->observed;
    if (launch_compose(spec, &placeholders, site, &launch, err) < 0 ||
        detour_choose(watch->ledger, spec, &launch, &watch->detour, &found, err) < 0)
        return -1;
    watch->compiles_each_run = found.compiles_each_run;
    watch->program = arena_text(&watch->plan_arena, launch.mpi_program ? launch.mpi_program
                                                    : found.program    ? found.program
                                                                       : launch.command.program);
    date_changes(watch, spec, &found);
    choose_surroundings(watch, &launch, &found);
    bool may_compile = found.compiles || spec->in_script;
    if (!watch->knows_sources && may_compile &&
        (!watch->ledger->is_baseline || found.compiles_each_run))
        note_sources(watch, spec, launch.environment);
    if (watch_all(&(struct watch_plan){watch, spec, arena, warnings, &found, launch.environment},
                  err) < 0)
        return -1;
    if (watch->diverted && !watch->ledger->is_baseline)
        add_warning(arena, warnings, "from-copies",
                    "%s has changed since the campaign was submitted, so the runs went on from "
                    "the copy; `retry --accept-changes` measures the new one",
                    watch->diverted);
    return 0;
}
