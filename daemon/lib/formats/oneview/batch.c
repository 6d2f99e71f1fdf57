/* batch.c - batch_script, batch_command and script_variables, and `scripts`, their successor. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "core/definition/placeholder.h"
#include "core/definition/sizes.h"
#include "core/plan/launch_line.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <string.h>

/* Stands for the script while the submission command is split into words. */
#define SCRIPT_WORD "@script@"

struct oneview_job {
    json_object *path, *command;
    const char *tag;
};

static struct oneview_job find_job(struct oneview_run *run)
{
    json_object *scripts = member_as(run, run->settings, "scripts", json_type_object);
    json_object *files = member_as(run, scripts, "files", json_type_array);
    const char *command = member_text(run, scripts, "command");
    struct oneview_job job = {.command = field(scripts, "command")};
    for (size_t i = 0; i < list_length(files); i++) {
        json_object *file = list_item(files, i);
        const char *path = member_text(run, file, "path");
        const char *tag = member_text(run, file, "tag");
        if (!job.path && *path && (!*command || strstr(command, run_format(run, "<%s>", tag))))
            job = (struct oneview_job){field(file, "path"), job.command, tag};
        else
            run_warn(run, file, "unused-script", path,
                     "scripts.files: only the script that scripts.command submits is "
                     "filled in, so '%.200s' is ignored",
                     path);
    }
    bool has_old = *setting_text(run, "batch_script");
    if (job.path && has_old)
        run_warn(run, setting(run, "batch_script"), "unused-script", "",
                 "batch_script is ignored, as scripts replaces it");
    if (job.path)
        return job;
    if (*setting_text(run, "batch_command") || !*command)
        job.command = setting(run, "batch_command");
    if (!has_old && !setting_is_empty(job.command))
        run_warn(run, job.command, "unused-script", "command",
                 "'%.200s' has no job script to submit, so it is ignored",
                 document_text(job.command));
    return (struct oneview_job){has_old ? setting(run, "batch_script") : NULL, job.command,
                                "batch_script"};
}

/* Returns the scheduler; "" if the command does not say, and NULL for one that we lack. */
static const char *translate_submission(struct oneview_run *run, struct oneview_job job)
{
    put_text(run->tags, job.tag, SCRIPT_WORD);
    const char *line = run_text(run, job.command, document_text(job.command), true);
    json_object_object_del(run->tags, job.tag);
    AUTO_STRINGS struct strings words = {0};
    bool plain = shell_split(line, &words);
    if (plain && !words.count)
        return "";
    const char *program = words.count ? path_basename(words.items[0]) : "";
    bool is_sbatch = string_equals(program, "sbatch");
    if (!word_is_among(program, "sbatch bash sh " SCRIPT_WORD)) {
        run_warn(run, job.command, "unused-script", "scheduler",
                 "'%.200s' is neither sbatch nor bash, so its job script is left out; put "
                 "what it prepares under setup",
                 document_text(job.command));
        return NULL;
    }
    size_t at = string_equals(program, SCRIPT_WORD) ? 0 : 1;
    for (; is_sbatch && at < words.count && !strstr(words.items[at], SCRIPT_WORD); at++) {
        /* The daemon follows the job itself. */
        if (!word_is_among(words.items[at], "--wait -W"))
            run_add(run, "slurm.options", job.command, words.items[at]);
    }
    if (!plain || at + 1 < words.count)
        run_warn(run, job.command, "submission-command", "",
                 "of '%.200s', only sbatch's plain options carry over; the script gets no "
                 "arguments",
                 document_text(job.command));
    return is_sbatch ? "slurm" : "local";
}

static json_object *script_variables(struct oneview_run *run)
{
    json_object *merged = json_object_new_object();
    json_object *scripts = member_as(run, run->settings, "scripts", json_type_object);
    json_object *tables[] = {member_as(run, scripts, "variables", json_type_object),
                             member_as(run, run->settings, "script_variables", json_type_object)};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!tables[i])
            continue;
        json_object_object_foreach (tables[i], name, value)
            put(merged, name,
                document_placed(json_object_new_string(member_text(run, tables[i], name)),
                                document_place(value)));
    }
    return merged;
}

static void read_script(struct oneview_run *run, json_object *origin)
{
    const struct import *import = run->translation->import;
    AUTO_FREE char *path = import_map_paths(import, document_text(origin), false);
    AUTO_TEXT struct text script = {0};
    struct error err = {.message = "no file can be read here"};
    if (!import->read_file || import->read_file(import->context, path, &script, &err) < 0) {
        run_warn(run, origin, "missing-script", path,
                 "the job script is missing: %.400s; import the file where it is, or use "
                 "--map-path, so that its tags are filled in",
                 err.message);
        run_set(run, "slurm.script", origin, run_keep(run, placeholder_escape(path)));
    } else if (run_admit(run, origin, script.length)) {
        text_append(&script, script.length && script.data[script.length - 1] == '\n' ? "" : "\n");
        run->script =
            list_add(run->translation->documents,
                     document_placed(json_object_new_string(script.data), document_place(origin)));
    }
}

/* The script as a campaign's text, with {{command}} for <run_command>. NULL on failure. */
static const char *fill_script(struct oneview_run *run, struct launch_line *line)
{
    json_object *origin = setting(run, "mpi_command");
    put_text(run->tags, "mpi_command", run_text(run, origin, document_text(origin), true));
    put_text(run->tags, "run_command", "{{command}}");
    const char *script = run_text(run, run->script, document_text(run->script), true);
    json_object_object_del(run->tags, "mpi_command");
    json_object_object_del(run->tags, "run_command");
    struct error err;
    if (strstr(script, "{{command}}") &&
        launch_line_find(script, "the job script", NULL, line, &err) < 0)
        run_refuse(run, run->script, "%s", err.message);
    else if (!line->start || line->marker < 0)
        run_refuse(run, run->script,
                   "the job script never starts the program; end it with a line such as: "
                   "<mpi_command> <run_command>");
    return run->translation->failed ? NULL : script;
}

const char *batch_launcher(struct oneview_run *run)
{
    json_object *origin = setting(run, "mpi_command");
    const char *launcher = setting_text(run, "mpi_command");
    if (!run->script)
        return run_text(run, origin, launcher, true);
    if (*launcher && !strstr(document_text(run->script), "<mpi_command>"))
        run_warn(run, origin, "unused-launcher", "",
                 "the job script has no <mpi_command>, so mpi_command is ignored, as in ONE View");
    AUTO_LAUNCH_LINE struct launch_line line = {0};
    const char *script = fill_script(run, &line);
    return run_keep(run, launch_line_words(&line, 0, script ? (size_t)line.marker : 0));
}

void batch_begin(struct oneview_run *run)
{
    AUTO_JSON json_object *variables = script_variables(run);
    json_object_object_foreach (variables, name, value) {
        const char *text = run_text(run, value, document_text(value), false);
        if (!field(run->tags, name))
            put_text(run->tags, name, text);
    }
    struct oneview_job job = find_job(run);
    const char *scheduler = job.path ? translate_submission(run, job) : NULL;
    if (!scheduler)
        return;
    read_script(run, job.path);
    if (!*scheduler)
        scheduler =
            !run->script || strstr(document_text(run->script), "#SBATCH") ? "slurm" : "local";
    run_set(run, "scheduler", job.path, scheduler);
}

static bool can_be_parameter(const char *name)
{
    return isalpha((unsigned char)*name) && !name[strspn(name, NAME_BYTES)] && !size_name(name) &&
           !schema_member(&campaign_schema, name) &&
           !word_is_among(name, "variant repetition run_dir build_dir gpus");
}

/* Variables become parameters, so that --set can sweep them and variants share one script. */
static void translate_variables(struct oneview_run *run)
{
    AUTO_JSON json_object *variables = script_variables(run);
    AUTO_FREE char *users =
        xformat("%s %s %s %s", document_text(run->script), json_dump(setting(run, "batch_command")),
                json_dump(document_at(run->settings, "scripts.command")),
                json_dump(setting(run, "mpi_command")));
    json_object_object_foreach (variables, name, value) {
        AUTO_FREE char *tag = xformat("<%s>", name);
        const char *text = field_text(run->tags, name);
        if (!run_admit(run, value, strlen(users) / 64))
            return;
        if (!strstr(users, tag))
            run_warn(run, value, "unused-variable", name,
                     "no job script has %.100s, so that variable is ignored", tag);
        if (!strstr(document_text(run->script), tag) || !can_be_parameter(name) || !text ||
            strstr(text, "{{") || string_starts(name, "number_"))
            continue;
        run_set(run, run_format(run, "parameters.%s", name), value, text);
        put_text(run->tags, name, run_format(run, "{{%s:raw}}", name));
    }
}

/* A comment or an echo gets the command's own text. */
static void append_mentions(struct oneview_run *run, struct text *script, const char *at,
                            const char *end)
{
    const char *command = document_text(field(run->document, "command"));
    while (at < end) {
        size_t length = string_starts(at, "{{{{") ? 4 : string_starts(at, "{{command}}") ? 11 : 1;
        if (length != 11)
            text_append_bytes(script, at, length);
        else if (!document_uses(field(run->document, "command"), "run_dir") &&
                 run_admit(run, run->script, strlen(command)))
            text_append(script, command);
        at += length;
    }
}

void batch_finish(struct oneview_run *run)
{
    translate_variables(run);
    AUTO_LAUNCH_LINE struct launch_line line = {0};
    const char *filled = run->script ? fill_script(run, &line) : NULL;
    if (!filled || !line.end)
        return;
    AUTO_TEXT struct text script = {0};
    append_mentions(run, &script, filled, line.start);
    /* The script's own variables reach a launcher only if that stays on its line. */
    const char *launcher = run_keep(run, launch_line_words(&line, 0, (size_t)line.marker));
    if (strchr(launcher, '$')) {
        text_printf(&script, "%s ", launcher);
        json_object_object_del(run->document, "launcher");
    }
    text_append(&script, "{{command}}");
    for (struct token token = token_next(line.start);
         token.kind != TOKEN_END && token.end <= line.end; token = token_next(token.end))
        if (token.kind == TOKEN_REDIRECTION && *token.start != '<')
            text_printf(&script, " %.*s", (int)(token.end - token.start), token.start);
    append_mentions(run, &script, line.end, line.end + strlen(line.end));
    run_set(run, "slurm.script", run->script, script.data);

    json_object *origin = field(run->document, "command");
    const char *arguments =
        run_keep(run, launch_line_words(&line, (size_t)line.marker + 1, line.words.count));
    AUTO_FREE char *command =
        xformat("%s%s%s%s%s", document_text(origin), *arguments ? " " : "", arguments,
                line.input ? " " : "", line.input ? line.input : "");
    if (strchr(command, '$'))
        run_warn(run, origin, "script-variable", "",
                 "the command sees only those of the job script's variables that it exports");
    run_set(run, "command", origin, command);
}
