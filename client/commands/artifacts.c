/* artifacts.c - `artifacts`: list and fetch the files that profilers wrote. */
#include "campaign/files.h"
#include "commands/commands.h"

#include <unistd.h>

static void list(struct page *page, json_object *files)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(file, files)) {
        grid_integer(&grid, "Run", STYLE_PLAIN, field_int(file, "run", 0));
        grid_text(&grid, "Configuration", text_of(file, "configuration"));
        grid_take(&grid, "Size", ALIGN_RIGHT, format_quantity(field_number(file, "size"), "B"));
        grid_text(&grid, "Name", text_of(file, "name"));
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
}

static int fetch(struct client *client, const char *run, const char *name, FILE *sink,
                 struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, "artifacts");
    path_add_segment(&path, run);
    path_add_query(&path, "name", name);
    return api_send(&client->api, (struct call){.path = path.data, .sink = sink}, err);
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

const struct command artifacts_command = {
    .name = "artifacts",
    .operands = "[ID[:CONFIGURATION] [RUN [NAME]]]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "List or download the files that profilers wrote",
    .examples = "campaignctl artifacts\n"
                "campaignctl artifacts 12:ranks=8 --output raw\n"
                "campaignctl artifacts 12 45 rank-0.data > perf.data\n",
    .options = OPTIONS({"output", "DIRECTORY", "download them, into a folder for each run"},
                       OPTION_CURSOR),
    .run = artifacts,
};
