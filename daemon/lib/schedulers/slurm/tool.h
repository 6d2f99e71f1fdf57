/* tool.h - run one of Slurm's commands, as found on the daemon's PATH, and judge its failure. */
#pragma once

#include "campaign/process.h"
#include "schedulers/slurm/fault.h"

struct tool_call {
    char *const *words;       /* the command's name, and its arguments */
    char *const *environment; /* NULL for the daemon's */
    const char *directory;    /* NULL for the daemon's */
    const char *input;
    const struct resource_request *request; /* for messages; may be NULL */
};

/* Whether this NAME=VALUE would change what a command does or prints. Commands see none such. */
bool tool_is_steered_by(const char *entry);
/* `result` starts as {0}. Never returns FAULT_LIMIT. */
enum fault tool_run(const struct tool_call *call, struct process_result *result, struct error *err);
