/* arguments.h - what a command is made of, and the command line, checked against that. */
#pragma once

#include "campaign/json.h"
#include "campaign/table.h"

enum exit_status {
    EXIT_OK = 0,
    EXIT_CAMPAIGN_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_DAEMON = 3,
    EXIT_REGRESSION = 4,
    EXIT_REFUSED = 5,
};

struct command_option {
    const char *name; /* without the dashes; NULL ends a list */
    /* What help calls it; NULL for a flag. "N" is a whole number from 1. Given again, a "LIST" adds
     * up, one such as "KEY=VALUE" or "FILE..." repeats, and any other must be the same. */
    const char *value;
    const char *help;
};

#define OPTIONS(...) ((const struct command_option[]){__VA_ARGS__, {0}})

/* What the first operand is. */
enum operand_kind {
    OPERAND_OTHER,
    OPERAND_CAMPAIGN,      /* ID; `last` if it may be, and is, left out */
    OPERAND_CONFIGURATION, /* the same, or ID:CONFIGURATION */
    OPERAND_PROGRAM,       /* it follows "--" */
};

struct client;

struct command {
    const char *name;
    const char *operands; /* as in the usage line, which also says how many there may be */
    enum operand_kind first_operand;
    const char *summary;
    const char *details; /* whole lines, as are the examples */
    const char *examples;
    const struct command_option *options; /* or NULL */
    /* Returns an exit status, or -1. */
    int (*run)(struct client *client, struct error *err);
};

extern const struct command_option global_options[];
/* NULL, with the nearest name in the message, if there is none. */
const struct command *command_find(const struct command *const *commands, const char *name,
                                   struct error *err);

struct arguments {
    const struct command *const *commands; /* to choose from; they end in NULL */
    const struct command *command;         /* NULL if none was named */
    struct string_lists options;           /* the values of each one that was given */
    struct strings operands;
    size_t operands_before_dashes;
    char *campaign;      /* for a command that takes an ID */
    char *configuration; /* what follows the ID's colon, or NULL */
};

/* `words` follow the program's name, and end in NULL. Free the result even after a failure. */
int arguments_parse(struct arguments *arguments, const struct command *const *commands,
                    char *const *words, struct error *err);
void arguments_free(struct arguments *arguments);
/* Makes this ID, or ID:CONFIGURATION, the one that the command is about. */
int arguments_name_campaign(struct arguments *arguments, const char *name, struct error *err);

/* What help calls the value of the option in "--NAME" or "--NAME=...", or NULL. `command` may be
 * NULL. */
const char *option_form(const struct command *command, const char *word);
bool option_given(const struct arguments *arguments, const char *name);
/* Lends the value of one that does not repeat, or NULL. */
const char *option_text(const struct arguments *arguments, const char *name);
/* The value of an "N" option, or 0 if it was not given. */
int64_t option_count(const struct arguments *arguments, const char *name);
/* Reads "5%" or "0.05", above 0 and below 1, from an option that was given. */
int option_share(const struct arguments *arguments, const char *name, double *share,
                 struct error *err);
/* Adds each of the options in `names`, which blanks separate, that was given to a request's body,
 * with "_" for "-": as true, a count or a text. */
void options_put(const struct arguments *arguments, const char *names, json_object *body);
/* Appends an option's values to a list, and lends that. */
json_object *option_values(const struct arguments *arguments, const char *name, json_object *list);
/* Fails if `one` was given with any of `others`, which blanks separate. */
int options_exclude(const struct arguments *arguments, const char *one, const char *others,
                    struct error *err);
/* Lends an operand, or NULL. */
const char *operand(const struct arguments *arguments, size_t index);
