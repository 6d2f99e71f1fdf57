/* completion.c - reads what may come next from the table of commands: the words of a usage line,
 * such as ID, FILE or list|revoke, say what an operand or an option's value is. */
#include "completion/completion.h"

#include "core/definition/schema.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

/* A daemon that hangs must not take the user's shell with it. */
enum { DEADLINE_SECONDS = 2 };

struct completion {
    struct client *client;
    const char *typed;
    const char *lead; /* "--option=" if the value is in the same word, or else "" */
};

static void offer(const struct completion *completion, const char *word, const char *description)
{
    if (!string_starts(word, completion->typed))
        return;
    page_line(&completion->client->out, STYLE_PLAIN, "%s%s", completion->lead, word);
    page_line(&completion->client->out, STYLE_PLAIN, "%s", description);
}

static void offer_joined(const struct completion *completion, const char *start, char joint,
                         const char *end, const char *description)
{
    AUTO_FREE char *word = xformat("%s%c%s", start, joint, end);
    offer(completion, word, description);
}

static json_object *ask(const struct completion *completion, const char *path)
{
    struct error ignored;
    page_flush(&completion->client->out);
    return api_get(&completion->client->api, path, &ignored);
}

static void offer_experiments(const struct completion *completion)
{
    AUTO_JSON json_object *reply = ask(completion, "/v1/experiments?limit=1000");
    json_object *experiments = field(reply, "experiments");
    for (EACH_ITEM(experiment, experiments))
        offer(completion, text_of(experiment, "name"), "experiment");
}

static void offer_presets(const struct completion *completion)
{
    AUTO_JSON json_object *reply = ask(completion, "/v1/presets");
    for (EACH_ITEM(preset, field(reply, "presets")))
        offer(completion, text_of(preset, "name"), text_of(preset, "description"));
}

static void offer_numbers(const struct completion *completion)
{
    AUTO_JSON json_object *reply = ask(completion, "/v1/campaigns?limit=50");
    json_object *campaigns = field(reply, "campaigns");
    for (EACH_ITEM(campaign, campaigns)) {
        AUTO_FREE char *number = xformat("%" PRId64, field_int(campaign, "id", 0));
        AUTO_FREE char *description =
            xformat("%s, %s", text_of(campaign, "experiment"), text_of(campaign, "state"));
        offer(completion, number, description);
    }
}

static void offer_tags(const struct completion *completion, const char *experiment)
{
    offer_joined(completion, experiment, '@', "previous", "the one before the latest");
    AUTO_TEXT struct text path = path_of("/v1/campaigns?limit=200", NULL);
    path_add_query(&path, "experiment", experiment);
    AUTO_JSON json_object *reply = ask(completion, path.data);
    json_object *campaigns = field(reply, "campaigns");
    for (EACH_ITEM(campaign, campaigns)) {
        json_object *tags = field(campaign, "tags");
        for (size_t j = 0; j < list_length(tags); j++)
            offer_joined(completion, experiment, '@', list_text(tags, j), "tag");
    }
}

static void offer_configurations(const struct completion *completion, const char *campaign)
{
    AUTO_TEXT struct text path = path_of("/v1/campaigns", campaign);
    AUTO_JSON json_object *status = ask(completion, path.data);
    for (EACH_ITEM(configuration, field(status, "configurations")))
        offer_joined(completion, campaign, ':', text_of(configuration, "name"), "");
}

static void offer_campaigns(const struct completion *completion)
{
    const char *typed = completion->typed;
    if (strchr(typed, '@')) {
        AUTO_FREE char *experiment = xstrndup(typed, strcspn(typed, "@"));
        offer_tags(completion, experiment);
        return;
    }
    offer(completion, "last", "the latest campaign");
    offer_experiments(completion);
    offer_numbers(completion);
}

static void offer_keys(const struct completion *completion, const struct schema *record,
                       const char *parent)
{
    for (const struct schema *key = record->members; key->name; key++) {
        AUTO_FREE char *path = schema_path(parent, key->name);
        offer_joined(completion, path, '=', "", key->help);
        for (const char *const *choice = key->choices; choice && *choice; choice++)
            if (strchr(completion->typed, '='))
                offer_joined(completion, path, '=', *choice, "");
        if (key->members && string_starts(completion->typed, path))
            offer_keys(completion, key, path);
    }
}

static void offer_kind(const struct completion *completion, const char *kind)
{
    static const char *const campaigns[] = {"ID", "BASE", "NEW"};
    const char *typed = completion->typed;
    bool is_campaign = string_index(kind, campaigns, COUNT_OF(campaigns)) >= 0;
    if ((is_campaign || string_equals(kind, "EXPERIMENT")) && strchr(typed, ':')) {
        AUTO_FREE char *campaign = xstrndup(typed, strcspn(typed, ":"));
        offer_configurations(completion, campaign);
    } else if (is_campaign)
        offer_campaigns(completion);
    else if (string_equals(kind, "EXPERIMENT"))
        offer_experiments(completion);
    else if (string_equals(kind, "PRESET"))
        offer_presets(completion);
    else if (string_equals(kind, "KEY=VALUE"))
        offer_keys(completion, &campaign_schema, "");
    else if (string_equals(kind, "COMMAND"))
        for (const struct command *const *command = commands; *command; command++)
            offer(completion, (*command)->name, (*command)->summary);
    else if (islower((unsigned char)*kind))
        offer(completion, kind, "");
}

static struct strings split(const char *text, const char *separators)
{
    struct strings parts = {0};
    while (*(text += strspn(text, separators))) {
        strings_add_owned(&parts, xstrndup(text, strcspn(text, separators)));
        text += strcspn(text, separators);
    }
    return parts;
}

static const char *left_to_shell(const struct strings *kinds)
{
    if (strings_contain(kinds, "FILE") || strings_contain(kinds, "PATH"))
        return "files";
    if (strings_contain(kinds, "DIRECTORY"))
        return "directories";
    return strings_contain(kinds, "PROGRAM") ? "programs" : "";
}

/* `form` is one word of a usage line. */
static void offer_form(const struct completion *completion, const char *form)
{
    AUTO_STRINGS struct strings kinds = split(form, "[]|:.");
    page_line(&completion->client->out, STYLE_PLAIN, "%s", left_to_shell(&kinds));
    for (size_t i = 0; i < kinds.count; i++)
        offer_kind(completion, kinds.items[i]);
}

static void offer_options(const struct completion *completion, const struct command_option *option)
{
    for (; option && option->name; option++)
        offer_joined(completion, "-", '-', option->name, option->help);
}

static void offer_operand(const struct completion *completion)
{
    const struct arguments *arguments = &completion->client->arguments;
    AUTO_STRINGS struct strings forms =
        split(arguments->command ? arguments->command->operands : "COMMAND", " ");
    size_t position = arguments->operands.count;
    if (position == 0 && forms.count && string_equals(forms.items[0], "--")) {
        offer_form(completion, "");
        offer(completion, "--", "the program follows");
        return;
    }
    offer_form(completion, position < forms.count ? forms.items[position] : "");
}

void completion_print(struct client *client, char *const *words)
{
    AUTO_STRINGS struct strings finished = {0};
    for (; words[0] && words[1]; words++)
        strings_add(&finished, words[0]);
    const char *typed = words[0] ? words[0] : "";
    const char *previous = finished.count ? finished.items[finished.count - 1] : "";
    /* An unfinished line is mostly a wrong one, but what came before the fault is kept. */
    struct error ignored;
    arguments_parse(&client->arguments, commands,
                    finished.count ? finished.items : (char *[]){NULL}, &ignored);
    const struct command *command = client->arguments.command;
    client_open_api(client);
    alarm(DEADLINE_SECONDS);

    struct completion completion = {client, typed, ""};
    if (strings_contain(&finished, "--")) {
        bool first =
            command && strstr(command->operands, "PROGRAM") && string_equals(previous, "--");
        offer_form(&completion, first ? "PROGRAM" : "FILE");
    } else if (strchr(typed, '=') && option_form(command, typed)) {
        AUTO_FREE char *lead = xstrndup(typed, strcspn(typed, "=") + 1);
        offer_form(&(struct completion){client, typed + strlen(lead), lead},
                   option_form(command, typed));
    } else if (*typed == '-') {
        offer_form(&completion, "");
        offer_options(&completion, command ? command->options : NULL);
        offer_options(&completion, global_options);
    } else if (!strchr(previous, '=') && option_form(command, previous))
        offer_form(&completion, option_form(command, previous));
    else
        offer_operand(&completion);
    alarm(0);
}
