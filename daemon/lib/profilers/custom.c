/* custom.c - any other tool, by its command line and the files that it leaves. */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/syntax/shell.h"
#include "profilers/tool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int check(const struct profiler_site *site, json_object *settings, json_object *choice,
                 struct error *err)
{
    AUTO_STRINGS struct strings words = {0};
    shell_split(field_text(settings, "wrapper"), &words);
    /* Only a shell can tell what the line begins with. */
    if (!words.count)
        return 0;
    return tool_find(site, (const char *const[]){words.items[0], NULL},
                     "install it, load it in `setup`, or correct `profile.wrapper`", choice, err);
}

/* Maps each path that the patterns match to when it last changed. */
static json_object *survey(const struct profiling *profiling)
{
    json_object *patterns = field(profiling->settings, "artifacts");
    AUTO_STRINGS struct strings paths = {0};
    for (size_t i = 0; i < list_length(patterns); i++)
        paths_matching(field_text(profiling->run, "directory"), list_text(patterns, i), &paths);
    json_object *found = json_object_new_object();
    struct stat status;
    for (size_t i = 0; i < paths.count; i++)
        /* A loose pattern may reach the work directory. */
        if (lstat(paths.items[i], &status) == 0 && *path_basename(paths.items[i]) != '.' &&
            !string_starts(profiling->directory, paths.items[i]))
            put_int(found, paths.items[i],
                    status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec);
    return found;
}

static int prepare(const struct profiling *profiling, struct error *err)
{
    (void)err;
    put(profiling->run, "before", survey(profiling));
    return 0;
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    const char *line = field_text(profiling->settings, "wrapper");
    int length = (int)strlen(line);
    while (length > 0 && strchr(" \t\n", line[length - 1]))
        length--;
    setenv("CAMPAIGN_PROFILE_DIR", profiling->directory, 1);
    setenv("CAMPAIGN_RANK", format_number((double)profiling->rank).text, 1);
    strings_add_all(argv, (char *[]){"/bin/bash", "-c", NULL});
    strings_add_owned(argv, xformat("%.*s \"$@\"", length, line));
    strings_add(argv, "wrapper");
    strings_add_all(argv, command);
}

/* What is new is moved. What was there before is the user's, and is copied if it has changed. */
static int collect(const struct profiling *profiling, struct error *err)
{
    json_object *before = field(profiling->run, "before");
    AUTO_JSON json_object *after = survey(profiling);
    json_object_object_foreach (after, path, changed) {
        if (json_object_equal(changed, field(before, path)))
            continue;
        AUTO_STRINGS struct strings argv = {0};
        strings_add_all(&argv, field(before, path) ? (char *[]){"/bin/cp", "-RP", NULL}
                                                   : (char *[]){"/bin/mv", "-f", NULL});
        strings_add_all(&argv, (char *[]){"--backup=numbered", "--", path, NULL});
        strings_add(&argv, profiling->directory);
        if (tool_read(argv.items, NULL, NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int read_run(const struct profiling *profiling, json_object *ranks, struct digest *digest,
                    struct error *err)
{
    if (collect(profiling, err) < 0)
        return -1;
    AUTO_STRINGS struct strings files = {0};
    paths_matching(profiling->directory, "*", &files);
    if (!files.count && field(profiling->settings, "artifacts"))
        return error_set(err, ERROR_INVALID,
                         "the tool wrote nothing that `profile.artifacts` matches in %s",
                         field_text(profiling->run, "directory"));
    for (size_t i = 0; i < list_length(ranks); i++)
        digest_add(digest, list_item(ranks, i));
    return 0;
}

const struct profiler custom_profiler = {
    .name = "custom",
    .keys = (const char *const[]){"ranks", "wrapper", "artifacts", NULL},
    .check = check,
    .prepare = prepare,
    .wrap = wrap,
    .read_run = read_run,
};
