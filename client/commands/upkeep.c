/* upkeep.c - `backup`, `prune`, `tag` and `delete`: keeping what is stored in order. The daemon
 * does it all, on its own machine. */
#include "campaign/files.h"
#include "commands/commands.h"

#include <unistd.h>

static int backup(struct client *client, struct error *err)
{
    const char *place = operand(&client->arguments, 0);
    AUTO_FREE char *here = get_current_dir_name();
    if (place && !here)
        return error_errno(err, "cannot tell the current directory");
    AUTO_FREE char *path = place ? path_join(here, place) : NULL;
    AUTO_JSON json_object *body = json_object_new_object();
    put_text(body, "path", path);
    client->api.patient = true;
    AUTO_JSON json_object *reply = api_post(&client->api, "/v1/backups", body, err);
    if (!reply)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    AUTO_FREE char *size = format_quantity(field_number(reply, "size"), "B");
    page_line(&client->out, STYLE_PLAIN, "%s", text_of(reply, "path"));
    page_prose(&client->messages, STYLE_FAINT,
               "Wrote and checked %s. Keep it private: it holds your submissions' environments.",
               size);
    return EXIT_OK;
}

const struct command backup_command = {
    .name = "backup",
    .operands = "[FILE|DIRECTORY]",
    .summary = "Copy the database, while the daemon goes on",
    .details = "In a directory the file is named after the time. The default is backups/ in the\n"
               "state directory. To go back to one, stop the daemon and run campaignd --restore.\n",
    .examples = "campaignctl backup\n"
                "campaignctl backup /project/me/backups/\n",
    .run = backup,
};

static void show_pruned(struct page *page, json_object *reply)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(campaign, field(reply, "campaigns"))) {
        grid_integer(&grid, "id", STYLE_PLAIN, field_int(campaign, "id", 0));
        grid_text(&grid, "experiment", text_of(campaign, "experiment"));
        grid_text(&grid, "ended", moment_of(campaign, "ended").text);
        grid_take(&grid, "size", ALIGN_RIGHT, format_quantity(field_number(campaign, "size"), "B"));
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
    double copies = (double)field_int(reply, "copies", 0);
    AUTO_FREE char *logs = format_quantity(field_number(reply, "size") - copies, "B");
    AUTO_FREE char *size = format_quantity(copies, "B");
    AUTO_FREE char *more = copies > 0 ? xformat(", and %s of copies", size) : xstrdup("");
    if (grid.rows || copies > 0)
        page_line(page, STYLE_PLAIN, "%s %s of logs and artifacts%s. The results stay.",
                  field_bool(reply, "dry_run") ? "This would prune" : "Pruned", logs, more);
    else
        page_line(page, STYLE_PLAIN, "Nothing to prune.");
}

static int prune(struct client *client, struct error *err)
{
    const char *campaign = operand(&client->arguments, 0);
    const char *age = option_text(&client->arguments, "older-than");
    double seconds = 0;
    if (!campaign == !age)
        return error_set(err, ERROR_INVALID, "prune needs either an ID or --older-than");
    if (age && !parse_duration(age, &seconds))
        return error_set(err, ERROR_INVALID, "--older-than takes a duration, such as 90d");
    AUTO_JSON json_object *body = json_object_new_object();
    if (campaign)
        put_text(body, "campaign", campaign);
    else
        put_number(body, "older_than", seconds);
    options_put(&client->arguments, "dry-run copies", body);
    client->api.patient = true;
    AUTO_JSON json_object *reply = api_post(&client->api, "/v1/prune", body, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        show_pruned(&client->out, reply);
    int status = EXIT_OK;
    for (EACH_ITEM(pruned, field(reply, "campaigns"))) {
        const char *fault = field_text(pruned, "error");
        if (!fault)
            continue;
        page_prose(&client->messages, STYLE_BAD, "Some files are left: %s", fault);
        status = EXIT_REFUSED;
    }
    return status;
}

const struct command prune_command = {
    .name = "prune",
    .operands = "[ID]",
    .summary = "Remove the logs and artifacts of ended campaigns, and keep their results",
    .details = "The runs' own directories go too, with what stage.keep kept. Builds stay.\n",
    .examples = "campaignctl prune --older-than 90d --dry-run\n"
                "campaignctl prune 12\n",
    .options = OPTIONS(
        {"older-than", "DURATION", "all campaigns that ended at least that long ago, such as 90d"},
        {"copies", NULL, "also the copies of their programs, which --against needs"},
        {"dry-run", NULL, "show what would go, and remove nothing"}),
    .run = prune,
};

static void view_tags(struct page *page, json_object *status)
{
    AUTO_FREE char *all = join_some(field(status, "tags"), SIZE_MAX);
    add_campaign_name(page, status);
    page_line(page, STYLE_PLAIN, "%s%s", *all ? " is tagged " : " has no tags", all);
}

static int tag(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    AUTO_JSON json_object *body = json_object_new_object();
    json_object *tags =
        put(body, option_given(arguments, "remove") ? "remove" : "add", json_object_new_array());
    for (size_t i = 1; i < arguments->operands.count; i++)
        list_add(tags, json_object_new_string(operand(arguments, i)));
    AUTO_TEXT struct text path = campaign_path(client, "tags");
    return client_show(client, api_post(&client->api, path.data, body, err), view_tags);
}

const struct command tag_command = {
    .name = "tag",
    .operands = "ID TAG...",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Tag a campaign, so that NAME@TAG names it",
    .examples = "campaignctl tag last baseline\n"
                "campaignctl tag 12 --remove baseline\n",
    .options = OPTIONS({"remove", NULL, "remove the tags instead"}),
    .run = tag,
};

static void view_deleted(struct page *page, json_object *reply)
{
    page_line(page, STYLE_PLAIN, "Campaign %" PRId64 " is deleted.", field_int(reply, "id", 0));
}

static int delete_campaign(struct client *client, struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, NULL);
    struct call call = {.method = "DELETE", .path = path.data};
    return client_show(client, api_call(&client->api, call, err), view_deleted);
}

const struct command delete_command = {
    .name = "delete",
    .operands = "ID",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Remove an ended campaign for good, with its runs and files",
    .examples = "campaignctl delete 12\n",
    .run = delete_campaign,
};
