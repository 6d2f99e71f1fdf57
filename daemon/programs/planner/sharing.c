#include "planner/sharing.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "campaign/files.h"
#include "launch/result_files.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* As in Linux. */
enum { MOST_LINKS_FOLLOWED = 40 };
/* It is searched once for each configuration. */
enum { LARGEST_SCRIPT = 16 * 1024 };

/* Like realpath, but for a file that may not exist yet, and with "" for the root. `known` holds the
 * answers, as a wide sweep would ask a shared file system the same thousands of times. */
static const char *resolve(struct text_map *known, const char *path, int links)
{
    const char *name = path_basename(path);
    if (name == path || map_get(*known, path))
        return name == path ? "" : map_get(*known, path);
    AUTO_FREE char *directory = xstrndup(path, (size_t)(name - 1 - path));
    const char *parent = resolve(known, directory, links);
    if (!*name || string_equals(name, "."))
        return parent;
    AUTO_FREE char *plain = string_equals(name, "..") && *parent
                                ? xstrndup(parent, (size_t)(strrchr(parent, '/') - parent))
                                : xformat("%s/%s", parent, name);
    char target[PATH_MAX] = "";
    AUTO_FREE char *next = NULL;
    if (links < MOST_LINKS_FOLLOWED && readlink(plain, target, sizeof target - 1) > 0)
        next = *target == '/' ? xstrdup(target) : xformat("%s/%s", parent, target);
    return map_set(known, path, next ? resolve(known, next, links + 1) : plain);
}

static const char *read_script(void *context, const char *path)
{
    struct text_map *known = context;
    if (TABLE_GET(*known, path))
        return map_get(*known, path);
    AUTO_TEXT struct text text = {0};
    struct stat status;
    struct error ignored;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SCRIPT)
        file_read(path, 0, LARGEST_SCRIPT, &text, &ignored);
    const char *all = text_string(&text);
    AUTO_FREE char *first = xstrndup(all, strcspn(all, "\n"));
    bool for_shell = !string_starts(first, "#!") || strstr(first, "bash") || strstr(first, "/sh");
    return map_set(known, path, for_shell && strlen(all) == text.length ? all : NULL);
}

/* The name as written stays too: a job may replace the link, and it is all that is known of a
 * campaign that was planned without this list. */
static struct result_files files_of(const struct plan *plan, const struct spec *spec,
                                    struct text_map *known, struct text_map *scripts)
{
    AUTO_TABLE struct result_files written =
        result_files_of(spec, plan->directory ? plan->directory : "",
                        &(struct script_reader){read_script, scripts});
    struct result_files files = {0};
    FOR_EACH_VALUE (is_read, written) {
        const char *path = KEY_OF(is_read);
        const char *real = strlen(path) < PATH_MAX ? resolve(known, path, 0) : path;
        if (string_starts(real, "/dev/") && !string_starts(real, "/dev/shm/"))
            continue;
        result_files_add(&files, real, *is_read);
        result_files_add(&files, path, *is_read);
    }
    return files;
}

static void warn_of_waiting(struct plan *plan, const struct configuration *first,
                            const struct configuration *second, const char *path)
{
    if (first->group != second->group && !string_equals(plan->scheduler, "local") &&
        !plan_has_warned(plan, "shared-file"))
        warning_add(plan->warnings, "shared-file",
                    "%s and %s both use %s for results, so their jobs run one after the other; to "
                    "run them at once, give each a file of its own, as `stage` does",
                    field_text(first->spec, "name"), field_text(second->spec, "name"), path);
}

json_object *sharing_list_files(struct plan *plan)
{
    AUTO_TABLE struct text_map known = {0};
    AUTO_TABLE struct text_map scripts = {0};
    AUTO_JSON json_object *first_users = json_object_new_object();
    json_object *all = json_object_new_object();
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        AUTO_TABLE struct result_files typed =
            files_of(plan, VIEW(spec, configuration->spec), &known, &scripts);
        AUTO_JSON json_object *files = json_object_new_object(); /* BRIDGE */
        FOR_EACH_VALUE (is_read, typed)
            put_bool(files, KEY_OF(is_read), *is_read);
        /* A baseline's spec comes with the list that it had. */
        json_object_object_del(configuration->spec, "result_files");
        if (json_object_object_length(files))
            put(configuration->spec, "result_files", json_object_get(files));
        json_object_object_foreach (files, path, is_read) {
            if (!field(first_users, path))
                put_int(first_users, path, (int64_t)i);
            else if (result_files_clash(field_bool(all, path), json_object_get_boolean(is_read)))
                warn_of_waiting(plan, &plan->configurations[field_int(first_users, path, 0)],
                                configuration, path);
            put_bool(all, path, json_object_get_boolean(is_read) || field_bool(all, path));
        }
    }
    put_int(plan->settings, "result_files", json_object_object_length(all));
    return all;
}
