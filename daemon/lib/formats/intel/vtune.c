/* vtune.c - what a VTune workload starts, and where in a project or a result it stands. */
#include "formats/intel/intel.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/definition.h"
#include "core/syntax/launcher_line.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"
#include "formats/intel/vtune_profile.h"

#include <string.h>

/* ---- The command, split into a launcher and a program ---- */

/* Otherwise the launcher's name is only an argument of some other program. */
static bool starts_launcher(const struct launcher_line *line)
{
    return !line->before.count ||
           path_is_named(line->before.items[0], "env nice numactl stdbuf taskset time");
}

static void set_sizes(struct draft *draft, const struct launcher_line *line)
{
    int64_t nodes = 0;
    int64_t ranks = 0;
    int64_t most = 0;
    /* With both other counts, this one is only a limit. */
    bool limit = line->nodes && line->ranks && line->ranks_per_node &&
                 parse_integer(line->nodes, &nodes) && parse_integer(line->ranks, &ranks) &&
                 parse_integer(line->ranks_per_node, &most) &&
                 (double)nodes * (double)most > (double)ranks;
    draft_set(draft, "parameters.nodes", line->nodes);
    draft_set(draft, "parameters.ranks", line->ranks);
    draft_set(draft, "parameters.ranks_per_node", limit ? NULL : line->ranks_per_node);
    draft_set(draft, "parameters.threads", line->threads);
    if (!line->ranks && !line->nodes)
        draft_warn(draft, "ranks",
                   "%s took the number of ranks from its surroundings; give it with --set ranks=N",
                   line->kind);
}

static void set_other_options(struct draft *draft, const struct launcher_line *line)
{
    AUTO_STRINGS struct strings kept = {0};
    bool mpirun = string_equals(line->kind, "mpirun");
    for (size_t i = 0; i < line->args.count; i++) {
        const char *word = line->args.items[i];
        const char *name = mpirun && *word == '-' ? word + strspn(word, "-") : "";
        if (string_equals(name, "oversubscribe")) {
            draft_set(draft, "oversubscribe", "true");
        } else if (word_is_among(name, "wdir wd")) {
            const char *start = field_text(draft->document, "directory");
            const char *given = line->args.items[++i];
            draft_set(draft, "directory",
                      start && given ? arena_keep(draft->arena, path_join(start, given)) : given);
        } else if (string_equals(name, "trace")) {
            draft_warn(draft, "ignored", "-trace is ignored; for traces, use --set profile=itc");
        } else {
            strings_add(&kept, word);
            draft_add(draft, "launcher.args", word);
        }
    }
    AUTO_FREE char *shown = shell_join(kept.items);
    if (mpirun && kept.count)
        draft_warn(draft, "launcher",
                   "launcher.args are passed on as they are, so the MPI here must know them: %s",
                   shown);
}

static void set_launcher(struct draft *draft, const struct launcher_line *line, const char *name)
{
    draft_set(draft, "launcher.kind", line->kind);
    draft_set(draft, "launcher.map_by", line->map_by);
    draft_set(draft, "launcher.bind_to", line->bind_to);
    draft_set(draft, "hostfile", line->hostfile);
    AUTO_FREE char *prefix = shell_join(line->before.items);
    draft_set(draft, "launcher.prefix", *prefix ? prefix : NULL);
    FOR_EACH (variable, line->variables) {
        char *value = arena_format(draft->arena, "environment.%s", *variable);
        const char *path = strsep(&value, "=");
        draft_set(draft, path, value);
    }
    set_sizes(draft, line);
    set_other_options(draft, line);
    if (strchr(name, '/'))
        draft_warn(draft, "launcher", "%s gives way to the %s on PATH; choose another in `setup`",
                   name, line->kind);
}

/* `arguments` is VTune's one string. Sets the command, the launcher and the sizes. */
static int read_command(struct draft *draft, const char *program, const char *arguments)
{
    struct split_words words = {0};
    *APPEND(draft->arena, &words) = (char *)program;
    if (!words_split(draft->arena, arguments, &words))
        return draft_refuse(draft, "a quote in launch_app.app_parameters is never closed");
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    bool launched = launcher_line_read(words.items, &line) && starts_launcher(&line);
    struct split_words rest = {words.items + line.program, .count = words.count - line.program};
    if (!launched) {
        draft_set_command(draft, words.items);
    } else if (rest.count && !FIND(rest, ":")) {
        draft_set_command(draft, rest.items);
        set_launcher(draft, &line, words.items[line.before.count]);
    } else {
        draft_set_command(draft, words.items);
        draft_set(draft, "launcher", "none");
        draft_warn(draft, "launcher",
                   "%s does not start exactly one program, so its line runs as it is, with the "
                   "profiler outside",
                   line.kind);
    }
    return 0;
}

/* ---- The workload ---- */

#define WORKLOAD_FILE "config/collection.cfg"

/* Names a file of VTune's that is easily taken for its configuration; else NULL. */
static const char *by_product(const char *text)
{
    if (string_starts(text, "-") && strstr(text, "\n--data-limit-mb="))
        return "holds the options of VTune's internal collector";
    AUTO_FREE char *header = xstrndup(text, strcspn(text, "\n"));
    bool is_report = string_starts(header, "Hierarchy Level") || strstr(header, ",CPU Time") ||
                     strstr(header, "\tCPU Time") || strstr(header, "Hardware Event Count:");
    return is_report && !strstr(header, ": ") && !strpbrk(header, "#={|") ? "is a report of VTune"
                                                                          : NULL;
}

bool vtune_recognizes(const struct import *import)
{
    if (by_product(import->bytes))
        return true;
    const char *start = bag_start(import->bytes);
    return start && (strstr(start, "<bag") || strstr(start, "<root"));
}

static int refuse_other_kinds(struct draft *draft, const struct bag *workload)
{
    const char *target = bag_text(workload, "targetName");
    const struct bag *context = bag_at(workload, "context");
    if (string_equals(target, "attach"))
        return draft_refuse(draft,
                            "this VTune workload attaches to a running process, so it has no "
                            "command to run; import one that launches the program");
    if (string_equals(target, "system"))
        return draft_refuse(draft,
                            "this VTune workload profiles the whole system, so it has no command "
                            "to run; import one that launches the program");
    const char *tool = bag_setting(context, "appdebug")             ? "Inspector"
                       : target && !string_equals(target, "launch") ? "Advisor"
                       : bag_setting(context, "mrte_mode")          ? "Inspector"
                                                                    : NULL;
    if (tool)
        return draft_refuse(draft,
                            "this file is Intel %s's, not VTune's, and its analyses cannot be run "
                            "here; to time its program, use campaignctl run -- PROGRAM",
                            tool);
    return 0;
}

static void warn_of_unknown_fields(struct draft *draft, const struct bag *workload)
{
    static const char known[] =
        "targetName context search_directories result_directory.path launch_app.app_to_launch "
        "launch_app.app_parameters launch_app.working_folder launch_app.start_paused "
        /* The state of VTune's and Visual Studio's windows */
        "use_app_dir_as_work_dir launch.userappworkdir vsBuildConfiguration vsTargetPLatform";
    for (const struct bag *item = workload->first; item; item = item->next)
        if (!word_is_among(item->name, known) && (item->text.count || item->first))
            draft_warn(draft, "ignored", "the field %s is not known, and is ignored", item->name);
}

static void warn_of_what_is_unrecorded(struct draft *draft, const struct bag *workload)
{
    const char *result = bag_text(workload, "result_directory.path");
    if (!field(draft->document, "directory") && result && *result == '/')
        draft_warn(draft, "unrecorded",
                   "the file does not say where the program ran, so runs start in the current "
                   "directory; its result went to %.*s",
                   (int)(path_basename(result) - result), result);
    if (!document_at(draft->document, "parameters.threads") &&
        !document_at(draft->document, "environment.OMP_NUM_THREADS"))
        draft_warn(draft, "unrecorded",
                   "VTune does not record the environment; for more than one thread, use --set "
                   "threads=N");
}

static int read_workload(struct draft *draft, const struct bag *workload)
{
    draft->line = workload->line;
    if (refuse_other_kinds(draft, workload) < 0)
        return -1;
    const char *program = bag_text(workload, "launch_app.app_to_launch");
    const char *arguments = bag_text(workload, "launch_app.app_parameters");
    const char *directory = bag_text(workload, "launch_app.working_folder");
    if (!program || !*program)
        return draft_refuse(draft, "this VTune workload names no program to launch");
    draft_set(draft, "directory", directory && *directory ? directory : NULL);
    if (read_command(draft, program, arguments ? arguments : "") < 0)
        return -1;
    draft_set_profiler(draft, "vtune");
    vtune_read_options(draft, workload);
    warn_of_unknown_fields(draft, workload);
    warn_of_what_is_unrecorded(draft, workload);
    return 0;
}

static void warn_of_other_workloads(struct draft *draft, const struct bag *workloads,
                                    const struct bag *active)
{
    for (const struct bag *connection = workloads->first; connection;
         connection = connection->next) {
        const struct bag *workload = bag_at(connection, "launch/workload");
        const char *program = bag_text(workload, "launch_app.app_to_launch");
        if (workload != active && program && *program)
            draft_warn(draft, "ignored", "the workload for %s, %s, is not selected, and is ignored",
                       connection->name, program);
    }
}

static int read_project(struct draft *draft, const struct bag *root)
{
    const struct bag *settings = bag_at(root, "All_Configurations-All_Platforms");
    const struct bag *workloads = bag_at(settings, "target_settings/workloads");
    const char *connection = bag_text(root, "connectionOption");
    connection = connection && *connection ? connection : "localhost";
    const char *kind = bag_text(bag_at(settings, "target_settings/selected_workload"), connection);
    const struct bag *workload =
        bag_at(bag_at(bag_at(workloads, connection), kind ? kind : "launch"), "workload");
    if (!workload)
        return draft_refuse(draft, "this VTune project has no workload for %s", connection);
    if (read_workload(draft, workload) < 0)
        return -1;
    if (!string_equals(connection, "localhost"))
        draft_warn(draft, "ignored", "the project's connection, %s, is ignored", connection);
    warn_of_other_workloads(draft, workloads, workload);
    vtune_read_project_analysis(draft, settings, connection);
    return 0;
}

/* The result directory that a workload's file stands in, or NULL. */
static char *result_around(const char *file)
{
    size_t length = strlen(file);
    size_t tail = strlen("/" WORKLOAD_FILE);
    if (length > tail && string_equals(file + length - tail, "/" WORKLOAD_FILE))
        return xstrndup(file, length - tail);
    return string_equals(file, WORKLOAD_FILE) ? xstrdup(".") : NULL;
}

static int read_collection(struct draft *draft, const struct bag *workload)
{
    if (read_workload(draft, workload) < 0)
        return -1;
    const struct import *import = draft->import;
    AUTO_FREE char *result = result_around(import->file);
    vtune_read_result_analysis(draft, workload, result);
    /* Every result has a file of this name, which would make them all one experiment. */
    if (string_equals(path_basename(import->file), path_basename(WORKLOAD_FILE))) {
        json_object *command = field(draft->document, "command");
        const char *line =
            json_object_get_string(is_list(command) ? list_item(command, 0) : command);
        AUTO_FREE char *program = xstrndup(line, strcspn(line, is_list(command) ? "" : " "));
        const char *backslash = strrchr(program, '\\');
        AUTO_FREE char *name = experiment_name_from(backslash ? backslash + 1 : program);
        draft_set(draft, "name", name);
    }
    return 0;
}

json_object *vtune_read(const struct import *import, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_JSON json_object *document = json_object_new_object();
    struct draft draft = {import, document, &arena, err, 1};
    const char *what = by_product(import->bytes);
    if (what)
        draft_refuse(&draft,
                     "this file %s, and describes no experiment; name the result's directory or "
                     "its " WORKLOAD_FILE,
                     what);
    const struct bag *root = what ? NULL : bag_parse(&draft, import->bytes, import->file, err);
    if (!root)
        return NULL;
    draft.line = root->line;
    const struct bag *workload = bag_at(root, "workload/workload");
    int status = 0;
    if (workload)
        status = read_collection(&draft, workload);
    else if (bag_search(root, "target_settings"))
        status = read_project(&draft, root);
    else
        status =
            draft_refuse(&draft, "this XML has no workload; if it is part of a VTune result, name "
                                 "the result's directory or its " WORKLOAD_FILE);
    return status < 0 ? NULL : json_object_get(document);
}
