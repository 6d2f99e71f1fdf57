/* housekeeping.c - `tag` and `delete`: keeping stored campaigns in order. */
#include "commands/commands.h"
#include "views/words.h"

static int tag(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    AUTO_JSON json_object *body = json_object_new_object();
    json_object *tags =
        put(body, option_given(arguments, "remove") ? "remove" : "add", json_object_new_array());
    for (size_t i = 1; i < arguments->operands.count; i++)
        list_add(tags, json_object_new_string(operand(arguments, i)));
    AUTO_TEXT struct text path = campaign_path(client, "tags");
    AUTO_JSON json_object *status =
        api_call(&client->api, (struct request){"POST", path.data, body, NULL}, err);
    if (!status)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    AUTO_FREE char *all = join_some(field(status, "tags"), SIZE_MAX);
    add_campaign_name(&client->out, status);
    page_line(&client->out, STYLE_PLAIN, "%s%s", *all ? " is tagged " : " has no tags", all);
    return EXIT_OK;
}

static const struct command_option tag_options[] = {
    {"remove", NULL, "remove the tags instead"},
    {0},
};

const struct command tag_command = {
    .name = "tag",
    .operands = "ID TAG...",
    .first_operand = OPERAND_CAMPAIGN,
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .summary = "Tag a campaign, so that NAME@TAG names it",
    .examples = "campaignctl tag last baseline\n"
                "campaignctl tag 12 --remove baseline\n",
    .options = tag_options,
    .run = tag,
};

static int delete_campaign(struct client *client, struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, NULL);
    AUTO_JSON json_object *reply =
        api_call(&client->api, (struct request){.method = "DELETE", .path = path.data}, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        page_line(&client->out, STYLE_PLAIN, "Campaign %" PRId64 " is deleted.",
                  field_int(reply, "id", 0));
    return EXIT_OK;
}

const struct command delete_command = {
    .name = "delete",
    .operands = "ID",
    .first_operand = OPERAND_CAMPAIGN,
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Remove an ended campaign for good, with its runs and files",
    .examples = "campaignctl delete 12\n",
    .run = delete_campaign,
};
