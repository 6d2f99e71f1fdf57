/* fault.h - what Slurm's errors mean for us, and for the user. No I/O. */
#pragma once

#include "schedulers/slurm/protocol.h"

enum error_kind fault_error_kind(enum fault fault);
/* Which of its two meanings FAULT_LIMIT has. */
enum fault fault_judge_limit(const char *remarks);

/* The row of verdicts.h whose words are in `text`, or -1. */
int fault_find(const char *text);
/* Gives the row's fault, or `otherwise` for -1. The message quotes Slurm's `text`, and names the
 * campaign file's key at fault, with its value in `request`, which may be NULL. */
enum fault fault_explain(int row, enum fault otherwise, const char *text,
                         const struct resource_request *request, struct error *err);
