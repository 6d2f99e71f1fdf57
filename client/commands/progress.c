/* progress.c - `status`, `watch` and `wait`: how a campaign is getting on. */
#include "campaign/clock.h"
#include "common/follow.h"

static int status(struct client *client, struct error *err)
{
    AUTO_JSON json_object *reply = campaign_resolve(client, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        view_status(&client->out, reply, clock_now(), option_given(&client->arguments, "all"));
    return EXIT_OK;
}

const struct command status_command = {
    .name = "status",
    .operands = "[ID]",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Show progress, why jobs are pending, and what has failed",
    .examples = "campaignctl status\n"
                "campaignctl status lj-melt --all\n",
    .options = OPTIONS({"all", NULL, "list every configuration and build, however many there are"}),
    .run = status,
};

static json_object *await_end(struct client *client, enum follow_display display, struct error *err)
{
    AUTO_JSON json_object *first = campaign_resolve(client, err);
    return first ? follow_campaign(client, first, display, err) : NULL;
}

static int watch(struct client *client, struct error *err)
{
    AUTO_JSON json_object *final = await_end(client, FOLLOW_EVERYTHING, err);
    if (!final)
        return -1;
    if (!client_prints_json(client)) {
        view_status(&client->out, final, clock_now(), false);
        page_gap(&client->out);
        add_hint(&client->out, "For the results", "results", final);
    }
    return exit_status_for(final);
}

const struct command watch_command = {
    .name = "watch",
    .operands = "[ID]",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Show jobs and configurations live, until the campaign ends",
    .details = "Exits with 1 if it failed or was cancelled. Ctrl-C leaves it running.\n",
    .examples = "campaignctl watch\n"
                "campaignctl watch 12\n",
    .run = watch,
};

static int wait_for_end(struct client *client, struct error *err)
{
    AUTO_JSON json_object *final = await_end(client, FOLLOW_BAR, err);
    if (!final)
        return -1;
    client_prints_json(client);
    view_ending(&client->messages, final);
    view_reason(&client->messages, final);
    if (has_state(final, "failed"))
        add_hint(&client->messages, "For the causes", "status", final);
    return exit_status_for(final);
}

const struct command wait_command = {
    .name = "wait",
    .operands = "[ID]",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Wait for the campaign to end, with a progress bar",
    .details = "Exits with 1 if it failed or was cancelled. Ctrl-C leaves it running.\n",
    .examples = "campaignctl wait 12 && campaignctl results 12\n",
    .run = wait_for_end,
};
