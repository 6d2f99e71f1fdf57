/* help.c - lays out help, and is the `help` command. */
#include "commands/commands.h"

static void add_section(struct page *page, const char *title)
{
    page_gap(page);
    page_line(page, STYLE_STRONG, "%s:", title);
}

static void add_usage(struct page *page, const struct command *command)
{
    const char *operands = command ? command->operands : "[ARGUMENTS]";
    page_add(page, STYLE_STRONG, "Usage:");
    page_line(page, STYLE_PLAIN, " campaignctl %s [OPTIONS]%s%s",
              command ? command->name : "COMMAND", *operands ? " " : "", operands);
}

static void add_options(struct page *page, const struct command_option *options)
{
    for (; options && options->name; options++) {
        AUTO_FREE char *form =
            xformat("--%s %s", options->name, options->value ? options->value : "");
        page_line(page, STYLE_PLAIN, "  %-24s %s", form, options->help);
    }
}

static void add_campaign_names(struct page *page, bool with_configuration)
{
    add_section(page, "An ID is one of");
    page_block(page, "  ",
               "12, last       a campaign's number; the latest of all\n"
               "NAME           the latest campaign of that experiment\n"
               "NAME@previous  the one before that\n"
               "NAME@7d        the latest that is at least that old\n"
               "NAME@TAG       the latest with that tag\n");
    if (with_configuration)
        page_block(page, "  ", "ID:ranks=2     only the configurations that have those terms\n");
}

static void print_overview(struct page *page)
{
    page_line(page, STYLE_PLAIN,
              "Runs benchmark campaigns through campaignd, on Slurm or locally.");
    page_gap(page);
    add_usage(page, NULL);
    add_section(page, "Commands");
    for (const struct command *const *command = commands; *command; command++)
        page_line(page, STYLE_PLAIN, "  %-12s %s", (*command)->name, (*command)->summary);
    add_section(page, "Options, before or after the command");
    add_options(page, global_options);
    add_campaign_names(page, true);
    add_section(page, "Examples");
    page_block(page, "  ",
               "campaignctl run --ranks 1,2,4 -- ./app input.dat\n"
               "campaignctl init scaling.yaml -- ./app input.dat\n"
               "campaignctl submit scaling.yaml --wait\n"
               "campaignctl results last --all\n"
               "campaignctl help submit\n");
}

void help_print(struct page *page, const struct command *command)
{
    if (!command) {
        print_overview(page);
        return;
    }
    add_usage(page, command);
    page_gap(page);
    page_line(page, STYLE_PLAIN, "%s.", command->summary);
    page_block(page, "", command->details ? command->details : "");
    add_section(page, "Options");
    add_options(page, command->options);
    add_options(page, global_options);
    if (command->first_operand == OPERAND_CAMPAIGN ||
        command->first_operand == OPERAND_CONFIGURATION)
        add_campaign_names(page, command->first_operand == OPERAND_CONFIGURATION);
    add_section(page, "Examples");
    page_block(page, "  ", command->examples);
}

void help_print_pointer(struct page *page, const struct command *command)
{
    add_usage(page, command);
    page_line(page, STYLE_PLAIN, "For more: campaignctl help%s%s", command ? " " : "",
              command ? command->name : "");
}

static int help(struct client *client, struct error *err)
{
    const char *name = operand(&client->arguments, 0);
    const struct command *command = name ? command_find(commands, name, err) : NULL;
    if (name && !command)
        return -1;
    help_print(&client->out, command);
    return EXIT_OK;
}

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Show a command's options and examples",
    .examples = "campaignctl help extend\n",
    .run = help,
};
