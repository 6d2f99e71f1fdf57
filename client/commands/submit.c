/* submit.c - `submit` and `import`: a file's text as it is, or the name of a stored experiment, to
 * be run or to be printed as a campaign file. */
#include "campaign/files.h"
#include "common/submission.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// clang-format off
#define OPTIONS_SOURCE \
    {"program", "PATH", "run this program instead, with the same arguments"}, \
    {"map-path", "OLD=NEW", "rewrite paths that start with OLD; may be repeated"}, \
    {"mode", "MODE", "for ONE View: stability, scalability, weak, compare or profile"}
// clang-format on

/* An experiment is often named after its program, which may well lie in the current directory. */
static bool is_program(const char *name)
{
    struct stat status;
    AUTO_TEXT struct text start = {0};
    struct error err;
    return stat(name, &status) == 0 && S_ISREG(status.st_mode) &&
           file_read(name, 0, SELFMAG, &start, &err) == 0 &&
           string_equals(text_string(&start), ELFMAG);
}

static int describe_operand(json_object *body, const char *name, struct error *err)
{
    struct stat status = {0};
    if (string_equals(name, "-") || string_equals(name, "/dev/stdin"))
        return submission_set_file(body, "-", err);
    if (stat(name, &status) == 0 ? !S_ISDIR(status.st_mode) && !is_program(name) : errno == EACCES)
        return submission_set_file(body, name, err);
    /* The daemon finds the other files of a VTune result beside this one. */
    AUTO_FREE char *result = realpath(name, NULL);
    AUTO_FREE char *workload = result ? path_join(result, "config/collection.cfg") : NULL;
    if (workload && access(workload, F_OK) == 0)
        return submission_set_file(body, workload, err);
    put_text(body, "experiment", name);
    return 0;
}

/* As a shell would take it: a path starts here, and a bare name is left to the job's PATH.
 * Links stay, since a program may go by the name that it is called by. */
static int describe_program(json_object *body, const char *program, const char *here,
                            struct error *err)
{
    if (!program)
        return 0;
    if (!*program)
        return error_set(err, ERROR_INVALID, "--program is empty; give a path or a name");
    AUTO_FREE char *path = path_join(here, program);
    put_text(body, "program", strchr(program, '/') ? path : program);
    return 0;
}

/* Reads the operand, and OPTIONS_SOURCE. */
static int source_describe(const struct arguments *arguments, json_object *body, struct error *err)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    if (!here)
        return error_errno(err, "cannot find the current directory");
    put_text(body, "current_directory", here);
    options_put(arguments, "mode", body);
    if (option_given(arguments, "map-path"))
        option_values(arguments, "map-path", put(body, "map_paths", json_object_new_array()));
    if (describe_operand(body, operand(arguments, 0), err) < 0)
        return -1;
    return describe_program(body, option_text(arguments, "program"), here, err);
}

/* Improves on the daemon's refusal of that body where the operand is at fault. Returns -1. */
static int source_explain(json_object *body, struct error *err)
{
    const char *name = field_text(body, "experiment");
    if (!name || err->kind != ERROR_NOT_FOUND)
        return -1;
    if (is_program(name))
        return error_set(err, ERROR_INVALID,
                         "'%s' is a program, not a campaign file; to measure it, use campaignctl "
                         "run -- PROGRAM ARGUMENTS",
                         name);
    if (access(name, F_OK) == 0)
        return error_set(err, ERROR_INVALID,
                         "'%s' is a directory, but no VTune result, which has "
                         "config/collection.cfg; name a file in it",
                         name);
    return error_set(err, ERROR_INVALID,
                     "'%s' is neither a file nor a stored experiment; campaignctl experiments "
                     "lists those",
                     name);
}

static int submit(struct client *client, struct error *err)
{
    AUTO_JSON json_object *body = json_object_new_object();
    if (source_describe(&client->arguments, body, err) < 0)
        return -1;
    /* Never freed: the process ends next, and a wide plan takes long to free. */
    static json_object *reply;
    reply = submission_send(client, body, err);
    if (!reply)
        return source_explain(body, err);
    bool waits = option_given(&client->arguments, "wait");
    return submission_report(client, reply, waits ? SUBMIT_AND_WAIT : SUBMIT_AND_RETURN, err);
}

const struct command submit_command = {
    .name = "submit",
    .operands = "FILE|EXPERIMENT",
    .summary = "Start a campaign from a file, or run a stored experiment again",
    .details = "FILE is a campaign file, or any other that import reads.\n"
               "A FILE of - is standard input. A file wins over an experiment of the same name.\n"
               "Jobs inherit this shell's environment, umask and stack limit.\n",
    .examples = "campaignctl submit scaling.yaml --dry-run\n"
                "campaignctl submit scaling.yaml --dry-run --sample log.lammps\n"
                "campaignctl submit scaling.yaml --wait --set slurm.time=10:00\n"
                "campaignctl submit lj-melt\n"
                "campaignctl submit lj-melt --against lj-melt@release --wait\n"
                "campaignctl submit lj-melt --program build/lmp\n",
    .options = OPTIONS(OPTION_WAIT, OPTION_DRY_RUN, OPTION_SAMPLE, OPTION_SET, OPTION_PRESET,
                       OPTION_PROFILE, OPTION_AGAINST, OPTIONS_SOURCE),
    .run = submit,
};

static int import(struct client *client, struct error *err)
{
    AUTO_JSON json_object *body = json_object_new_object();
    if (source_describe(&client->arguments, body, err) < 0)
        return -1;
    submission_complete(&client->arguments, body);
    AUTO_JSON json_object *reply = api_post(&client->api, "/v1/imports", body, err);
    if (!reply)
        return source_explain(body, err);
    view_warnings(&client->messages, reply);
    const char *yaml = field_text(reply, "yaml");
    /* Not through a page, which would change it. YAML has escaped all control characters. */
    if (!client_prints_json(client) && yaml)
        fputs(yaml, stdout);
    return EXIT_OK;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE|EXPERIMENT",
    .summary = "Print another tool's file as a campaign file",
    .details = "FILE is a MAQAO ONE View configuration; a VTune workload, project or result\n"
               "directory; or a Trace Collector protocol or configuration. Nothing is run or\n"
               "stored. Warnings say what does not carry over, and what is missing here.\n",
    .examples = "campaignctl import config.lua --mode scalability > scaling.yaml\n"
                "campaignctl import r000hs --map-path /home/me/app=.\n"
                "campaignctl import jacobi.prot --program ./jacobi\n",
    .options = OPTIONS(OPTION_SET, OPTIONS_SOURCE),
    .run = import,
};
