#include "agent/identity/watch.h"

#include "agent/identity/detour.h"
#include "agent/identity/record.h"
#include "launch/spec.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

/* An editor or a compiler may open a file once, but a run that needs it does so every time. */
enum { OPENINGS_IN_A_ROW = 2 };

const char *watched_version(const struct watched *watched)
{
    return field_text(watched->pin, "version");
}

struct watch *watch_create(struct ledgers *ledgers, bool is_twin, const char *identity)
{
    struct watch *watch = xcalloc(1, sizeof *watch);
    *watch = (struct watch){.ledgers = ledgers,
                            .ledger = is_twin ? &ledgers->baseline : &ledgers->own,
                            .guard = -1,
                            .identity = xstrdup(identity)};
    return watch;
}

static void forget_plan(struct watch *watch)
{
    free(watch->files);
    free(watch->program);
    free(watch->diverted);
    json_object_put(watch->detour.appended);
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
    close_variable(&watch->guard);
    json_object_put(watch->sources);
    free(watch->identity);
    free(watch->changed);
    free(watch);
}

/* ---- Planning ---- */

static int end_for(struct watch *watch, const char *path, const char *why, struct error *err)
{
    const struct file *file = file_find(&watch->ledgers->files, path);
    free(watch->changed);
    watch->changed = xstrdup(path);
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

/* No pin tells of a file that only the job can see, but its time does. */
static bool is_newer_than_submission(const struct planning *planning,
                                     const struct dependency *dependency, const struct file *file)
{
    const struct watch *watch = planning->watch;
    const char *products = field_text(field(planning->spec, "values"), "build_dir");
    json_object *built = field(planning->spec, "build") && file->own ? planning->spec : NULL;
    if (!role_is_code(dependency->role) || path_is_within(file->path, products) ||
        field(planning->found->named, file->path) ||
        (planning->found->compiles && file->own && !built) ||
        field_bool(planning->spec, "in_script") || (watch->ledger->is_baseline && file->system))
        return false;
    return file->modified > pins_moment(watch->ledger->pinner.pins, built) &&
           file->modified < watch->ledgers->started;
}

/* `build` has its own check, but `setup` or a hook may compile too. */
static int check_sources(const struct planning *planning, struct error *err)
{
    struct watch *watch = planning->watch;
    if (field(planning->spec, "build") || !list_length(watch->sources))
        return 0;
    AUTO_FREE char *pinned = NULL;
    AUTO_FREE char *source =
        ledgers_changed_source(watch->ledgers, planning->spec, planning->environment, &pinned);
    if (!source)
        return 0;
    end_for(watch, source, ", and the job compiles it", err);
    free(watch->changed);
    watch->changed = xstrdup(pinned);
    return -1;
}

static int adopt(const struct planning *planning, const struct dependency *dependency,
                 struct error *err)
{
    struct watch *watch = planning->watch;
    const struct file *file = file_find(&watch->ledgers->files, dependency->path);
    /* An argument that was not there for the earlier runs is one that they have made. */
    bool is_product = role_is_code(dependency->role) ? watch->provisional && file->own
                                                     : dependency->role == ROLE_ARGUMENT &&
                                                           (watch->identity || watch->has_run);
    if (is_product)
        return 0;
    if (file->own && file->kind == FILE_BINARY && check_sources(planning, err) < 0)
        return -1;
    if (is_newer_than_submission(planning, dependency, file))
        return end_for(watch, file->path, ", when it could not be seen and so was not copied", err);
    if (pinner_pin(&watch->ledger->pinner, dependency, spec_keeps_copies(planning->spec), err) < 0)
        warning_add(planning->warnings, "no-copy", "%s", err->message);
    ledger_note(watch->ledger, dependency->path);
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
    if (dependency->role == ROLE_OUTPUT || !field(pins, file->path) ||
        pin_find(pins, file->path).role == ROLE_OUTPUT)
        return 0;
    bool changed =
        dependency_has_changed(watch->ledger, dependency) && !accept_system_update(planning, file);
    struct pin pin = pin_find(pins, file->path);
    bool unsure = dependency->guessed || planning->found->opaque;
    struct watched watched = {.file = file,
                              .pin = field(pins, file->path),
                              .role = dependency->role,
                              .is_read = dependency->is_read,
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
    for (size_t i = 0; i < found->count; i++)
        if (watch_dependency(planning, &found->items[i], err) < 0)
            return -1;
    AUTO_FREE char *other = watch->provisional ? NULL : record_other_code(watch);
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
    if (watch->openings >= OPENINGS_IN_A_ROW)
        return end_for(watch, watch->diverted, ", and the runs open it rather than its copy", err);
    if (watch->files)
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
    if (launch_compose(spec, &bindings, site, &launch, err) < 0 ||
        detour_choose(watch->ledger, spec, &launch, &watch->detour, &found, err) < 0)
        return -1;
    watch->provisional = !watch->has_run && (found.compiles_each_run ||
                                             (field(spec, "before_each") && !found.program));
    watch->program = xstrdup(launch.mpi_program ? launch.mpi_program
                             : found.program    ? found.program
                                                : launch.command.program);
    bool may_compile = found.compiles || field_bool(spec, "in_script");
    if (!watch->sources && may_compile && !watch->ledger->is_baseline)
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

/* ---- Around a run ---- */

static bool is_in_place(const struct watched *watched)
{
    return !watched->copied && !watched->guarded && !watched->is_output;
}

/* Another configuration's runs may have shown what it is. */
static void catch_up(const struct watch *watch, struct watched *watched)
{
    enum role role = pin_find(watch->ledger->pinner.pins, watched->file->path).role;
    watched->is_output = role == ROLE_OUTPUT;
    watched->settled = role_is_settled(role, watched->role);
}

bool watch_holds(struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++) {
        struct watched *watched = &watch->files[i];
        if (!watched->settled && !watched->is_output)
            catch_up(watch, watched);
        if (!is_in_place(watched))
            continue;
        file_refresh(watched->file);
        struct dependency dependency = {
            .path = watched->file->path, .role = watched->role, .is_read = watched->is_read};
        if (watched->settled
                ? !file_has_version(&watch->ledgers->files, watched->file, watched_version(watched))
                : dependency_has_changed(watch->ledger, &dependency))
            return false;
    }
    return watch->openings < OPENINGS_IN_A_ROW;
}

void watch_begin_run(struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++) {
        struct watched *watched = &watch->files[i];
        if (!watched->settled && is_in_place(watched)) {
            file_await_tick(watched->file);
            file_refresh(watched->file);
            watched->writes = watched->file->writes;
        }
    }
    for (size_t i = 0; i < watch->count; i++) {
        const char *path = watch->files[i].file->path;
        if (!watch->files[i].guarded)
            continue;
        if (watch->guard < 0)
            watch->guard = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        /* Without a guard nothing is sure. */
        if (inotify_add_watch(watch->guard, path, IN_OPEN) < 0 && access(path, F_OK) == 0)
            watch->openings = OPENINGS_IN_A_ROW;
    }
}

static bool was_opened(struct watch *watch)
{
    struct inotify_event event;
    bool opened = watch->openings >= OPENINGS_IN_A_ROW;
    while (watch->guard >= 0 && read(watch->guard, &event, sizeof event) > 0)
        opened |= (event.mask & IN_OPEN) != 0;
    close_variable(&watch->guard);
    watch->openings = opened ? watch->openings + 1 : 0;
    return opened;
}

/* One write may be the user's. Two runs in a row, or a removal, are the program's. */
static void learn_role(struct watch *watch, struct watched *watched, bool succeeded)
{
    const char *path = watched->file->path;
    struct ledger *ledgers[] = {&watch->ledgers->own, &watch->ledgers->baseline};
    bool written = watched->file->writes != watched->writes;
    bool again =
        field_bool(field(watch->ledger->pinner.pins, path), "written") || !watched->file->real;
    if (!written && succeeded)
        ledger_set_role(watch->ledger, path, ROLE_INPUT);
    /* Twins and their rivals write the same files. */
    for (size_t i = 0; written && i < COUNT_OF(ledgers); i++) {
        struct pin pin = pin_find(ledgers[i]->pinner.pins, path);
        if (!pin.version || role_is_settled(pin.role, ROLE_ARGUMENT))
            continue;
        put_bool(field(ledgers[i]->pinner.pins, path), "written", true);
        if (again)
            ledger_set_role(ledgers[i], path, ROLE_OUTPUT);
    }
    catch_up(watch, watched);
}

int watch_end_run(struct watch *watch, bool succeeded, struct error *err)
{
    const char *changed = was_opened(watch) ? watch->diverted : NULL;
    if (changed)
        return error_set(err, ERROR_CONFLICT, "%s has changed, and was opened during the run",
                         changed);
    for (size_t i = 0; i < watch->count; i++) {
        struct watched *watched = &watch->files[i];
        if (!is_in_place(watched))
            continue;
        file_refresh(watched->file);
        if (!watched->settled)
            learn_role(watch, watched, succeeded);
        if (watched->settled && !changed &&
            !file_has_version(&watch->ledgers->files, watched->file, watched_version(watched)))
            changed = watched->file->path;
    }
    watch->has_run |= succeeded;
    return changed ? error_set(err, ERROR_CONFLICT, "%s changed before the run's end", changed) : 0;
}
