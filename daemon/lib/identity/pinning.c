#include "identity/pinning.h"

#include "campaign/units.h"
#include "identity/work_tree.h"

#include <math.h>

bool spec_keeps_copies(json_object *spec)
{
    json_object *freeze = field(spec, "freeze");
    return !json_object_is_type(freeze, json_type_boolean) || json_object_get_boolean(freeze);
}

static int keep(struct pinner *pinner, const struct dependency *dependency, struct file *file,
                const char *version, struct error *err)
{
    if (!dependency->frozen && pinner->kept_bytes + file->size > MOST_BYTES_KEPT)
        return error_set(err, ERROR_INVALID,
                         "the campaign's copies would take more than %d GiB; name it under "
                         "`freeze` to keep it all the same",
                         (int)(MOST_BYTES_KEPT >> 30));
    if (!pinner->dry_run && copy_keep(pinner->files, file, version, err) < 0)
        return -1;
    pinner->kept_bytes += dependency->frozen ? 0 : file->size;
    return 0;
}

int pinner_pin(struct pinner *pinner, const struct dependency *dependency, bool keeps_copies,
               struct error *err)
{
    struct file *file = file_find(pinner->files, dependency->path);
    struct pin old = pin_find(pinner->pins, dependency->path);
    bool is_code = role_is_code(dependency->role);
    bool wanted =
        pinner->files->copies && !dependency->partial && file->kind != FILE_DIRECTORY &&
        (dependency->frozen || (keeps_copies && (is_code || dependency->is_script) && file->own));
    if (old.version && old.role <= dependency->role && (old.kept || !wanted))
        return 0;
    /* A copy is named after its contents. A dry run has no use for them. */
    AUTO_FREE char *version =
        xstrdup(pinner->dry_run || (pinner->hurried && !wanted) ? file_outline(file)
                : wanted                                        ? file_hash(pinner->files, file)
                         : file_version(pinner->files, file));
    if (!version)
        return 0;
    int outcome = wanted && !old.kept ? keep(pinner, dependency, file, version, err) : 0;
    bool kept = old.kept || (wanted && outcome == 0);
    pin_put(pinner->pins, dependency->path,
            (struct pin){.version = old.kept ? old.version : version,
                         .role = old.version && old.role < dependency->role ? old.role
                                                                            : dependency->role,
                         .kept = kept,
                         .real = file->real,
                         .per_node = is_code && !file->own && !kept});
    return outcome < 0 ? error_prefix(err, "no copy of %s is kept", dependency->path) : 0;
}

void pinner_pin_listings(struct pinner *pinner, const struct dependencies *found)
{
    for (size_t i = 0; i < found->directories.count; i++) {
        AUTO_FREE char *mark = xformat("%s/", found->directories.items[i]);
        if (!field(pinner->pins, mark))
            pin_put(pinner->pins, mark, (struct pin){.version = "listed", .role = ROLE_DIRECTORY});
    }
}

bool may_be_made(struct file_table *files, const struct dependencies *found,
                 const struct dependency *dependency)
{
    return field(found->named, dependency->path) ||
           (found->compiles && file_find(files, dependency->path)->kind == FILE_BINARY);
}

static char *moment_path(json_object *built)
{
    return built ? xformat("build %lld", (long long)field_int(field(built, "build"), "id", 0))
                 : xstrdup("moment");
}

double pins_moment(json_object *pins, json_object *built)
{
    AUTO_FREE char *path = moment_path(built);
    const char *text = pin_find(pins, path).version;
    double moment = NAN;
    return text && parse_real(text, &moment) ? moment : NAN;
}

double pins_last_moment(json_object *pins)
{
    double last = NAN;
    json_object_object_foreach (pins, path, entry) {
        double moment = NAN;
        if (pin_find(pins, path).role == ROLE_MOMENT &&
            parse_real(field_text(entry, "version"), &moment))
            last = fmax(last, moment);
    }
    return last;
}

char *pins_set_moment(json_object *pins, json_object *built, double moment)
{
    char *path = moment_path(built);
    pin_put(pins, path, (struct pin){.version = format_number(moment).text, .role = ROLE_MOMENT});
    return path;
}

char *changed_source(struct finder *finder, json_object *spec, char *const *environment,
                     double until, char **pinned)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    finder->files->epoch++;
    dependencies_of_build(finder, spec, environment, &found);
    for (size_t i = 0; i < found.count; i++) {
        const char *path = found.items[i].path;
        struct file *file = file_find(finder->files, path);
        struct pin pin = pin_find(finder->pins, path);
        if (found.items[i].role != ROLE_SOURCE || !pin.version || pin.role == ROLE_OUTPUT ||
            (pin.role == ROLE_SCRIPT && pin.kept && !field(spec, "build")))
            continue;
        char *changed = pin.role == ROLE_SOURCE && file->kind == FILE_DIRECTORY
                            ? work_tree_change(finder->files, path, pin.version,
                                               pins_last_moment(finder->pins), until)
                        : file_has_version(finder->files, file, pin.version) ? NULL
                                                                             : xstrdup(path);
        if (changed) {
            *pinned = xstrdup(path);
            return changed;
        }
    }
    return NULL;
}
