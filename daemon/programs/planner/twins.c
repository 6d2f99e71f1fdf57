/* twins.c - hold the twins of --against to the files that their baseline ran. */
#include "planner/snapshot.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* ---- A baseline that has moved ---- */

struct move {
    struct arena *arena;
    const char *from, *to;
};

static const char *moved_path(struct move move, const char *path)
{
    return path_is_within(path, move.from)
               ? arena_format(move.arena, "%s%s", move.to, path + strlen(move.from))
               : path;
}

void relocate_baseline(struct arena *arena, struct baseline *baseline, const char *base)
{
    struct move move = {.arena = arena, .to = base};
    if (!baseline)
        return;
    FOR_EACH (entry, baseline->specs) {
        if (entry->spec.baseline)
            continue;
        if (!move.from && access(entry->spec.base, F_OK) == 0)
            return;
        move.from = move.from ? move.from : entry->spec.base;
        struct spec *spec = &entry->spec;
        struct texts lists[] = {spec->fingerprint, spec->freeze.paths, spec->outputs,
                                spec->observed, spec->script_inputs};
        spec->base = base;
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            FOR_EACH (path, lists[i])
                *path = moved_path(move, *path);
    }
    if (!move.from)
        return;
    FOR_EACH (pin, baseline->pins) {
        pin->path = moved_path(move, pin->path);
        pin->real = pin->kept ? moved_path(move, pin->real) : NULL;
        pin->made = false;
    }
    *APPEND(arena, &baseline->pins) =
        (struct pin){.path = "moved from", .role = ROLE_PLACE, .version = move.from};
    *APPEND(arena, &baseline->pins) =
        (struct pin){.path = "moved to", .role = ROLE_PLACE, .version = move.to};
}

/* ---- Its files ---- */

static int refuse_twin(const struct baseline *baseline, const char *path, const char *fate,
                       struct error *err)
{
    return error_set(err, ERROR_INVALID,
                     "--against: %s %s since campaign %lld, and no copy of it is kept; restore it, "
                     "or submit without --against and use campaignctl compare",
                     path, fate, (long long)baseline->id);
}

static int check_twin_file(struct snapshot *snapshot, const struct baseline *baseline,
                           const struct spec *spec, const struct dependency *dependency,
                           struct error *err)
{
    struct pinner pinner = snapshot->pinner;
    pinner.pins = &snapshot->baseline_pins;
    struct file *file = file_find(&snapshot->files, dependency->path);
    struct pin pin = pin_find(pinner.pins, dependency->path);
    const char *products = text_named(spec->values, "build_dir");
    bool is_code = role_is_code(dependency->role);
    /* The twin will write it, perhaps before its rival has shown that it does so too. */
    struct pin *rivals = pin_entry(&snapshot->pins, dependency->path);
    if (pin.role == ROLE_OUTPUT && rivals)
        rivals->role = ROLE_OUTPUT;
    if (dependency->role == ROLE_OUTPUT || pin.role == ROLE_OUTPUT ||
        (pin.kept && !dependency->is_prepared && copy_exists(&snapshot->files, pin.version)) ||
        (is_code && !pin.version && !file->own))
        return 0;
    if (pin.kept)
        pin_entry(pinner.pins, dependency->path)->kept = false;
    bool changed = pin.version ? !file_has_version(&snapshot->files, file, pin.version)
                               : is_code && !path_is_within(file->path, products) &&
                                     file->modified > pins_moment(pinner.pins, SUBMISSION_MOMENT);
    /* With a build, a fingerprint may well be a source, which the twin does not read. */
    if (changed && (is_code || dependency->is_script || file->kind == FILE_BINARY ||
                    (dependency->role == ROLE_FINGERPRINT && !products)))
        return refuse_twin(baseline, file->path, file->real ? "has changed" : "is gone", err);
    /* Both sides read the same input, so the programs are still compared fairly. */
    if (changed && pin.role == ROLE_INPUT)
        add_warning(snapshot->arena, snapshot->warnings, "baseline-input",
                    "%s has changed since campaign %lld, and both sides read today's; name it "
                    "under `freeze` to give a baseline its own",
                    dependency->path, (long long)baseline->id);
    if (changed)
        TABLE_REMOVE(&pinner.pins->table, dependency->path);
    pinner_pin(&pinner, dependency, changed ? SAID_NO : spec->freeze.program, IGNORED);
    return 0;
}

int snapshot_add_twin(struct snapshot *snapshot, struct preview *preview, const struct spec *spec,
                      const struct baseline *baseline, struct error *err)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    if (!snapshot->finder.pins) {
        finder_forget(&snapshot->finder);
        snapshot->baseline_pins = pins_from(baseline->pins);
        snapshot->finder.pins = &snapshot->baseline_pins;
    }
    snapshot->finder.observed = spec->observed;
    const struct launch *launch = preview_launch(preview, spec);
    struct placeholders placeholders = placeholders_of_any_run(spec);
    if (launch)
        dependencies_of_run(&snapshot->finder, preview_spec(preview, spec), &placeholders, launch,
                            NULL, &found);
    snapshot->finder.observed = (struct texts){0};
    const char *pinned = NULL;
    const char *source =
        found.compiles_each_run
            ? changed_source(&snapshot->finder, spec, snapshot->environment, INFINITY, &pinned)
            : NULL;
    if (source)
        return error_set(
            err, ERROR_INVALID,
            "--against: campaign %lld compiles in every run, and %s has changed since; "
            "use campaignctl compare, or compile baselines under `build`",
            (long long)baseline->id, source);
    FOR_EACH_VALUE (dependency, found.files)
        if (check_twin_file(snapshot, baseline, spec, dependency, err) < 0)
            return -1;
    bool may_come = spec->setup || spec->before_each || spec->in_script || !launch ||
                    launch_may_leave_host(launch);
    if (!may_come && launch->command.place && !launch->command.program && !found.program)
        return refuse_twin(baseline, launch->command.place, "is gone", err);
    return 0;
}
