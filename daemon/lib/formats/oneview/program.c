/* program.c - the program, its arguments, and the directory and dataset that it runs in. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "core/definition/document.h"
#include "core/definition/placeholder.h"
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
    AUTO_FREE char *path = run_text(run, node, document_text(node), false);
    const char *directory = run->translation->import->directory;
    if (strchr("/~$", *path))
        return xstrdup(path);
    if (!run_moves || !directory)
        return xformat("%s%s", strchr(path, '/') ? "" : "./", path);
    AUTO_FREE char *start = placeholder_escape(directory);
    return path_join(start, path);
}

static bool copies_dataset(struct oneview_run *run)
{
    const char *handler = setting_text(run->translation, run->settings, "dataset_handler");
    if (*handler && strcasecmp(handler, "link") != 0 && strcasecmp(handler, "copy") != 0)
        translation_refuse(run->translation, field(run->settings, "dataset_handler"),
                           "dataset_handler: '%.100s' will not do; use link or copy", handler);
    return strcasecmp(handler, "copy") == 0;
}

/* `below` is what follows the tag in run_directory. */
static void run_in_dataset(struct oneview_run *run, json_object *dataset, const char *below)
{
    json_object *origin = field(run->settings, "run_directory");
    AUTO_FREE char *rest = placeholder_escape(below);
    if (setting_is_empty(dataset)) {
        translation_warn(run->translation, origin, "empty-dataset", "",
                         "run_directory is <dataset>, but there is none, so each run starts in an "
                         "empty directory");
        put(run->document, "directory", placed_like(origin, "{{run_dir}}"));
        run_tag_path(run, "dataset", "{{run_dir}}");
        return;
    }
    AUTO_FREE char *path = path_from_anywhere(run, dataset, true);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    if (!copies_dataset(run)) {
        /* Through a link, ONE View's runs write into the original too. */
        AUTO_FREE char *directory = xformat("%s%s", path, rest);
        put(run->document, "directory", placed_like(dataset, directory));
        run_tag_path(run, "dataset", path);
        return;
    }
    const char *name = path_basename(path);
    AUTO_FREE char *start = xformat("%s%s", name, rest);
    AUTO_FREE char *copy = xformat("{{run_dir}}/%s", name);
    json_object *stage = map_within(run->document, "stage", dataset);
    list_add(list_within(stage, "copy", dataset), placed_like(dataset, path));
    put(stage, "start", placed_like(origin, start));
    run_tag_path(run, "dataset", copy);
}

static void run_beside_dataset(struct oneview_run *run, json_object *dataset, bool run_moves)
{
    AUTO_FREE char *path = path_from_anywhere(run, dataset, run_moves);
    run_tag_path(run, "dataset", path);
    bool named = strstr(json_dump(field(run->settings, "run_command")), DATASET_TAG) ||
                 strstr(json_dump(field(run->settings, "mpi_command")), DATASET_TAG) ||
                 strstr(json_dump(run->variables), DATASET_TAG);
    if (!named) {
        translation_warn(
            run->translation, dataset, "unused-dataset", "",
            "dataset has no effect, as in ONE View, unless run_directory is <dataset>");
    } else if (copies_dataset(run)) {
        AUTO_FREE char *word = run_text(run, dataset, DATASET_TAG, true);
        AUTO_FREE char *hook = xformat("cp -a %s/. {{run_dir}}/dataset", word);
        put(run->document, "before_each", placed_like(dataset, hook));
        run_tag_path(run, "dataset", "{{run_dir}}/dataset");
    }
}

/* Returns whether runs start elsewhere than in the user's directory. */
static bool translate_directory(struct oneview_run *run)
{
    json_object *origin = field(run->settings, "run_directory");
    const char *directory = setting_text(run->translation, run->settings, "run_directory");
    bool has_dataset = *setting_text(run->translation, run->settings, "dataset");
    json_object *dataset = has_dataset ? field(run->settings, "dataset") : NULL;
    copies_dataset(run);
    if (string_starts(without_dot(directory), DATASET_TAG)) {
        run_in_dataset(run, dataset, without_dot(directory) + strlen(DATASET_TAG));
        return true;
    }
    if (strstr(directory, DATASET_TAG))
        translation_refuse(run->translation, origin, "run_directory must start with its <dataset>");
    bool moves = *without_dot(directory) && !string_equals(directory, ".");
    if (moves) {
        AUTO_FREE char *text = run_text(run, origin, directory, false);
        put(run->document, "directory", placed_like(origin, text));
    }
    if (dataset)
        run_beside_dataset(run, dataset, moves);
    else
        run_tag_path(run, "dataset", "{{run_dir}}");
    return moves;
}

/* The command with the tag in it. ONE View accepts the program's own path in its place. */
static char *tagged_command(struct oneview_run *run, const char *executable)
{
    json_object *origin = field(run->settings, "run_command");
    const char *command = setting_text(run->translation, run->settings, "run_command");
    if (!*command || strstr(command, "<executable>") || strstr(command, "<binary>"))
        return xstrdup(*command ? command : "<executable>");
    for (struct token token = token_next(command); token.kind != TOKEN_END;
         token = token_next(token.end)) {
        AUTO_FREE char *word = token_text(token);
        if (string_equals(without_dot(word), without_dot(executable))) {
            translation_warn(run->translation, origin, "no-executable-tag", "found",
                             "run_command has no <executable>, so '%.200s' is taken for it", word);
            return xformat("%.*s<executable>%s", (int)(token.start - command), command, token.end);
        }
    }
    translation_warn(run->translation, origin, "no-executable-tag", "absent",
                     "run_command has no <executable>, so it runs as it is, without '%.200s'",
                     executable);
    return xstrdup(command);
}

static void translate_freeze(struct oneview_run *run, const char *command)
{
    json_object *origin = field(run->settings, "keep_executable_location");
    const char *keep = setting_text(run->translation, run->settings, "keep_executable_location");
    if (strcasecmp(keep, "true") == 0)
        return;
    if (*keep && strcasecmp(keep, "false") != 0)
        translation_refuse(run->translation, origin,
                           "keep_executable_location: '%.100s' will not do; use true or false",
                           keep);
    else if (strstr(command, "<executable>") || strstr(command, "<binary>"))
        put(run->document, "freeze", placed_like(field(run->settings, "executable"), "true"));
}

void program_translate(struct oneview_run *run)
{
    json_object *origin = field(run->settings, "executable");
    const char *executable = setting_text(run->translation, run->settings, "executable");
    if (!*executable) {
        translation_refuse(run->translation, origin ? origin : run->settings,
                           "no executable is named, so there is nothing to run; give one with "
                           "--program PATH, or see whether the file is cut short");
        return;
    }
    AUTO_FREE char *path = path_from_anywhere(run, origin, translate_directory(run));
    run_tag_path(run, "executable", path);
    run_tag_path(run, "binary", path);
    AUTO_FREE char *command = tagged_command(run, executable);
    /* Its count tags are replaced once the sizes are known. */
    json_object *given = field(run->settings, "run_command");
    translate_freeze(run, command);
    put(run->settings, "run_command",
        placed_like(setting_is_empty(given) ? origin : given, command));
}
