/* submit.c - `submit`: a file's text as it is, or the name of a stored experiment. */
#include "common/source.h"
#include "common/submission.h"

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

static const struct command_option options[] = {
    {"wait", NULL, "show progress, and the results at the end"},
    OPTION_DRY_RUN,
    OPTION_SET,
    OPTION_PROFILE,
    OPTION_AGAINST,
    OPTIONS_SOURCE,
    {0},
};

const struct command submit_command = {
    .name = "submit",
    .operands = "FILE|EXPERIMENT",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Start a campaign from a file, or run a stored experiment again",
    .details = "FILE is a campaign file, or any other that import reads.\n"
               "A FILE of - is standard input. A file wins over an experiment of the same name.\n"
               "Jobs inherit this shell's environment, umask and stack limit.\n",
    .examples = "campaignctl submit scaling.yaml --dry-run\n"
                "campaignctl submit scaling.yaml --wait --set slurm.time=10:00\n"
                "campaignctl submit lj-melt\n"
                "campaignctl submit lj-melt --against lj-melt@release --wait\n"
                "campaignctl submit lj-melt --program build/lmp\n",
    .options = options,
    .run = submit,
};
