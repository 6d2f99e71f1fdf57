/* changes.c - `compare` and `history`: whether something has become faster or slower. */
#include "commands/commands.h"
#include "views/comparison.h"
#include "views/words.h"

static int add_choices(struct client *client, struct text *path, struct error *err)
{
    path_add_query(path, "configuration", client->arguments.configuration);
    path_add_query(path, "metric", option_text(&client->arguments, "metric"));
    return path_add_share(path, client, "threshold", err);
}

static int exit_status_for(const struct client *client, json_object *reply)
{
    bool strict = option_given(&client->arguments, "strict");
    bool undecided = field_int(field(reply, "counts"), "undecided", 0) > 0;
    if (!strict && !option_given(&client->arguments, "fail-on-regression"))
        return EXIT_OK;
    return field_bool(reply, "regression") || (strict && undecided) ? EXIT_REGRESSION : EXIT_OK;
}

static int compare(struct client *client, struct error *err)
{
    struct arguments *arguments = &client->arguments;
    bool two = arguments->operands.count == 2;
    AUTO_FREE char *base = xstrdup(two ? arguments->campaign : NULL);
    AUTO_FREE char *base_configuration = xstrdup(two ? arguments->configuration : NULL);
    if (two && arguments_name_campaign(arguments, operand(arguments, 1), err) < 0)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "comparison");
    path_add_query(&path, "base", base);
    path_add_query(&path, "base_configuration", base_configuration);
    if (add_choices(client, &path, err) < 0)
        return -1;
    AUTO_JSON json_object *reply = api_get(&client->api, path.data, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        view_comparison(&client->out, reply);
    return exit_status_for(client, reply);
}

static const struct command_option compare_options[] = {
    {"metric", "NAME", "compare this metric instead of the primary one"},
    {"threshold", "PERCENT", "the least change that counts; by default the goal's, or 2%"},
    {"fail-on-regression", NULL,
     "exit with 4 if one is slower, failing, missing or not-reproduced"},
    {"strict", NULL, "the same, and also if one is undecided"},
    {0},
};

const struct command compare_command = {
    .name = "compare",
    .operands = "[[BASE] NEW]",
    .first_operand = OPERAND_CONFIGURATION,
    .most_operands = 2,
    .summary = "Say whether NEW is faster, slower or the same, and what differed",
    .details = "Each side is an ID or ID:CONFIGURATION. Configurations are matched by key.\n"
               "Without BASE, each is compared with its reference, as for goal: compare.\n",
    .examples = "campaignctl compare 12:gcc 12:clang\n"
                "campaignctl compare lj-melt@previous lj-melt --fail-on-regression --threshold 5%\n"
                "campaignctl compare last\n",
    .options = compare_options,
    .run = compare,
};

static int history(struct client *client, struct error *err)
{
    AUTO_JSON json_object *status = campaign_resolve(client, err);
    if (!status)
        return -1;
    AUTO_TEXT struct text path = {0};
    text_append(&path, "/v1/experiments");
    path_add_segment(&path, text_of(status, "experiment"));
    path_add_segment(&path, "history");
    path_add_query(&path, "limit", option_text(&client->arguments, "limit"));
    path_add_query(&path, "cursor", option_text(&client->arguments, "cursor"));
    if (add_choices(client, &path, err) < 0)
        return -1;
    AUTO_JSON json_object *reply = api_get(&client->api, path.data, err);
    if (!reply)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    view_history(&client->out, reply);
    if (field_text(reply, "next"))
        page_line(&client->messages, STYLE_FAINT,
                  "There are earlier campaigns: raise --limit, or go on with --cursor %s",
                  field_text(reply, "next"));
    return EXIT_OK;
}

static const struct command_option history_options[] = {
    {"metric", "NAME", "follow this metric instead of the primary one"},
    {"threshold", "PERCENT", "the least step to mark; by default what the history suggests"},
    {"limit", "N", "the latest N campaigns; 20 by default"},
    OPTION_CURSOR,
    {0},
};

const struct command history_command = {
    .name = "history",
    .operands = "[EXPERIMENT[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .most_operands = 1,
    .summary = "Show each configuration over its campaigns, and where it changed",
    .examples = "campaignctl history lj-melt\n"
                "campaignctl history lj-melt:ranks=64 --metric max_rss\n",
    .options = history_options,
    .run = history,
};
