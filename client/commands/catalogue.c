/* catalogue.c - `list` and `experiments`: what the daemon holds. */
#include "views/catalogue.h"
#include "campaign/clock.h"
#include "commands/commands.h"

/* About a screenful. */
enum { CAMPAIGNS_SHOWN = 20 };

static int list(struct client *client, struct error *err)
{
    static const char *const filters[] = {"experiment", "state", "tag", "since", "until", "search"};
    AUTO_TEXT struct text path = {0};
    text_append(&path, "/v1/campaigns");
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        path_add_query(&path, filters[i], option_text(&client->arguments, filters[i]));
    AUTO_JSON json_object *reply =
        client_fetch_list(client, path.data, "campaigns", CAMPAIGNS_SHOWN, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        view_campaigns(&client->out, reply, clock_now());
    return EXIT_OK;
}

static const struct command_option list_options[] = {
    {"experiment", "EXPERIMENT", "only those of this experiment"},
    {"state", "STATE", "only queued, running, paused, done, failed or cancelled ones"},
    {"tag", "TAG", "only those with this tag"},
    {"since", "WHEN", "only those submitted since then, such as 7d or 2026-03-01"},
    {"until", "WHEN", "only those submitted until then; a date alone is the start of that day"},
    {"search", "TEXT", "only those with this number, or with this in their name or a tag"},
    OPTION_LIMIT,
    OPTION_CURSOR,
    {0},
};

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List campaigns, newest first",
    .examples = "campaignctl list --state running\n"
                "campaignctl list --since 7d --search melt\n"
                "campaignctl list --experiment lj-melt --limit 100\n",
    .options = list_options,
    .run = list,
};

static int experiments(struct client *client, struct error *err)
{
    const char *name = operand(&client->arguments, 0);
    AUTO_TEXT struct text path = {0};
    text_append(&path, "/v1/experiments");
    if (name)
        path_add_segment(&path, name);
    AUTO_JSON json_object *reply =
        name ? api_get(&client->api, path.data, err)
             : client_fetch_list(client, path.data, "experiments", INT64_MAX, err);
    if (!reply)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    if (name)
        view_experiment(&client->out, reply);
    else
        view_experiments(&client->out, reply);
    return EXIT_OK;
}

static const struct command_option experiments_options[] = {OPTION_LIMIT, OPTION_CURSOR, {0}};

const struct command experiments_command = {
    .name = "experiments",
    .operands = "[EXPERIMENT]",
    .most_operands = 1,
    .summary = "List stored experiments, or show the revisions and definition of one",
    .examples = "campaignctl experiments\n"
                "campaignctl experiments lj-melt\n",
    .options = experiments_options,
    .run = experiments,
};
