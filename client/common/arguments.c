/* arguments.c - parses the command line. Unlike getopt_long it takes no abbreviation, so a new
 * option never changes the meaning of a script. Every failure is ERROR_INVALID. */
#include "common/arguments.h"

#include "campaign/units.h"

#include <stdlib.h>

const struct command_option global_options[] = {
    {"json", NULL, "print the API's reply, and nothing else"},
    {"socket", "PATH", "the daemon's socket, instead of $CAMPAIGN_SOCKET or the default"},
    {"url", "URL", "reach it over TCP with $CAMPAIGN_TOKEN, instead of at $CAMPAIGN_URL"},
    {"ca-file", "FILE", "trust this authority for an https URL, instead of $CAMPAIGN_CA_FILE"},
    {"help", NULL, "show help and examples"},
    {"version", NULL, "show the version"},
    {0},
};

const struct command *command_find(const struct command *const *commands, const char *name,
                                   struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    for (const struct command *const *command = commands; *command; command++) {
        if (string_equals((*command)->name, name))
            return *command;
        strings_add(&names, (*command)->name);
    }
    const char *nearest = strings_nearest(&names, name);
    if (nearest)
        error_record(err, ERROR_INVALID, "unknown command '%s'; did you mean '%s'?", name, nearest);
    else
        error_record(err, ERROR_INVALID, "unknown command '%s'", name);
    return NULL;
}

/* Adds the names that it passes over to `others`. */
static const struct command_option *find_among(const struct command_option *options,
                                               const char *typed, struct strings *others)
{
    for (; options && options->name; options++) {
        if (string_starts(typed, "--") && string_equals(typed + 2, options->name))
            return options;
        strings_add(others, options->name);
    }
    return NULL;
}

/* Looks up "--NAME" among the global options and those of `command`, which may be NULL. */
static const struct command_option *option_find(const struct command *command, const char *typed,
                                                struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    const struct command_option *option = find_among(global_options, typed, &names);
    if (option || (command && (option = find_among(command->options, typed, &names))))
        return option;
    const char *nearest = strings_nearest(&names, typed + strspn(typed, "-"));
    if (nearest)
        error_record(err, ERROR_INVALID, "unknown option '%s'; did you mean '--%s'?", typed,
                     nearest);
    else if (!command)
        error_record(err, ERROR_INVALID, "unknown option '%s'; a command's own options follow it",
                     typed);
    else
        error_record(err, ERROR_INVALID, "unknown option '%s' for %s", typed, command->name);
    return NULL;
}

const char *option_form(const struct command *command, const char *word)
{
    struct error ignored;
    AUTO_FREE char *typed = xstrndup(word, strcspn(word, "="));
    const struct command_option *option = option_find(command, typed, &ignored);
    return option ? option->value : NULL;
}

static int check_value(const struct command_option *option, const char *value, struct error *err)
{
    int64_t count = 0;
    if (!option->value && value)
        return error_set(err, ERROR_INVALID, "--%s takes no value", option->name);
    if (option->value && !value)
        return error_set(err, ERROR_INVALID, "--%s needs a value: --%s %s", option->name,
                         option->name, option->value);
    if (string_equals(option->value, "N") && (!parse_integer(value, &count) || count < 1))
        return error_set(err, ERROR_INVALID, "--%s takes a whole number from 1, not '%s'",
                         option->name, value);
    return 0;
}

/* What the earlier list has already is not added again. */
static char *lists_joined(const char *earlier, const char *later)
{
    AUTO_STRINGS struct strings items = {0};
    FOR_EACH_PART (item, earlier, ",")
        strings_add(&items, item);
    struct text joined = {0};
    text_append(&joined, earlier);
    FOR_EACH_PART (item, later, ",")
        if (!strings_contain(&items, item))
            text_printf(&joined, ",%s", item);
    return text_take(&joined);
}

static int add_value(struct strings *values, const struct command_option *option, const char *value,
                     struct error *err)
{
    const char *form = option->value ? option->value : "";
    if (!values->count || strchr(form, '=') || strstr(form, "...")) {
        strings_add(values, value);
    } else if (string_equals(form, "LIST")) {
        AUTO_FREE char *earlier = values->items[0];
        values->items[0] = lists_joined(earlier, value);
    } else if (!string_equals(values->items[0], value)) {
        return error_set(err, ERROR_INVALID, "--%s is given twice, as '%s' and as '%s'; keep one",
                         option->name, values->items[0], value);
    }
    return 0;
}

/* Returns the number of words that the option took, or -1. */
static int take_option(struct arguments *arguments, char *const *words, struct error *err)
{
    const char *word = string_equals(words[0], "-h")   ? "--help"
                       : string_equals(words[0], "-o") ? "--output"
                                                       : words[0];
    const char *equals = strchr(word, '=');
    AUTO_FREE char *typed = xstrndup(word, strcspn(word, "="));
    const struct command_option *option = option_find(arguments->command, typed, err);
    if (!option)
        return -1;
    bool takes_next = option->value && !equals && words[1] && !string_starts(words[1], "--");
    const char *value = equals ? equals + 1 : takes_next ? words[1] : NULL;
    if (check_value(option, value, err) < 0 ||
        add_value(lists_put(&arguments->options, option->name), option, value ? value : "", err) <
            0)
        return -1;
    return 1 + takes_next;
}

/* Returns the number of words taken, or -1. */
static int take_word(struct arguments *arguments, char *const *words, struct error *err)
{
    if (words[0][0] == '-' && words[0][1])
        return take_option(arguments, words, err);
    if (!arguments->command)
        return (arguments->command = command_find(arguments->commands, words[0], err)) ? 1 : -1;
    /* Otherwise an option meant for the program could be taken for ours. */
    if (arguments->command->first_operand == OPERAND_PROGRAM)
        return error_set(err, ERROR_INVALID, "put -- before the program, as in: -- %s", words[0]);
    strings_add(&arguments->operands, words[0]);
    return 1;
}

int arguments_name_campaign(struct arguments *arguments, const char *name, struct error *err)
{
    const struct command *command = arguments->command;
    const char *colon = strchr(name, ':');
    if (colon && command->first_operand != OPERAND_CONFIGURATION)
        return error_set(err, ERROR_INVALID, "%s applies to a whole campaign; leave out '%s'",
                         command->name, colon);
    if (colon && !colon[1])
        return error_set(err, ERROR_INVALID, "name a configuration after the colon of '%s'", name);
    if (!*name || name == colon)
        return error_set(err, ERROR_INVALID,
                         "'%s' names no campaign; use a number, an experiment's name or last",
                         name);
    free(arguments->campaign);
    free(arguments->configuration);
    arguments->campaign = xstrndup(name, strcspn(name, ":"));
    arguments->configuration = xstrdup(colon ? colon + 1 : NULL);
    return 0;
}

/* Counts the operands in a usage line: those from the first bracket on may be left out, and "..."
 * allows any number. Of forms with a "|" between them, the last is the longest. */
static size_t count_operands(const char *usage, size_t *least)
{
    size_t most = 0;
    bool optional = false;
    FOR_EACH_PART (word, usage, " ") {
        optional |= *word == '[';
        if (*word && *word != '-')
            most = *word == '|' ? 0 : most + 1;
        *least = optional ? *least : most;
    }
    return strstr(usage, "...") ? SIZE_MAX : most;
}

static int check_operands(struct arguments *arguments, struct error *err)
{
    const struct command *command = arguments->command;
    size_t least = 0;
    size_t most = count_operands(command->operands, &least);
    if (arguments->operands.count < least)
        return error_set(err, ERROR_INVALID, "%s needs %s", command->name, command->operands);
    if (arguments->operands.count > most)
        return error_set(err, ERROR_INVALID, "unexpected argument '%s'", operand(arguments, most));
    bool takes_campaign = command->first_operand == OPERAND_CAMPAIGN ||
                          command->first_operand == OPERAND_CONFIGURATION;
    const char *name = arguments->operands.count ? operand(arguments, 0) : "last";
    return takes_campaign ? arguments_name_campaign(arguments, name, err) : 0;
}

int arguments_parse(struct arguments *arguments, const struct command *const *commands,
                    char *const *words, struct error *err)
{
    *arguments = (struct arguments){.commands = commands};
    while (*words && !(arguments->command && string_equals(*words, "--"))) {
        int taken = take_word(arguments, words, err);
        if (taken < 0)
            return -1;
        words += taken;
    }
    arguments->operands_before_dashes = arguments->operands.count;
    if (*words)
        strings_add_all(&arguments->operands, words + 1);
    if (option_given(arguments, "help") || option_given(arguments, "version"))
        return 0;
    return arguments->command ? check_operands(arguments, err) : 0;
}

void arguments_free(struct arguments *arguments)
{
    table_free(&arguments->options);
    strings_free(&arguments->operands);
    free(arguments->campaign);
    free(arguments->configuration);
}

bool option_given(const struct arguments *arguments, const char *name)
{
    return TABLE_GET(arguments->options, name) != NULL;
}

const char *option_text(const struct arguments *arguments, const char *name)
{
    const struct strings *values = TABLE_GET(arguments->options, name);
    return values ? values->items[0] : NULL;
}

int64_t option_count(const struct arguments *arguments, const char *name)
{
    int64_t count = 0;
    return parse_integer(option_text(arguments, name), &count) ? count : 0;
}

int option_share(const struct arguments *arguments, const char *name, double *share,
                 struct error *err)
{
    const char *text = option_text(arguments, name);
    size_t length = strcspn(text, "%");
    bool percent = string_equals(text + length, "%");
    AUTO_FREE char *digits = xstrndup(text, percent ? length : strlen(text));
    double whole = percent ? 100 : 1;
    if (!parse_real(digits, share) || *share <= 0 || *share >= whole)
        return error_set(err, ERROR_INVALID,
                         "--%s takes a share above 0 and below 100%%, such as 1%%, not '%s'", name,
                         text);
    *share /= whole;
    return 0;
}

void options_put(const struct arguments *arguments, const char *names, json_object *body)
{
    FOR_EACH_PART (name, names, " ") {
        const char *text = option_text(arguments, name);
        if (!text)
            continue;
        AUTO_FREE char *typed = xformat("--%s", name);
        const char *form = option_form(arguments->command, typed);
        for (char *dash = name; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (!form)
            put_bool(body, name, true);
        else if (string_equals(form, "N"))
            put_int(body, name, option_count(arguments, typed + 2));
        else
            put_text(body, name, text);
    }
}

json_object *option_values(const struct arguments *arguments, const char *name, json_object *list)
{
    const struct strings *values = TABLE_GET(arguments->options, name);
    for (size_t i = 0; values && i < values->count; i++)
        list_add(list, json_object_new_string(values->items[i]));
    return list;
}

int options_exclude(const struct arguments *arguments, const char *one, const char *others,
                    struct error *err)
{
    FOR_EACH_PART (other, others, " ")
        if (option_given(arguments, one) && option_given(arguments, other))
            return error_set(err, ERROR_INVALID, "use either --%s or --%s, not both", one, other);
    return 0;
}

const char *operand(const struct arguments *arguments, size_t index)
{
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}
