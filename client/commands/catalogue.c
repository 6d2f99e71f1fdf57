/* catalogue.c - `list` and `experiments`: what the daemon holds. */
#include "commands/commands.h"

/* About a screenful. */
enum { CAMPAIGNS_SHOWN = 20 };

static int list(struct client *client, struct error *err)
{
    AUTO_TEXT struct text path = path_of("/v1/campaigns", NULL);
    path_add_choices(&path, client, "experiment state tag since until search", err);
    json_object *reply = client_fetch_list(client, path.data, "campaigns", CAMPAIGNS_SHOWN, err);
    return client_show(client, reply, view_campaigns);
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List campaigns, newest first",
    .examples = "campaignctl list --state running\n"
                "campaignctl list --since 7d --search melt\n"
                "campaignctl list --experiment lj-melt --limit 100\n",
    .options = OPTIONS(
        {"experiment", "EXPERIMENT", "only those of this experiment"},
        {"state", "STATE", "only queued, running, paused, done, failed or cancelled ones"},
        {"tag", "TAG", "only those with this tag"},
        {"since", "WHEN", "only those submitted since then, such as 7d or 2026-03-01"},
        {"until", "WHEN", "only those submitted until then; a date alone is the start of that day"},
        {"search", "TEXT", "only those with this number, or with this in their name or a tag"},
        OPTION_LIMIT, OPTION_CURSOR),
    .run = list,
};

static int experiments(struct client *client, struct error *err)
{
    const char *name = operand(&client->arguments, 0);
    AUTO_TEXT struct text path = path_of("/v1/experiments", name);
    if (name)
        return client_show(client, api_get(&client->api, path.data, err), view_experiment);
    json_object *reply = client_fetch_list(client, path.data, "experiments", INT64_MAX, err);
    return client_show(client, reply, view_experiments);
}

const struct command experiments_command = {
    .name = "experiments",
    .operands = "[EXPERIMENT]",
    .summary = "List stored experiments, or show the revisions and definition of one",
    .examples = "campaignctl experiments\n"
                "campaignctl experiments lj-melt\n",
    .options = OPTIONS(OPTION_LIMIT, OPTION_CURSOR),
    .run = experiments,
};
