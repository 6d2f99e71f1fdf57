/* upkeep.c - `backup` and `prune`. The daemon does both, on its own machine. */
#include "campaign/files.h"
#include "commands/commands.h"
#include "display/table.h"
#include "views/words.h"

#include <unistd.h>

static json_object *post_patiently(struct client *client, const char *path, json_object *body,
                                   struct error *err)
{
    client->api.patient = true;
    return api_call(&client->api, (struct request){"POST", path, body, NULL}, err);
}

static int backup(struct client *client, struct error *err)
{
    const char *place = operand(&client->arguments, 0);
    AUTO_FREE char *here = get_current_dir_name();
    if (place && !here)
        return error_errno(err, "cannot tell the current directory");
    AUTO_FREE char *path = place ? path_join(here, place) : NULL;
    AUTO_JSON json_object *body = json_object_new_object();
    put_text(body, "path", path);
    AUTO_JSON json_object *reply = post_patiently(client, "/v1/backups", body, err);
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
    .most_operands = 1,
    .summary = "Copy the database, while the daemon goes on",
    .details = "In a directory the file is named after the time. The default is backups/ in the\n"
               "state directory. To go back to one, stop the daemon and run campaignd --restore.\n",
    .examples = "campaignctl backup\n"
                "campaignctl backup /project/me/backups/\n",
    .run = backup,
};

static void show_pruned(struct page *page, json_object *reply)
{
    json_object *campaigns = field(reply, "campaigns");
    AUTO_TABLE struct table table = {0};
    table_column(&table, "id", ALIGN_RIGHT);
    table_column(&table, "experiment", ALIGN_LEFT);
    table_column(&table, "ended", ALIGN_LEFT);
    table_column(&table, "size", ALIGN_RIGHT);
    for (size_t i = 0; i < list_length(campaigns); i++) {
        json_object *campaign = list_item(campaigns, i);
        AUTO_FREE char *size = format_quantity(field_number(campaign, "size"), "B");
        table_integer(&table, STYLE_PLAIN, field_int(campaign, "id", 0));
        table_text(&table, text_of(campaign, "experiment"));
        table_text(&table, format_moment(field_number(campaign, "ended")).text);
        table_text(&table, size);
    }
    table_print(&table, page);
    double copies = (double)field_int(reply, "copies", 0);
    AUTO_FREE char *logs = format_quantity(field_number(reply, "size") - copies, "B");
    AUTO_FREE char *size = format_quantity(copies, "B");
    AUTO_FREE char *more = copies > 0 ? xformat(", and %s of copies", size) : xstrdup("");
    if (list_length(campaigns) || copies > 0)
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
    put_bool(body, "dry_run", option_given(&client->arguments, "dry-run"));
    put_bool(body, "copies", option_given(&client->arguments, "copies"));
    AUTO_JSON json_object *reply = post_patiently(client, "/v1/prune", body, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        show_pruned(&client->out, reply);
    int status = EXIT_OK;
    for (size_t i = 0; i < list_length(field(reply, "campaigns")); i++) {
        const char *fault = field_text(list_item(field(reply, "campaigns"), i), "error");
        if (!fault)
            continue;
        page_prose(&client->messages, STYLE_BAD, "Some files are left: %s", fault);
        status = EXIT_REFUSED;
    }
    return status;
}

static const struct command_option prune_options[] = {
    {"older-than", "DURATION", "all campaigns that ended at least that long ago, such as 90d"},
    {"copies", NULL, "also the copies of their programs, which --against needs"},
    {"dry-run", NULL, "show what would go, and remove nothing"},
    {0},
};

const struct command prune_command = {
    .name = "prune",
    .operands = "[ID]",
    .most_operands = 1,
    .summary = "Remove the logs and artifacts of ended campaigns, and keep their results",
    .details = "The runs' own directories go too, with what stage.keep kept. Builds stay.\n",
    .examples = "campaignctl prune --older-than 90d --dry-run\n"
                "campaignctl prune 12\n",
    .options = prune_options,
    .run = prune,
};
