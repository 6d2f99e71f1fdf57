/* fault.h - what Slurm's errors mean for us, and for the user. No I/O. */
#pragma once

#include "campaign/json.h"

enum fault {
    FAULT_NONE,
    FAULT_REFUSED,     /* Slurm said no, and will again */
    FAULT_NOT_NOW,     /* Slurm said no, for a reason that passes */
    FAULT_LIMIT,       /* one of those two: only the remarks on standard error tell which */
    FAULT_NO_NODES,    /* a refusal both of what no node has and of what nodes that are down have */
    FAULT_UNREACHABLE, /* Slurm did not get the call */
    FAULT_UNCERTAIN,   /* Slurm may have acted on it */
    FAULT_COUNT,
};

extern const char *const fault_names[FAULT_COUNT];

enum error_kind fault_error_kind(enum fault fault);
/* Which of its two meanings FAULT_LIMIT has. */
enum fault fault_judge_limit(const char *remarks);

/* The row of verdicts.h whose words are in `text`, or -1. */
int fault_find(const char *text);
/* Gives the row's fault, or `otherwise` for -1. The message quotes Slurm's `text`, and names the
 * campaign file's key at fault, with its value in `request`, which may be NULL. */
enum fault fault_explain(int row, enum fault otherwise, const char *text, json_object *request,
                         struct error *err);
