/* main.c - campaignctl: runs one command, and turns its outcome into a message and an exit
 * status. See docs/commands.md. */
#include "commands/commands.h"
#include "common/interrupt.h"
#include "completion/completion.h"

#include <locale.h>
#include <signal.h>

static int run(struct client *client, struct error *err)
{
    const struct command *command = client->arguments.command;
    if (option_given(&client->arguments, "version")) {
        page_line(&client->out, STYLE_PLAIN, "campaignctl " CAMPAIGN_VERSION);
        return EXIT_OK;
    }
    if (option_given(&client->arguments, "help")) {
        help_print(&client->out, command);
        return EXIT_OK;
    }
    if (!command) {
        help_print(&client->messages, NULL);
        return EXIT_USAGE;
    }
    if (options_exclude(&client->arguments, "socket", "url", err) < 0)
        return -1;
    client->json = option_given(&client->arguments, "json");
    client_open_api(client);
    return command->run(client, err);
}

static void add_error(struct page *page, const struct error *err)
{
    page_add(page, STYLE_BAD, "campaignctl: ");
    page_block(page, "", *err->message ? err->message : "failed");
}

static int report_misuse(struct client *client, const struct error *err)
{
    add_error(&client->messages, err);
    help_print_pointer(&client->messages, client->arguments.command);
    return EXIT_USAGE;
}

static void say_how_to_start(struct client *client)
{
    const char *socket = option_text(&client->arguments, "socket");
    struct page *page = &client->messages;
    if (client->api.remote) {
        page_line(page, STYLE_PLAIN,
                  "On its machine, start it with --listen; its log gives the URL.");
        return;
    }
    page_line(page, STYLE_PLAIN, "To start one:       campaignd --detach%s%s",
              socket ? " --socket " : "", socket ? socket : "");
    page_line(page, STYLE_PLAIN, "Or through systemd: systemctl --user start campaignd");
    page_line(page, STYLE_PLAIN, "If it listens elsewhere, use --socket or CAMPAIGN_SOCKET.");
}

static int report_failure(struct client *client, const struct error *err)
{
    if (interrupted())
        return EXIT_REFUSED;
    if (client->api.status >= 400)
        client_prints_json(client);
    add_error(&client->messages, err);
    if (err->kind != ERROR_UNAVAILABLE)
        return err->kind == ERROR_INVALID ? EXIT_USAGE : EXIT_REFUSED;
    say_how_to_start(client);
    return EXIT_NO_DAEMON;
}

static int finish(struct client *client, int status)
{
    page_flush(&client->out);
    if (ferror(stdout)) {
        page_line(&client->messages, STYLE_BAD, "campaignctl: cannot write to standard output");
        status = EXIT_REFUSED;
    }
    page_flush(&client->messages);
    page_free(&client->out);
    page_free(&client->messages);
    api_close(&client->api);
    arguments_free(&client->arguments);
    interrupt_deliver();
    return status;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    /* A reader that has seen enough ends us quietly, even if our parent ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    struct client client = {.out = page_for(stdout), .messages = page_for(stderr)};
    if (argc > 1 && string_equals(argv[1], "--complete")) {
        completion_print(&client, argv + 2);
        return finish(&client, EXIT_OK);
    }
    struct error err = {0};
    if (arguments_parse(&client.arguments, commands, argv + (argc > 0), &err) < 0)
        return finish(&client, report_misuse(&client, &err));
    int status = run(&client, &err);
    return finish(&client, status < 0 ? report_failure(&client, &err) : status);
}
