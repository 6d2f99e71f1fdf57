/* profile.c - `profile`: where the time goes, what stops scaling, and what has changed. */
#include "commands/commands.h"

#include <stdlib.h>

enum { USUAL_FUNCTIONS = 15, USUAL_CONFIGURATIONS = 32 };
/* Of all the time. A short run has many functions of one or two samples. */
#define NOISE 0.003

static int check_usage(const struct arguments *arguments, struct error *err)
{
    const char *format = option_text(arguments, "format");
    size_t count = arguments->operands.count;
    if (format && !string_equals(format, "folded"))
        return error_set(err, ERROR_INVALID, "the only --format is folded, not '%s'", format);
    if (option_given(arguments, "diff") && count < 2)
        return error_set(err, ERROR_INVALID,
                         "--diff needs two to compare, as in: --diff 11 12:ranks=8");
    if (count > 2 && !option_given(arguments, "diff"))
        return error_set(err, ERROR_INVALID, "unexpected argument '%s'", operand(arguments, 2));
    if (arguments->configuration && count > 1 + (size_t)option_given(arguments, "diff"))
        return error_set(err, ERROR_INVALID, "the configuration is named twice; leave out ':%s'",
                         arguments->configuration);
    if (options_exclude(arguments, "scaling", "diff format", err) < 0 ||
        options_exclude(arguments, "diff", "format", err) < 0)
        return -1;
    return options_exclude(arguments, "json", "format", err);
}

/* "ID A B" names two configurations of one campaign, and so does "A B" if they are plainly such. */
static struct text diff_path(struct client *client)
{
    struct arguments *arguments = &client->arguments;
    size_t count = arguments->operands.count;
    const char *old = operand(arguments, count - 2);
    const char *new = operand(arguments, count - 1);
    bool bare = strchr(arguments->campaign, '=') && count == 2;
    AUTO_FREE char *base = xstrdup(bare ? "last" : arguments->campaign);
    AUTO_FREE char *campaign = xstrndup(new, strcspn(new, ":"));
    bool within = count == 3 || strchr(campaign, '=');
    free(arguments->campaign);
    arguments->campaign = xstrdup(within ? base : campaign);
    struct text path = campaign_path(client, "profile");
    path_add_query(&path, "view", "diff");
    path_add_query(&path, "configuration",
                   within             ? new
                   : strchr(new, ':') ? strchr(new, ':') + 1
                                      : NULL);
    path_add_query(&path, "base", base);
    path_add_query(&path, "base_configuration",
                   bare || count == 3 ? old : arguments->configuration);
    return path;
}

static struct text view_path(struct client *client, const char *view)
{
    const struct arguments *arguments = &client->arguments;
    struct text path = campaign_path(client, "profile");
    path_add_query(&path, "view", view);
    path_add_query(&path, "configuration",
                   arguments->configuration ? arguments->configuration : operand(arguments, 1));
    path_add_query(&path, "functions", option_given(arguments, "all") ? "all" : NULL);
    return path;
}

static int print_folded(struct client *client, struct error *err)
{
    AUTO_TEXT struct text path = view_path(client, "folded");
    if (api_send(&client->api, (struct call){.path = path.data}, err) < 0)
        return -1;
    if (!client->api.reply.length)
        return error_set(err, ERROR_NOT_FOUND, "there are no stacks; see campaignctl profile %s",
                         client->arguments.campaign);
    page_block(&client->out, "", client->api.reply.data);
    return EXIT_OK;
}

static int explain_emptiness(json_object *reply, struct error *err)
{
    const char *view = text_of(reply, "view");
    for (EACH_ITEM(warning, field(reply, "warnings")))
        if (string_equals(field_text(warning, "code"), "no-functions"))
            return error_set(err, ERROR_NOT_FOUND, "there is nothing to compare");
    return error_set(
        err, ERROR_NOT_FOUND, "%s%s",
        string_equals(view, "diff")
            ? "the two have no profiled configuration in common; name one of each, as in "
              "--diff 11:ranks=2 12:ranks=4"
        : string_equals(view, "scaling")
            ? "no configuration has a profile and a profiled reference of smaller scale"
            : "there is no profile",
        has_ended(reply) ? "" : "; profiled runs come after the timed ones");
}

static int show(struct client *client, json_object *reply, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    size_t top = (size_t)option_count(arguments, "top");
    struct profile_choice choice = {.functions = top                              ? top
                                                 : option_given(arguments, "all") ? SIZE_MAX
                                                                                  : USUAL_FUNCTIONS,
                                    .least_share =
                                        top || option_given(arguments, "all") ? 0 : NOISE,
                                    .ranks = option_given(arguments, "ranks"),
                                    .modules = option_given(arguments, "modules")};
    view_warnings(&client->messages, reply);
    if (!list_length(field(reply, "configurations")))
        return explain_emptiness(reply, err);
    if (option_given(arguments, "diff")) {
        view_profile_diff(&client->out, reply, choice);
    } else if (option_given(arguments, "scaling")) {
        campaign_adopt(client, reply);
        AUTO_TEXT struct text path = campaign_path(client, "results");
        AUTO_JSON json_object *results = api_get(&client->api, path.data, err);
        if (!results)
            return -1;
        view_profile_scaling(&client->out, reply, results, choice);
    } else {
        view_profile(&client->out, reply, choice);
    }
    return EXIT_OK;
}

static int profile(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    if (check_usage(arguments, err) < 0)
        return -1;
    if (option_given(arguments, "format"))
        return print_folded(client, err);
    AUTO_TEXT struct text path =
        option_given(arguments, "diff")
            ? diff_path(client)
            : view_path(client, option_given(arguments, "scaling") ? "scaling" : "functions");
    AUTO_JSON json_object *reply =
        client_fetch_list(client, path.data, "configurations", USUAL_CONFIGURATIONS, err);
    if (!reply)
        return -1;
    return client_prints_json(client) ? EXIT_OK : show(client, reply, err);
}

const struct command profile_command = {
    .name = "profile",
    .operands = "[ID [CONFIGURATION]] | [ID] --diff A B",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "Show where the time goes, and which code stops scaling",
    .details =
        "The campaign needs `profile` in its file, or --profile when it is submitted.\n"
        "A and B are each an ID or ID:CONFIGURATION; after an ID they are its configurations.\n",
    .examples = "campaignctl profile last ranks=8\n"
                "campaignctl profile lj-melt --scaling\n"
                "campaignctl profile --diff lj-melt@previous lj-melt\n"
                "campaignctl profile 12 --diff gcc aocc\n"
                "campaignctl profile 12:ranks=8 --format folded | flamegraph.pl > flames.svg\n",
    .options = OPTIONS({"scaling", NULL, "show each function's share of the lost efficiency"},
                       {"diff", NULL, "show what changed from A to B"},
                       {"format", "folded", "print call stacks for a flame-graph tool"},
                       {"top", "N", "show this many functions, instead of up to 15 that matter"},
                       {"all", NULL, "show every function, whatever the definition's filter"},
                       {"ranks", NULL, "also show each rank"},
                       {"modules", NULL, "also show each program and library"}, OPTION_LIMIT,
                       OPTION_CURSOR),
    .run = profile,
};
