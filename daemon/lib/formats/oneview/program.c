/* program.c - the program, its arguments and variables, and the directory and dataset that it runs
 * in. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <string.h>
#include <strings.h>

#define DATASET_TAG "<dataset>"

static const char *without_dot(const char *path)
{
    return path + (string_starts(path, "./") ? 2 : 0);
}

/* ONE View's relative paths start where it was started, wherever the run is. */
static char *path_from_anywhere(struct oneview_run *run, json_object *node, bool run_moves)
{
    char *path = run_text(run, node, document_text(node), false);
    const char *directory = run->translation->import->directory;
    if (strchr("/~$", *path))
        return path;
    if (!run_moves || !directory)
        return run_format(run, "%s%s", strchr(path, '/') ? "" : "./", path);
    return run_keep(run, path_join(run_keep(run, placeholder_escape(directory)), path));
}

static bool copies_dataset(struct oneview_run *run)
{
    const char *handler = setting_text(run, "dataset_handler");
    if (*handler && strcasecmp(handler, "link") != 0 && strcasecmp(handler, "copy") != 0)
        setting_refuse(run, "dataset_handler", "link or copy");
    return strcasecmp(handler, "copy") == 0;
}

/* `below` is what follows the tag in run_directory. */
static void run_in_dataset(struct oneview_run *run, json_object *dataset, const char *below)
{
    json_object *origin = setting(run, "run_directory");
    AUTO_FREE char *rest = placeholder_escape(below);
    if (setting_is_empty(dataset)) {
        run_warn(run, origin, "empty-dataset", "",
                 "run_directory is <dataset>, but there is none, so each run starts in an "
                 "empty directory");
        run_set(run, "directory", origin, "{{run_dir}}");
        run_tag_path(run, "dataset", "{{run_dir}}");
        return;
    }
    char *path = path_from_anywhere(run, dataset, true);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    if (!copies_dataset(run)) {
        /* Through a link, ONE View's runs write into the original too. */
        run_set(run, "directory", dataset, run_format(run, "%s%s", path, rest));
        run_tag_path(run, "dataset", path);
        return;
    }
    const char *name = path_basename(path);
    run_add(run, "stage.copy", dataset, path);
    run_set(run, "stage.start", origin, run_format(run, "%s%s", name, rest));
    run_tag_path(run, "dataset", run_format(run, "{{run_dir}}/%s", name));
}

static void run_beside_dataset(struct oneview_run *run, json_object *dataset, bool run_moves)
{
    run_tag_path(run, "dataset", path_from_anywhere(run, dataset, run_moves));
    bool named = strstr(json_dump(setting(run, "run_command")), DATASET_TAG) ||
                 strstr(json_dump(setting(run, "mpi_command")), DATASET_TAG) ||
                 strstr(json_dump(run->variables), DATASET_TAG);
    if (!named) {
        run_warn(run, dataset, "unused-dataset", "",
                 "dataset has no effect, as in ONE View, unless run_directory is <dataset>");
    } else if (copies_dataset(run)) {
        const char *word = run_text(run, dataset, DATASET_TAG, true);
        run_set(run, "before_each", dataset,
                run_format(run, "cp -a %s/. {{run_dir}}/dataset", word));
        run_tag_path(run, "dataset", "{{run_dir}}/dataset");
    }
}

/* Returns whether runs start elsewhere than in the user's directory. */
static bool translate_directory(struct oneview_run *run)
{
    json_object *origin = setting(run, "run_directory");
    const char *directory = setting_text(run, "run_directory");
    json_object *dataset = *setting_text(run, "dataset") ? setting(run, "dataset") : NULL;
    copies_dataset(run);
    if (string_starts(without_dot(directory), DATASET_TAG)) {
        run_in_dataset(run, dataset, without_dot(directory) + strlen(DATASET_TAG));
        return true;
    }
    if (strstr(directory, DATASET_TAG))
        run_refuse(run, origin, "run_directory must start with its <dataset>");
    bool moves = *without_dot(directory) && !string_equals(directory, ".");
    if (moves)
        run_set(run, "directory", origin, run_text(run, origin, directory, false));
    if (dataset)
        run_beside_dataset(run, dataset, moves);
    else
        run_tag_path(run, "dataset", "{{run_dir}}");
    return moves;
}

/* The command with the tag in it. ONE View accepts the program's own path in its place. */
static const char *tagged_command(struct oneview_run *run, const char *executable)
{
    json_object *origin = setting(run, "run_command");
    const char *command = setting_text(run, "run_command");
    if (!*command || strstr(command, "<executable>") || strstr(command, "<binary>"))
        return *command ? command : "<executable>";
    for (struct token token = token_next(command); token.kind != TOKEN_END;
         token = token_next(token.end)) {
        AUTO_FREE char *word = token_text(token);
        if (string_equals(without_dot(word), without_dot(executable))) {
            run_warn(run, origin, "no-executable-tag", "found",
                     "run_command has no <executable>, so '%.200s' is taken for it", word);
            return run_format(run, "%.*s<executable>%s", (int)(token.start - command), command,
                              token.end);
        }
    }
    run_warn(run, origin, "no-executable-tag", "absent",
             "run_command has no <executable>, so it runs as it is, without '%.200s'", executable);
    return command;
}

static void translate_freeze(struct oneview_run *run, const char *command)
{
    const char *keep = setting_text(run, "keep_executable_location");
    if (strcasecmp(keep, "true") == 0)
        return;
    if (*keep && strcasecmp(keep, "false") != 0)
        setting_refuse(run, "keep_executable_location", "true or false");
    else if (strstr(command, "<executable>") || strstr(command, "<binary>"))
        run_set(run, "freeze", setting(run, "executable"), "true");
}

void program_translate(struct oneview_run *run)
{
    json_object *origin = origin_of(run, "executable");
    const char *executable = setting_text(run, "executable");
    if (!*executable) {
        run_refuse(run, origin,
                   "no executable is named, so there is nothing to run; give one with "
                   "--program PATH, or see whether the file is cut short");
        return;
    }
    const char *path = path_from_anywhere(run, origin, translate_directory(run));
    run_tag_path(run, "executable", path);
    run_tag_path(run, "binary", path);
    const char *command = tagged_command(run, executable);
    /* Its count tags are replaced once the sizes are known. */
    json_object *given = setting(run, "run_command");
    translate_freeze(run, command);
    set_like(run->settings, "run_command", setting_is_empty(given) ? origin : given, command);
}

/* ONE View writes NAME=VALUE on a shell's line, so the shell removes quotes and expands $PATH. */
static void translate_variable(struct oneview_run *run, const char *name, json_object *node,
                               struct text *exports)
{
    const char *value = document_text(node);
    AUTO_STRINGS struct strings words = {0};
    bool plain = shell_split(run_format(run, "x %s", value), &words);
    bool expands = !plain && (strpbrk(value, "$`") || *value == '~');
    const char *text =
        run_text(run, node, plain && words.count == 2 ? words.items[1] : value, expands);
    if (expands)
        text_printf(exports, "%sexport %s=%s", exports->length ? "\n" : "", name, text);
    else
        run_set(run, run_format(run, "environment.%s", name), node, text);
}

void environment_translate(struct oneview_run *run)
{
    AUTO_TEXT struct text exports = {0};
    json_object_object_foreach (run->variables, name, value)
        translate_variable(run, name, value, &exports);
    if (exports.length)
        run_set(run, "setup", run->settings, exports.data);
    json_object_object_foreach (run->unset, removed, origin) {
        /* It is always set, from `threads`. */
        if (!string_equals(removed, "OMP_NUM_THREADS"))
            run_add(run, "unset", origin, removed);
    }
}
