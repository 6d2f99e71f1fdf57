/* arguments.h - the command line, checked against what its command takes. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"
#include "common/command.h"

extern const struct command_option global_options[];
/* NULL, with the nearest name in the message, if there is none. */
const struct command *command_find(const struct command *const *commands, const char *name,
                                   struct error *err);

struct arguments {
    const struct command *const *commands; /* to choose from; they end in NULL */
    const struct command *command;         /* NULL if none was named */
    json_object *options; /* from the name of each one given to the list of its values */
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

/* Looks up "--NAME" among the global options and those of `command`, which may be NULL. */
const struct command_option *option_find(const struct command *command, const char *typed,
                                         struct error *err);
bool option_given(const struct arguments *arguments, const char *name);
/* Lends the last value given, or NULL. */
const char *option_text(const struct arguments *arguments, const char *name);
/* The value of an "N" option, or 0 if it was not given. */
int64_t option_count(const struct arguments *arguments, const char *name);
/* Reads "5%" or "0.05", above 0 and below 1, from an option that was given. */
int option_share(const struct arguments *arguments, const char *name, double *share,
                 struct error *err);
/* Fails if both were given. */
int options_exclude(const struct arguments *arguments, const char *one, const char *other,
                    struct error *err);
/* Lends an operand, or NULL. */
const char *operand(const struct arguments *arguments, size_t index);
