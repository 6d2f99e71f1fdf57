/* export.c - `export`: a campaign's figures or definition, for other tools. */
#include "commands/commands.h"

static int export(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    if (options_exclude(arguments, "json", "format", err) < 0)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "export");
    path_add_query(&path, "format", client->json ? "json" : option_text(arguments, "format"));
    path_add_query(&path, "rows", option_given(arguments, "runs") ? "runs" : NULL);
    path_add_query(&path, "metric", option_text(arguments, "metric"));
    path_add_query(&path, "configuration", arguments->configuration);
    /* Not through a page, which would change it. Each format has escaped what a terminal obeys. */
    return api_download(&client->api, path.data, stdout, err);
}

static const struct command_option options[] = {
    {"format", "FORMAT", "csv, which is the default, json, markdown, extrap or yaml"},
    {"runs", NULL, "a row for each run, instead of each configuration's summaries"},
    {"metric", "NAME", "only this metric"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "[ID[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .most_operands = 1,
    .summary = "Print summaries or runs for other tools, or the file that repeats a campaign",
    .details = "extrap is Extra-P's JSON Lines, and yaml the campaign file.\n",
    .examples = "campaignctl export --runs > runs.csv\n"
                "campaignctl export lj-melt --format markdown\n"
                "campaignctl export 12 --format yaml > again.yaml\n",
    .options = options,
    .run = export,
};
