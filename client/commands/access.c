/* access.c - `token` and `dashboard`: who may call the daemon over TCP. */
#include "commands/commands.h"

#include <pwd.h>
#include <unistd.h>

#define USUAL_LIFETIME "12h"

static const char *powers_of(const char *scope)
{
    return string_equals(scope, "write") ? "run any command as you"
                                         : "read all your campaigns and their output";
}

/* Fills in the body that asks for a token. `usual` is its lifetime without --expires, or NULL. */
static int order_token(const struct arguments *arguments, const char *usual, json_object *body,
                       struct error *err)
{
    const char *expires =
        option_given(arguments, "expires") ? option_text(arguments, "expires") : usual;
    double lifetime = NAN;
    if (expires && !parse_duration(expires, &lifetime))
        return error_set(err, ERROR_INVALID, "--expires takes a duration, such as 12h or 30d");
    options_put(arguments, "scope name", body);
    put_number(body, "lifetime", lifetime);
    return 0;
}

static int create(struct client *client, struct error *err)
{
    const char *scope = option_text(&client->arguments, "scope");
    if (!scope)
        return error_set(err, ERROR_INVALID, "token create needs --scope read or --scope write");
    AUTO_JSON json_object *body = json_object_new_object();
    if (order_token(&client->arguments, NULL, body, err) < 0)
        return -1;
    AUTO_JSON json_object *made = api_post(&client->api, "/v1/tokens", body, err);
    if (!made)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    page_line(&client->out, STYLE_PLAIN, "%s", text_of(made, "token"));
    page_prose(&client->messages, STYLE_FAINT,
               "Token %" PRId64 " is shown only this once. Whoever has it can %s.",
               field_int(made, "id", 0), powers_of(scope));
    return EXIT_OK;
}

static void view_tokens(struct page *page, json_object *reply)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(token, field(reply, "tokens"))) {
        grid_integer(&grid, "id", STYLE_PLAIN, field_int(token, "id", 0));
        grid_text(&grid, "scope", text_of(token, "scope"));
        grid_text(&grid, "created", moment_of(token, "created").text);
        grid_text(&grid, "expires", moment_of(token, "expires").text);
        grid_text(&grid, "name", field_text(token, "name"));
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
    if (!grid.rows)
        page_line(page, STYLE_PLAIN, "No tokens.");
}

static void view_revoked(struct page *page, json_object *reply)
{
    page_line(page, STYLE_PLAIN, "Token %" PRId64 " is revoked.", field_int(reply, "id", 0));
}

static int token(struct client *client, struct error *err)
{
    const char *verb = operand(&client->arguments, 0);
    const char *id = operand(&client->arguments, 1);
    if (string_equals(verb, "create") && !id)
        return create(client, err);
    for (const struct command_option *option = client->arguments.command->options; option->name;
         option++)
        if (option_given(&client->arguments, option->name) && !string_equals(verb, "create"))
            return error_set(err, ERROR_INVALID, "--%s is for token create", option->name);
    AUTO_TEXT struct text path = path_of("/v1/tokens", id);
    struct call revocation = {.method = "DELETE", .path = path.data};
    if (string_equals(verb, "list") && !id)
        return client_show(client, api_get(&client->api, path.data, err), view_tokens);
    if (string_equals(verb, "revoke") && id && *id)
        return client_show(client, api_call(&client->api, revocation, err), view_revoked);
    return error_set(err, ERROR_INVALID, "use token create, token list or token revoke NUMBER");
}

const struct command token_command = {
    .name = "token",
    .operands = "create|list|revoke [NUMBER]",
    .summary = "Manage the tokens that let others call the daemon over TCP",
    .details = "This works only through the daemon's socket. To use a token, set CAMPAIGN_URL and\n"
               "CAMPAIGN_TOKEN.\n",
    .examples = "campaignctl token create --scope read --name grafana\n"
                "campaignctl token list\n"
                "campaignctl token revoke 3\n",
    .options = OPTIONS(
        {"scope", "read|write", "what a new token allows; write can run any command as you"},
        {"name", "TEXT", "what it is for, as a reminder in the list"},
        {"expires", "DURATION", "how long it lasts, such as 12h or 30d; by default until revoked"}),
    .run = token,
};

static char *tunnel_command(const char *url, const char *host)
{
    const char *colon = strrchr(url, ':');
    const char *port = colon ? colon + 1 : "";
    const struct passwd *user = getpwuid(geteuid());
    return xformat("ssh -N -L %s:127.0.0.1:%s %s%s%s", port, port, user ? user->pw_name : "",
                   user ? "@" : "", host);
}

static void print_invitation(struct page *page, json_object *invitation)
{
    page_line(page, STYLE_PLAIN, "From another machine, first keep this running there:");
    page_line(page, STYLE_STRONG, "  %s", text_of(invitation, "ssh"));
    page_gap(page);
    page_line(page, STYLE_PLAIN, "Open:");
    page_line(page, STYLE_STRONG, "  %s", text_of(invitation, "url"));
    page_gap(page);
    page_prose(page, STYLE_FAINT,
               "Whoever has this address can %s until %s, unless the daemon stops or you run "
               "`campaignctl token revoke "
               "%" PRId64 "`. The page's own links hold no token.",
               powers_of(field_text(invitation, "scope")), moment_of(invitation, "expires").text,
               field_int(invitation, "id", 0));
}

static int dashboard(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    AUTO_JSON json_object *order = json_object_new_object();
    put_text(order, "scope", "read");
    put_text(order, "name", "dashboard");
    if (order_token(arguments, USUAL_LIFETIME, order, err) < 0)
        return -1;
    /* Once the daemon stops, anyone can take its port, and an open page would send the token. */
    put_bool(order, "transient", true);
    AUTO_JSON json_object *place = json_object_new_object();
    put_int(place, "port", option_count(arguments, "port"));
    AUTO_JSON json_object *health = api_get(&client->api, "/v1/health", err);
    AUTO_JSON json_object *listener =
        health ? api_post(&client->api, "/v1/listeners", place, err) : NULL;
    AUTO_JSON json_object *invitation =
        listener ? api_post(&client->api, "/v1/tokens", order, err) : NULL;
    if (!invitation)
        return -1;
    /* A browser sends no fragment, so the token reaches no log and no Referer. */
    AUTO_FREE char *url =
        xformat("%s/#token=%s", text_of(listener, "url"), text_of(invitation, "token"));
    AUTO_FREE char *tunnel = tunnel_command(text_of(listener, "url"), text_of(health, "host"));
    put_text(invitation, "url", url);
    put_text(invitation, "ssh", tunnel);
    if (client->json)
        puts(json_dump(invitation));
    else
        print_invitation(&client->out, invitation);
    return EXIT_OK;
}

const struct command dashboard_command = {
    .name = "dashboard",
    .operands = "",
    .summary = "Print the address of the live web page",
    .details = "This opens a loopback port if the daemon has none, and makes a token for the\n"
               "address. It works only through the daemon's socket.\n",
    .examples = "campaignctl dashboard\n"
                "campaignctl dashboard --scope write --expires 2h --port 8642\n",
    .options = OPTIONS(
        {"scope", "read|write", "write also submits and steers, so can run any command as you"},
        {"expires", "DURATION", "how long the address works; " USUAL_LIFETIME " by default"},
        {"port", "N", "the loopback port to open; by default a free one"}),
    .run = dashboard,
};
