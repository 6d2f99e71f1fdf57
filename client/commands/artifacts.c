/* artifacts.c - `artifacts`: list and fetch the files that profilers wrote. */
#include "campaign/files.h"
#include "commands/commands.h"
#include "display/table.h"
#include "views/words.h"

#include <string.h>
#include <unistd.h>

static void list(struct page *page, json_object *files)
{
    AUTO_TABLE struct table table = {0};
    table_column(&table, "Run", ALIGN_RIGHT);
    table_column(&table, "Configuration", ALIGN_LEFT);
    table_column(&table, "Size", ALIGN_RIGHT);
    table_column(&table, "Name", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(files); i++) {
        json_object *file = list_item(files, i);
        AUTO_FREE char *size = format_quantity(field_number(file, "size"), "B");
        table_integer(&table, STYLE_PLAIN, field_int(file, "run", 0));
        table_text(&table, text_of(file, "configuration"));
        table_text(&table, size);
        table_text(&table, text_of(file, "name"));
    }
    table_print(&table, page);
}

static int fetch(struct client *client, const char *run, const char *name, FILE *sink,
                 struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, "artifacts");
    path_add_segment(&path, run);
    path_add_query(&path, "name", name);
    return api_download(&client->api, path.data, sink, err);
}

static int save(struct client *client, json_object *file, const char *directory, struct error *err)
{
    struct label run = format_number(field_number(file, "run"));
    AUTO_FREE char *path = xformat("%s/run-%s/%s", directory, run.text, text_of(file, "name"));
    AUTO_FREE char *folder = xstrndup(path, (size_t)(path_basename(path) - path));
    if (strstr(path + strlen(directory), "/../"))
        return error_set(err, ERROR_SYSTEM, "the daemon names a file outside %s", directory);
    if (directory_create(folder, err) < 0)
        return -1;
    FILE *sink = fopen(path, "we");
    if (!sink)
        return error_errno(err, "cannot write %s", path);
    int outcome = fetch(client, run.text, text_of(file, "name"), sink, err);
    if (fclose(sink) != 0 && outcome == 0)
        outcome = error_errno(err, "cannot write %s", path);
    if (outcome < 0)
        unlink(path);
    return outcome;
}

static int print_one(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    if (client->out.terminal || client->json || option_given(arguments, "output"))
        return error_set(err, ERROR_INVALID,
                         "with a NAME the file's bytes go to standard output; redirect that, or "
                         "leave the name out and use --output");
    return fetch(client, operand(arguments, 1), operand(arguments, 2), stdout, err);
}

static int artifacts(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    const char *directory = option_text(arguments, "output");
    if (operand(arguments, 2))
        return print_one(client, err);
    if (options_exclude(arguments, "json", "output", err) < 0)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "artifacts");
    path_add_query(&path, "configuration", arguments->configuration);
    path_add_query(&path, "run", operand(arguments, 1));
    AUTO_JSON json_object *reply =
        client_fetch_list(client, path.data, "artifacts", INT64_MAX, err);
    if (!reply || client_prints_json(client))
        return reply ? EXIT_OK : -1;
    campaign_adopt(client, reply);
    json_object *files = field(reply, "artifacts");
    for (size_t i = 0; directory && i < list_length(files); i++)
        if (save(client, list_item(files, i), directory, err) < 0)
            return -1;
    if (!list_length(files))
        page_line(&client->out, STYLE_PLAIN,
                  "There are no artifacts: only profiled runs have any.");
    else if (directory)
        page_line(&client->out, STYLE_PLAIN, "Saved %s below %s",
                  counted((int64_t)list_length(files), "file").text, directory);
    else
        list(&client->out, files);
    return EXIT_OK;
}

static const struct command_option artifacts_options[] = {
    {"output", "DIRECTORY", "download them, into a folder for each run"},
    OPTION_CURSOR,
    {0},
};

const struct command artifacts_command = {
    .name = "artifacts",
    .operands = "[ID[:CONFIGURATION] [RUN [NAME]]]",
    .first_operand = OPERAND_CONFIGURATION,
    .most_operands = 3,
    .summary = "List or download the files that profilers wrote",
    .examples = "campaignctl artifacts\n"
                "campaignctl artifacts 12:ranks=8 --output raw\n"
                "campaignctl artifacts 12 45 rank-0.data > perf.data\n",
    .options = artifacts_options,
    .run = artifacts,
};
