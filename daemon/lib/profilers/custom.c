/* custom.c - any other tool, by its command line and the files that it leaves. */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/syntax/shell.h"
#include "profilers/tool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int check(const struct profiler_site *site, const struct profile_settings *settings,
                 struct profiler_choice *choice, struct error *err)
{
    AUTO_STRINGS struct strings words = {0};
    shell_split(settings->wrapper, &words);
    /* Only a shell can tell what the line begins with. */
    if (!words.count)
        return 0;
    return tool_find(site, (const char *const[]){words.items[0], NULL},
                     "install it, load it in `setup`, or correct `profile.wrapper`", choice, err);
}

/* Each path that the patterns match, and when it last changed. */
static struct named_text_list survey(const struct profiling *profiling)
{
    AUTO_STRINGS struct strings paths = {0};
    FOR_EACH (pattern, profiling->settings.artifacts)
        paths_matching(profiling->working_directory, *pattern, &paths);
    struct named_text_list found = {0};
    struct stat status;
    FOR_EACH (path, paths)
        /* A loose pattern may reach the work directory. */
        if (lstat(*path, &status) == 0 && *path_basename(*path) != '.' &&
            !string_starts(profiling->directory, *path))
            *APPEND(profiling->arena, &found) =
                (struct named_text){arena_text(profiling->arena, *path),
                                    arena_format(profiling->arena, "%ld.%ld", status.st_ctim.tv_sec,
                                                 status.st_ctim.tv_nsec)};
    return found;
}

static int prepare(struct profiling *profiling, struct error *err)
{
    (void)err;
    profiling->before = survey(profiling);
    return 0;
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    const char *line = profiling->settings.wrapper;
    int length = (int)strlen(line);
    while (length > 0 && strchr(" \t\n", line[length - 1]))
        length--;
    setenv("CAMPAIGN_PROFILE_DIR", profiling->directory, 1);
    setenv("CAMPAIGN_RANK", format_number(profiling->rank).text, 1);
    ADD_WORDS(argv, "/bin/bash", "-c", session_format(profiling, "%.*s \"$@\"", length, line),
              "wrapper");
    strings_add_all(argv, command);
}

/* What is new is moved. What was there before is the user's, and is copied if it has changed. */
static int collect(const struct profiling *profiling, struct error *err)
{
    AUTO_TABLE TABLE_OF(, const char *) seen = {0};
    FOR_EACH (file, profiling->before)
        *TABLE_PUT(&seen, file->name) = file->value;
    struct named_text_list after = survey(profiling);
    FOR_EACH (file, after) {
        const char **changed = TABLE_PUT(&seen, file->name);
        if (string_equals(*changed, file->value))
            continue;
        const char *argv[] = {*changed ? "/bin/cp" : "/bin/mv",
                              *changed ? "-RP" : "-f",
                              "--backup=numbered",
                              "--",
                              file->name,
                              profiling->directory,
                              NULL};
        *changed = file->value; /* two patterns may match it */
        if (tool_read((char **)argv, NULL, NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int read_run(const struct profiling *profiling, struct recording_list ranks,
                    struct digest *digest, struct error *err)
{
    if (collect(profiling, err) < 0)
        return -1;
    AUTO_STRINGS struct strings files = {0};
    paths_matching(profiling->directory, "*", &files);
    if (!files.count && profiling->settings.artifacts.items)
        return error_set(err, ERROR_INVALID,
                         "the tool wrote nothing that `profile.artifacts` matches in %s",
                         profiling->working_directory);
    FOR_EACH (rank, ranks)
        digest_add(digest, rank);
    return 0;
}

const struct profiler custom_profiler = {
    .tool = TOOL_CUSTOM,
    .keys = "ranks wrapper artifacts",
    .check = check,
    .prepare = prepare,
    .wrap = wrap,
    .read_run = read_run,
};
