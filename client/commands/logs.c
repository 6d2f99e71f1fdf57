/* logs.c - `logs`: a run's output to read, or one of its streams byte for byte. */
#include "commands/commands.h"

static void write_bytes(struct client *client, const char *bytes, size_t length)
{
    if (client->out.terminal)
        text_append_visible_block(&client->out.text, bytes, length);
    else
        text_append_bytes(&client->out.text, bytes, length);
    page_flush(&client->out);
}

static int copy_run_stream(struct client *client, int64_t run, const char *stream,
                           struct error *err)
{
    const struct text *piece = &client->api.reply;
    size_t offset = 0;
    do {
        AUTO_TEXT struct text path = campaign_path(client, "runs");
        text_printf(&path, "/%" PRId64 "/%s?offset=%zu", run, stream, offset);
        if (api_send(&client->api, (struct call){.path = path.data}, err) < 0)
            return -1;
        write_bytes(client, text_string(piece), piece->length);
        offset += piece->length;
    } while (piece->length && !ferror(stdout));
    return EXIT_OK;
}

static int copy_stream(struct client *client, json_object *logs, const char *stream,
                       struct error *err)
{
    if (field(logs, "run"))
        return copy_run_stream(client, field_int(logs, "run", 0), stream, err);
    /* The API has only the end of a log, and of a run in progress. */
    const char *text = text_of(field(logs, stream), "text");
    write_bytes(client, text, strlen(text));
    if (field_bool(field(logs, stream), "truncated"))
        page_line(&client->messages, STYLE_WARN, "warning: this is only the end of the output");
    return EXIT_OK;
}

static int check_choice(const struct arguments *arguments, struct error *err)
{
    const char *run = operand(arguments, 1);
    int64_t id = 0;
    if (run && (!parse_integer(run, &id) || id < 1))
        return error_set(err, ERROR_INVALID, "RUN is a number from campaignctl runs, not '%s'",
                         run);
    if (run && option_given(arguments, "job"))
        return error_set(err, ERROR_INVALID, "name either a run or a job, not both");
    if (run && option_given(arguments, "build"))
        return error_set(err, ERROR_INVALID, "name either a run or a build, not both");
    if (options_exclude(arguments, "job", "build", err) < 0 ||
        options_exclude(arguments, "stdout", "stderr", err) < 0)
        return -1;
    return options_exclude(arguments, "json", "stdout stderr", err);
}

static int logs(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    AUTO_JSON json_object *status =
        check_choice(arguments, err) < 0 ? NULL : campaign_resolve(client, err);
    if (!status)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "logs");
    path_add_query(&path, "run", operand(arguments, 1));
    AUTO_JSON json_object *reply = client_get(client, &path, "job build", err);
    if (!reply)
        return -1;
    if (option_given(arguments, "stdout"))
        return copy_stream(client, reply, "stdout", err);
    if (option_given(arguments, "stderr"))
        return copy_stream(client, reply, "stderr", err);
    if (!client_prints_json(client))
        view_logs(&client->out, reply);
    return EXIT_OK;
}

const struct command logs_command = {
    .name = "logs",
    .operands = "[ID [RUN]]",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Show the output of a run, or the log of a job or a build",
    .details = "Without RUN: the run in progress, else the latest failure of a failed\n"
               "configuration, else the latest run.\n",
    .examples = "campaignctl logs\n"
                "campaignctl logs 12 345 --stdout > run.out\n"
                "campaignctl logs 12 --job 3\n"
                "campaignctl logs 12 --build 2\n",
    .options = OPTIONS({"job", "N", "show a job's own log instead"},
                       {"build", "N", "show a build's log instead; status lists the builds"},
                       {"stdout", NULL, "copy the run's whole standard output, and nothing else"},
                       {"stderr", NULL, "the same for its error output"}),
    .run = logs,
};
