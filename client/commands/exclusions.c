/* exclusions.c - `exclude` and `include`: the user's own word on whether a run counts. */
#include "commands/commands.h"

static int decide(struct client *client, json_object *body, struct error *err)
{
    AUTO_JSON json_object *status = campaign_resolve(client, err);
    if (!status)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "runs");
    path_add_segment(&path, operand(&client->arguments, 1));
    path_add_segment(&path, client->arguments.command->name);
    AUTO_JSON json_object *run = api_post(&client->api, path.data, body, err);
    if (!run)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    int64_t id = field_int(run, "id", 0);
    bool excluded = field_bool(run, "excluded");
    page_line(&client->out, STYLE_PLAIN, "Run %" PRId64 " (%s, repetition %" PRId64 ") %s.", id,
              text_of(run, "configuration"), field_int(run, "repetition", 0),
              excluded ? "is left out of the figures" : "counts again");
    if (excluded)
        page_line(&client->out, STYLE_FAINT, "To take that back: campaignctl include %s %" PRId64,
                  client->arguments.campaign, id);
    return EXIT_OK;
}

static int exclude(struct client *client, struct error *err)
{
    const char *reason = option_text(&client->arguments, "reason");
    if (!reason)
        return error_set(
            err, ERROR_INVALID,
            "say why, as in --reason 'the file server was down'; results will show it");
    AUTO_JSON json_object *body = json_object_new_object();
    put_text(body, "reason", reason);
    return decide(client, body, err);
}

const struct command exclude_command = {
    .name = "exclude",
    .operands = "ID RUN",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Leave a run out of the figures, with a reason",
    .details = "The run is kept, and results say that it was excluded. No run takes its place.\n",
    .examples = "campaignctl exclude 12 57 --reason 'the file server was down'\n",
    .options = OPTIONS({"reason", "TEXT", "why the run does not describe the program"}),
    .run = exclude,
};

static int include(struct client *client, struct error *err)
{
    return decide(client, NULL, err);
}

const struct command include_command = {
    .name = "include",
    .operands = "ID RUN",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Let an excluded run count again",
    .examples = "campaignctl include 12 57\n",
    .run = include,
};
