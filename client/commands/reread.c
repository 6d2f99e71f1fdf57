/* reread.c - `reread`: read a campaign's stored output again. */
#include "common/submission.h"

static int reread(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    const char *file = operand(arguments, 1);
    AUTO_JSON json_object *body = json_object_new_object();
    if ((file ? submission_set_file(body, file, err) : submission_set_directory(body, ".", err)) <
        0)
        return -1;
    if (option_given(arguments, "set"))
        option_values(arguments, "set", put(body, "set", json_object_new_array()));
    options_put(arguments, "dry-run", body);
    AUTO_TEXT struct text path = campaign_path(client, "reread");
    client->api.patient = true;
    return client_show(client, api_post(&client->api, path.data, body, err), view_reread);
}

const struct command reread_command = {
    .name = "reread",
    .operands = "ID [FILE]",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Read the stored output again, with other metrics, primary or expect",
    .details = "FILE is the mended campaign file, or has only those keys. Nothing is run: if the\n"
               "campaign lacks runs afterwards, retry runs only those.\n",
    .examples = "campaignctl reread 12 scaling.yaml\n"
                "campaignctl reread last --set 'metrics.loop=Loop time of (\\S+)' --dry-run\n"
                "campaignctl reread 12 --set primary=loop\n",
    .options = OPTIONS({"set", "KEY=VALUE", "change one of those keys; may be repeated"},
                       {"dry-run", NULL, "show what would change, and store nothing"}),
    .run = reread,
};
