/* token.c - `token`: who may call the daemon over TCP. */
#include "commands/commands.h"
#include "display/table.h"
#include "views/words.h"

#include <math.h>

static int create(struct client *client, struct error *err)
{
    const char *scope = option_text(&client->arguments, "scope");
    const char *expires = option_text(&client->arguments, "expires");
    double lifetime = NAN;
    if (!scope)
        return error_set(err, ERROR_INVALID, "token create needs --scope read or --scope write");
    if (expires && !parse_duration(expires, &lifetime))
        return error_set(err, ERROR_INVALID, "--expires takes a duration, such as 12h or 30d");
    AUTO_JSON json_object *body = json_object_new_object();
    put_text(body, "scope", scope);
    put_text(body, "name", option_text(&client->arguments, "name"));
    put_number(body, "lifetime", lifetime);
    AUTO_JSON json_object *made =
        api_call(&client->api, (struct request){"POST", "/v1/tokens", body, NULL}, err);
    if (!made)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    page_line(&client->out, STYLE_PLAIN, "%s", text_of(made, "token"));
    page_prose(&client->messages, STYLE_FAINT,
               "Token %" PRId64 " is shown only this once. Whoever has it can %s.",
               field_int(made, "id", 0),
               string_equals(scope, "write") ? "run any command as you"
                                             : "read all your campaigns and their output");
    return EXIT_OK;
}

static int list(struct client *client, struct error *err)
{
    AUTO_JSON json_object *reply = api_get(&client->api, "/v1/tokens", err);
    if (!reply)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    json_object *tokens = field(reply, "tokens");
    AUTO_TABLE struct table table = {0};
    table_column(&table, "id", ALIGN_RIGHT);
    table_column(&table, "scope", ALIGN_LEFT);
    table_column(&table, "created", ALIGN_LEFT);
    table_column(&table, "expires", ALIGN_LEFT);
    table_column(&table, "name", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(tokens); i++) {
        json_object *token = list_item(tokens, i);
        table_integer(&table, STYLE_PLAIN, field_int(token, "id", 0));
        table_text(&table, text_of(token, "scope"));
        table_text(&table, format_moment(field_number(token, "created")).text);
        table_text(&table, format_moment(field_number(token, "expires")).text);
        table_text(&table, field_text(token, "name"));
    }
    table_print(&table, &client->out);
    if (!list_length(tokens))
        page_line(&client->out, STYLE_PLAIN, "No tokens.");
    return EXIT_OK;
}

static int revoke_token(struct client *client, const char *id, struct error *err)
{
    AUTO_TEXT struct text path = {0};
    text_append(&path, "/v1/tokens");
    path_add_segment(&path, id);
    AUTO_JSON json_object *reply =
        api_call(&client->api, (struct request){.method = "DELETE", .path = path.data}, err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        page_line(&client->out, STYLE_PLAIN, "Token %" PRId64 " is revoked.",
                  field_int(reply, "id", 0));
    return EXIT_OK;
}

static const struct command_option options[] = {
    {"scope", "read|write", "what a new token allows; write can run any command as you"},
    {"name", "TEXT", "what it is for, as a reminder in the list"},
    {"expires", "DURATION", "how long it lasts, such as 12h or 30d; by default until revoked"},
    {0},
};

static int token(struct client *client, struct error *err)
{
    const char *verb = operand(&client->arguments, 0);
    const char *id = operand(&client->arguments, 1);
    if (string_equals(verb, "create") && !id)
        return create(client, err);
    for (const struct command_option *option = options; option->name; option++)
        if (option_given(&client->arguments, option->name) && !string_equals(verb, "create"))
            return error_set(err, ERROR_INVALID, "--%s is for token create", option->name);
    if (string_equals(verb, "list") && !id)
        return list(client, err);
    if (string_equals(verb, "revoke") && id && *id)
        return revoke_token(client, id, err);
    return error_set(err, ERROR_INVALID, "use token create, token list or token revoke NUMBER");
}

const struct command token_command = {
    .name = "token",
    .operands = "create|list|revoke [NUMBER]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Manage the tokens that let others call the daemon over TCP",
    .details = "This works only through the daemon's socket. To use a token, set CAMPAIGN_URL and\n"
               "CAMPAIGN_TOKEN.\n",
    .examples = "campaignctl token create --scope read --name grafana\n"
                "campaignctl token list\n"
                "campaignctl token revoke 3\n",
    .options = options,
    .run = token,
};
