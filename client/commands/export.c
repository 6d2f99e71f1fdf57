/* export.c - `export` and `report`: a campaign for other tools, or for a browser. */
#include "commands/commands.h"

static int export(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    if (options_exclude(arguments, "json", "format", err) < 0)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "export");
    path_add_query(&path, "format", client->json ? "json" : option_text(arguments, "format"));
    path_add_query(&path, "rows", option_given(arguments, "runs") ? "runs" : NULL);
    path_add_query(&path, "guard", option_given(arguments, "no-guard") ? "false" : NULL);
    path_add_choices(&path, client, "metric", err);
    /* Not through a page, which would change it. Each format has escaped what a terminal obeys. */
    return api_send(&client->api, (struct call){.path = path.data, .sink = stdout}, err);
}

const struct command export_command = {
    .name = "export",
    .operands = "[ID[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "Print summaries or runs for other tools, or the file that repeats a campaign",
    .details = "extrap is Extra-P's JSON Lines, and yaml the campaign file.\n",
    .examples = "campaignctl export --runs > runs.csv\n"
                "campaignctl export lj-melt --format markdown\n"
                "campaignctl export 12 --format yaml > again.yaml\n",
    .options = OPTIONS(
        {"format", "FORMAT", "csv, which is the default, json, markdown, extrap or yaml"},
        {"runs", NULL, "a row for each run, instead of each configuration's summaries"},
        {"metric", "NAME", "only this metric"},
        {"no-guard", NULL, "in CSV, put no ' before text such as -O3, as spreadsheets need"}),
    .run = export,
};

static int report(struct client *client, struct error *err)
{
    const char *file = option_text(&client->arguments, "output");
    if (client->json)
        return error_set(err, ERROR_INVALID, "a report is HTML; for JSON, use results --json");
    if (!file && client->out.terminal)
        return error_set(err, ERROR_INVALID, "name the report's file: -o FILE.html");
    AUTO_TEXT struct text path = campaign_path(client, "report");
    if (api_send(&client->api, (struct call){.path = path.data}, err) < 0)
        return -1;
    FILE *sink = file ? fopen(file, "we") : stdout;
    const struct text *html = &client->api.reply;
    bool written = sink && fwrite(html->data, 1, html->length, sink) == html->length;
    if (file && (!sink || fclose(sink) != 0 || !written))
        return error_errno(err, "cannot write %s", file);
    return EXIT_OK;
}

const struct command report_command = {
    .name = "report",
    .operands = "[ID]",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Write a campaign's charts, method and provenance as one HTML file",
    .details = "The file needs no daemon and no network. It holds the definition, paths and host\n"
               "names, and of the program's output only the end of a failure's.\n",
    .examples = "campaignctl report last -o scaling.html\n",
    .options = OPTIONS({"output", "FILE", "or -o: where to write it, instead of standard output"}),
    .run = report,
};
