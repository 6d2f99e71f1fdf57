/* sharing.c - list each configuration's result files under all their names, for loop/locks.h. */
#include "planner/survey.h"

#include "campaign/files.h"
#include "core/syntax/wildcard.h"
#include "launch/functions.h"
#include "launch/result_files.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* As in Linux. */
enum { MOST_LINKS_FOLLOWED = 40 };
/* It is searched once for each configuration. */
enum { LARGEST_SCRIPT = 16 * 1024 };
/* With all other files, for the sake of a warning. */
enum { MOST_WILDCARDS_COMPARED = 16 };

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
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SCRIPT)
        file_read(path, 0, LARGEST_SCRIPT, &text, IGNORED);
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

struct first_use {
    const struct configuration *user;
    bool is_read; /* by any so far */
};
TABLE_OF(first_uses, struct first_use);

static void warn_if_shared(struct plan *plan, const struct first_use *first,
                           const struct configuration *second, const char *path, bool is_read)
{
    if (result_files_clash(first->is_read, is_read) && first->user->group != second->group &&
        plan->scheduler->allocates)
        plan_warn_once(
            plan, "shared-file",
            "%s and %s both use %s for results, so their jobs run one after the other; to "
            "run them at once, give each a file of its own, as `stage` does",
            first->user->spec.name, second->spec.name, path);
}

static void warn_of_wildcards(struct plan *plan, struct first_uses uses)
{
    int compared = 0;
    FOR_EACH_VALUE (wildcard, uses) {
        if (!result_file_is_wildcard(KEY_OF(wildcard)) || compared++ >= MOST_WILDCARDS_COMPARED)
            continue;
        FOR_EACH_VALUE (other, uses)
            if (outlines_overlap(KEY_OF(wildcard), KEY_OF(other)))
                warn_if_shared(plan, wildcard, other->user, KEY_OF(other), other->is_read);
    }
}

struct result_file_list sharing_list_files(struct plan *plan)
{
    AUTO_TABLE struct text_map known = {0};
    AUTO_TABLE struct text_map scripts = {0};
    AUTO_TABLE struct first_uses uses = {0};
    struct sourced_files sourced = {0};
    FOR_EACH (configuration, plan->configurations) {
        struct spec *spec = &configuration->spec;
        AUTO_ARENA struct arena scratch = {0};
        AUTO_TABLE struct result_files files =
            files_of(plan, functions_foresee(spec, &sourced, &scratch), &known, &scripts);
        /* A baseline's spec comes with the list that it had. */
        spec->result_files = (struct result_file_list){0};
        FOR_EACH_VALUE (is_read, files) {
            struct result_file file = {arena_text(plan->arena, KEY_OF(is_read)), *is_read};
            *APPEND(plan->arena, &spec->result_files) = file;
            struct first_use *first = TABLE_PUT(&uses, file.path);
            if (!first->user)
                first->user = configuration;
            warn_if_shared(plan, first, configuration, file.path, file.is_read);
            first->is_read |= file.is_read;
        }
    }
    sourced_files_free(&sourced);
    warn_of_wildcards(plan, uses);
    struct result_file_list all = {0};
    FOR_EACH_VALUE (use, uses)
        *APPEND(plan->arena, &all) =
            (struct result_file){arena_text(plan->arena, KEY_OF(use)), use->is_read};
    plan->settings.result_files = (int64_t)all.count;
    return all;
}
