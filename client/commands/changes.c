/* changes.c - `compare` and `history`: whether something has become faster or slower. */
#include "commands/commands.h"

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
    AUTO_JSON json_object *reply = client_get(client, &path, "metric threshold", err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        view_comparison(&client->out, reply);
    return exit_status_for(client, reply);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "[[BASE] NEW]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "Say whether NEW is faster, slower or the same, and what differed",
    .details = "Each side is an ID or ID:CONFIGURATION. Configurations are matched by key.\n"
               "Without BASE, each is compared with its reference, as for goal: compare.\n",
    .examples = "campaignctl compare 12:gcc 12:clang\n"
                "campaignctl compare lj-melt@previous lj-melt --fail-on-regression --threshold 5%\n"
                "campaignctl compare last\n",
    .options = OPTIONS(
        {"metric", "NAME", "compare this metric instead of the primary one"},
        {"threshold", "PERCENT", "the least change that counts; by default the goal's, or 2%"},
        {"fail-on-regression", NULL,
         "exit with 4 if one is slower, failing or missing, or cannot be compared"},
        {"strict", NULL, "the same, and also if one is undecided"}),
    .run = compare,
};

static int history(struct client *client, struct error *err)
{
    AUTO_JSON json_object *status = campaign_resolve(client, err);
    if (!status)
        return -1;
    AUTO_TEXT struct text path = path_of("/v1/experiments", text_of(status, "experiment"));
    path_add_segment(&path, "history");
    AUTO_JSON json_object *reply = client_get(client, &path, "limit cursor metric threshold", err);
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

const struct command history_command = {
    .name = "history",
    .operands = "[EXPERIMENT[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "Show each configuration over its campaigns, and where it changed",
    .examples = "campaignctl history lj-melt\n"
                "campaignctl history lj-melt:ranks=64 --metric max_rss\n",
    .options = OPTIONS(
        {"metric", "NAME", "follow this metric instead of the primary one"},
        {"threshold", "PERCENT", "the least step to mark; by default what the history suggests"},
        {"limit", "N", "the latest N campaigns; 20 by default"}, OPTION_CURSOR),
    .run = history,
};
