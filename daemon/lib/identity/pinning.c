#include "identity/pinning.h"

#include "campaign/units.h"

#include <math.h>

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

int pinner_pin(struct pinner *pinner, const struct dependency *dependency, enum maybe freeze,
               struct error *err)
{
    struct file *file = file_find(pinner->files, dependency->path);
    struct pin old = pin_find(pinner->pins, dependency->path);
    bool is_code = role_is_code(dependency->role);
    bool wanted = pinner->files->copies && !dependency->partial && file->kind != FILE_DIRECTORY &&
                  (dependency->frozen ||
                   (freeze != SAID_NO && (is_code || dependency->is_script) && file->own));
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
        if (!pin_entry(pinner->pins, mark))
            pin_put(pinner->pins, mark, (struct pin){.version = "listed", .role = ROLE_DIRECTORY});
    }
}

bool may_be_made(struct file_table *files, const struct dependencies *found,
                 const struct dependency *dependency)
{
    return TABLE_GET(found->named, dependency->path) ||
           (found->compiles && file_find(files, dependency->path)->kind == FILE_BINARY);
}

static char *moment_path(int build)
{
    return build == SUBMISSION_MOMENT ? xstrdup("moment") : xformat("build %d", build);
}

static double moment_of(const struct pin *pin)
{
    double moment = NAN;
    return pin && pin->role == ROLE_MOMENT && parse_real(pin->version, &moment) ? moment : NAN;
}

double pins_moment(const struct pins *pins, int build)
{
    AUTO_FREE char *path = moment_path(build);
    return moment_of(pin_entry(pins, path));
}

double pins_last_moment(const struct pins *pins)
{
    double last = NAN;
    FOR_EACH_VALUE (pin, pins->table)
        last = fmax(last, moment_of(pin));
    return last;
}

const char *pins_set_moment(struct pins *pins, int build, double moment)
{
    AUTO_FREE char *path = moment_path(build);
    pin_put(pins, path, (struct pin){.version = format_number(moment).text, .role = ROLE_MOMENT});
    return pin_entry(pins, path)->path;
}

const char *pin_changed_file(struct file_table *files, struct pin pin, double from, double to)
{
    struct file *file = file_find(files, pin.path);
    if (pin.role == ROLE_SOURCE && file->kind == FILE_DIRECTORY)
        return work_tree_change(files, file->path, pin.version, from, to);
    return file_has_version(files, file, pin.version) ? NULL : file->path;
}

const char *changed_source(struct finder *finder, const struct spec *spec, char *const *environment,
                           double until, const char **pinned)
{
    AUTO_DEPENDENCIES struct dependencies found = {0};
    finder->files->epoch++;
    dependencies_of_build(finder, spec, environment, &found);
    double since = pins_last_moment(finder->pins);
    FOR_EACH_VALUE (source, found.files) {
        struct file *file = file_find(finder->files, source->path);
        struct pin pin = pin_find(finder->pins, source->path);
        if (source->role != ROLE_SOURCE || !pin.version || pin.role == ROLE_OUTPUT ||
            (pin.role == ROLE_SCRIPT && pin.kept && !spec->build.text))
            continue;
        const char *changed = pin_changed_file(finder->files, pin, since, until);
        if (changed) {
            *pinned = file->path;
            return changed;
        }
    }
    return NULL;
}
