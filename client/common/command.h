/* command.h - what a command is made of. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>
#include <stdint.h>

enum exit_status {
    EXIT_OK = 0,
    EXIT_CAMPAIGN_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_DAEMON = 3,
    EXIT_REGRESSION = 4,
    EXIT_REFUSED = 5,
};

struct command_option {
    const char *name;  /* without the dashes; NULL ends a list */
    const char *value; /* what help calls it; NULL for a flag. "N" is a whole number from 1. */
    const char *help;
};

/* What the first operand is. */
enum operand_kind {
    OPERAND_OTHER,
    OPERAND_CAMPAIGN,      /* ID; `last` if it may be, and is, left out */
    OPERAND_CONFIGURATION, /* the same, or ID:CONFIGURATION */
    OPERAND_PROGRAM,       /* it follows "--" */
};

#define ANY_NUMBER SIZE_MAX

struct client;

struct command {
    const char *name;
    const char *operands; /* as in the usage line */
    enum operand_kind first_operand;
    size_t least_operands;
    size_t most_operands;
    const char *summary;
    const char *details; /* whole lines, as are the examples */
    const char *examples;
    const struct command_option *options; /* or NULL */
    /* Returns an exit status, or -1. */
    int (*run)(struct client *client, struct error *err);
};
