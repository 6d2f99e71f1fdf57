/* campaign-manual - fills in a man page of docs/man. It is a tool of the build, and not installed.
 * These lines of the page are replaced:
 *
 *   @commands, @global-options, @keys   by what the tables of the code hold
 *   @daemon-options                     by `campaignd --help`, which is the standard input
 *   @table FILE HEADING                 by the first table below that heading of a Markdown page
 */
#include "campaign/files.h"
#include "commands/commands.h"
#include "core/definition/schema.h"
#include "manual/roff.h"

#include <unistd.h>

/* The keys of a campaign file, from the schema that checks them. */

static const char *type_name(const struct schema *key)
{
    switch (key->type) {
    case SCHEMA_RECORD:
    case SCHEMA_TABLE:
        return "map";
    case SCHEMA_LIST:
        return "list";
    case SCHEMA_SHELL:
        return "shell text";
    case SCHEMA_PATTERN:
        return "regular expression";
    case SCHEMA_BOOLEAN:
        return "true | false";
    case SCHEMA_INTEGER:
        return "whole number";
    case SCHEMA_POSITIVE:
        return "number";
    case SCHEMA_PERCENTAGE:
        return "percentage";
    case SCHEMA_DURATION:
    case SCHEMA_TIME_LIMIT:
        return "duration";
    case SCHEMA_MEMORY:
        return "size";
    case SCHEMA_TEMPLATE:
    case SCHEMA_LITERAL:
    case SCHEMA_TEXT:
    case SCHEMA_CHOICE:
        break;
    }
    return "text";
}

static char *forms_of(const struct schema *key)
{
    struct text forms = {0};
    for (const char *const *choice = key->choices; choice && *choice; choice++)
        text_printf(&forms, "%s%s", forms.length ? " | " : "", *choice);
    if (!forms.length)
        text_append(&forms, type_name(key));
    if (key->otherwise)
        text_printf(&forms, " or %s", type_name(key->otherwise));
    return text_take(&forms);
}

static void print_key(const struct schema *key, const char *path)
{
    AUTO_FREE char *name = xformat("%s:", path);
    AUTO_FREE char *forms = forms_of(key);
    roff_item(name, forms);
    roff_lines(key->help);
    if (key->type == SCHEMA_INTEGER && key->min < key->max)
        printf("From %d to %d.\n", key->min, key->max);
    if (key->shorthand)
        printf("A bare value stands for \\fB%s\\fR.\n", key->shorthand);
    if (key->required)
        puts("Required.");
    if (key->campaign_wide)
        puts("No variant may set it.");
    if (key->example) {
        fputs(".br\nFor example: ", stdout);
        roff_lines(key->example);
    }
}

static void print_members(const struct schema *record, const char *parent)
{
    for (const struct schema *key = record->members; key && key->name; key++) {
        AUTO_FREE char *path = schema_path(parent, key->name);
        AUTO_FREE char *entry = schema_path(path, "NAME");
        print_key(key, path);
        if (key->type != SCHEMA_TABLE) {
            print_members(key, path);
            continue;
        }
        const struct schema *value = key->item->item;
        print_members(value && value->range ? value->range : key->item, entry);
    }
}

/* Commands and options, as the programs' own help has them. */

static void print_options(const struct command_option *option)
{
    for (; option && option->name; option++) {
        AUTO_FREE char *name = xformat("--%s", option->name);
        roff_item(name, option->value);
        roff_lines(option->help);
    }
}

static void print_commands(void)
{
    for (const struct command *const *each = commands; *each; each++) {
        const struct command *command = *each;
        printf(".SS %s ", command->name);
        roff_words(command->operands);
        putchar('\n');
        roff_words(command->summary);
        puts(".");
        roff_lines(command->details);
        print_options(command->options);
        puts(".PP\nFor example:");
        roff_example(command->examples);
    }
}

/* `line` is such as "--state-dir DIR  the database", with two spaces before the meaning. */
static void print_daemon_option(char *line)
{
    char *meaning = strstr(line, "  ");
    if (meaning)
        *meaning++ = '\0';
    char *value = strchr(line, ',') ? NULL : strchr(line, ' ');
    if (value)
        *value++ = '\0';
    roff_item(line, value);
    if (meaning)
        roff_lines(meaning + strspn(meaning, " "));
}

static void print_daemon_options(const char *help)
{
    const char *options = help ? strstr(help, "\n  --") : NULL;
    AUTO_FREE char *copy = xstrdup(options ? options : "");
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        size_t margin = strspn(line, " ");
        if (string_starts(line, "  --"))
            print_daemon_option(line + margin);
        else if (string_starts(line, "  campaignd"))
            roff_example(line + margin);
        else {
            fputs(margin ? "" : ".PP\n", stdout);
            roff_lines(line + margin);
        }
    }
}

static void print_row(char *row)
{
    char *rest = NULL;
    puts(".TP");
    for (char *cell = strtok_r(row, "|", &rest); cell; cell = strtok_r(NULL, "|", &rest))
        roff_markdown(cell + strspn(cell, " "));
}

static int print_table(const char *page, const char *heading, struct error *err)
{
    AUTO_FREE char *marker = xformat("# %s\n", heading);
    const char *section = strstr(page, marker);
    const char *rule = section ? strstr(section, "\n|---") : NULL;
    if (!rule)
        return error_set(err, ERROR_NOT_FOUND, "there is no table below '%s'", heading);
    for (const char *row = strchrnul(rule + 1, '\n'); string_starts(row, "\n|");
         row = strchrnul(row + 1, '\n')) {
        AUTO_FREE char *cells = xstrndup(row + 1, strcspn(row + 1, "\n"));
        print_row(cells);
    }
    return 0;
}

static int print_part(char *line, struct error *err)
{
    const char *part = strsep(&line, " ");
    const char *path = strsep(&line, " ");
    AUTO_TEXT struct text source = {0};
    if (path && file_read(path, 0, SIZE_MAX, &source, err) < 0)
        return -1;
    if (string_equals(part, "@daemon-options"))
        read_all(STDIN_FILENO, SIZE_MAX, &source);
    if (string_equals(part, "@table") && line)
        return print_table(text_string(&source), line, err);
    if (string_equals(part, "@commands"))
        print_commands();
    else if (string_equals(part, "@global-options"))
        print_options(global_options);
    else if (string_equals(part, "@keys"))
        print_members(&campaign_schema, "");
    else if (string_equals(part, "@daemon-options") && strstr(text_string(&source), "\n  --"))
        print_daemon_options(source.data);
    else
        return error_set(err, ERROR_INVALID, "cannot fill in %s", part);
    return 0;
}

static int print_page(const char *path, struct error *err)
{
    AUTO_TEXT struct text page = {0};
    if (file_read(path, 0, SIZE_MAX, &page, err) < 0)
        return -1;
    char *rest = page.data;
    for (char *line = NULL; (line = strsep(&rest, "\n")) && rest;)
        if (*line != '@')
            puts(line);
        else if (print_part(line, err) < 0)
            return -1;
    return 0;
}

int main(int argc, char **argv)
{
    struct error err;
    if (argc != 2) {
        fputs("usage: campaign-manual PAGE\n", stderr);
        return 2;
    }
    if (print_page(argv[1], &err) < 0) {
        fprintf(stderr, "campaign-manual: %s: %s\n", argv[1], err.message);
        return 1;
    }
    return fflush(stdout) != 0;
}
