/* dashboard.c - `dashboard` and `report`: the figures in a browser, live or from a file. */
#include "commands/commands.h"
#include "views/words.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#define USUAL_LIFETIME "12h"

static json_object *post(struct client *client, const char *path, json_object *body,
                         struct error *err)
{
    return api_call(&client->api, (struct request){"POST", path, body, NULL}, err);
}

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
               string_equals(field_text(invitation, "scope"), "write")
                   ? "run any command as you"
                   : "read all your campaigns and their output",
               format_moment(field_number(invitation, "expires")).text,
               field_int(invitation, "id", 0));
}

static int dashboard(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    const char *scope = option_text(arguments, "scope");
    const char *expires = option_text(arguments, "expires");
    double lifetime = 0;
    if (!parse_duration(expires ? expires : USUAL_LIFETIME, &lifetime))
        return error_set(err, ERROR_INVALID, "--expires takes a duration, such as 12h or 30d");
    AUTO_JSON json_object *place = json_object_new_object();
    put_int(place, "port", option_count(arguments, "port"));
    AUTO_JSON json_object *order = json_object_new_object();
    put_text(order, "scope", scope ? scope : "read");
    put_text(order, "name", "dashboard");
    put_number(order, "lifetime", lifetime);
    /* Once the daemon stops, anyone can take its port, and an open page would send the token. */
    put_bool(order, "transient", true);
    AUTO_JSON json_object *health = api_get(&client->api, "/v1/health", err);
    AUTO_JSON json_object *listener = health ? post(client, "/v1/listeners", place, err) : NULL;
    AUTO_JSON json_object *invitation = listener ? post(client, "/v1/tokens", order, err) : NULL;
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

static const struct command_option dashboard_options[] = {
    {"scope", "read|write", "write also submits and steers, so can run any command as you"},
    {"expires", "DURATION", "how long the address works; " USUAL_LIFETIME " by default"},
    {"port", "N", "the loopback port to open; by default a free one"},
    {0},
};

const struct command dashboard_command = {
    .name = "dashboard",
    .operands = "",
    .summary = "Print the address of the live web page",
    .details = "This opens a loopback port if the daemon has none, and makes a token for the\n"
               "address. It works only through the daemon's socket.\n",
    .examples = "campaignctl dashboard\n"
                "campaignctl dashboard --scope write --expires 2h --port 8642\n",
    .options = dashboard_options,
    .run = dashboard,
};

static int report(struct client *client, struct error *err)
{
    const char *file = option_text(&client->arguments, "output");
    if (client->json)
        return error_set(err, ERROR_INVALID, "a report is HTML; for JSON, use results --json");
    if (!file && client->out.terminal)
        return error_set(err, ERROR_INVALID, "name the report's file: -o FILE.html");
    AUTO_TEXT struct text path = campaign_path(client, "report");
    if (api_send(&client->api, (struct request){.path = path.data}, err) < 0)
        return -1;
    FILE *sink = file ? fopen(file, "we") : stdout;
    const struct text *html = &client->api.reply;
    bool written = sink && fwrite(html->data, 1, html->length, sink) == html->length;
    if (file && (!sink || fclose(sink) != 0 || !written))
        return error_errno(err, "cannot write %s", file);
    return EXIT_OK;
}

static const struct command_option report_options[] = {
    {"output", "FILE", "or -o: where to write it, instead of standard output"},
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "[ID]",
    .first_operand = OPERAND_CAMPAIGN,
    .most_operands = 1,
    .summary = "Write a campaign's charts, method and provenance as one HTML file",
    .details = "The file needs no daemon and no network. It holds the definition, paths and host\n"
               "names, and of the program's output only the end of a failure's.\n",
    .examples = "campaignctl report last -o scaling.html\n",
    .options = report_options,
    .run = report,
};
