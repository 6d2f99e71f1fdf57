/* submission.h - sending a campaign, along with the surroundings that its jobs inherit. */
#pragma once

#include "common/follow.h"

/* The options that submission_send reads. */
#define OPTION_SET                                                                                 \
    {                                                                                              \
        "set", "KEY=VALUE", "override a key of the definition; may be repeated"                    \
    }
#define OPTION_PRESET                                                                              \
    {                                                                                              \
        "preset", "PRESET", "read the figures of a known code, such as lammps"                     \
    }
#define OPTION_PROFILE                                                                             \
    {                                                                                              \
        "profile", "TOOL", "add profiled runs: perf, vtune, maqao, itc or none"                    \
    }
#define OPTION_AGAINST                                                                             \
    {                                                                                              \
        "against", "ID", "interleave that campaign's program as the baseline, until a verdict"     \
    }
#define OPTION_DRY_RUN                                                                             \
    {                                                                                              \
        "dry-run", NULL, "show the jobs and commands, and submit nothing"                          \
    }
#define OPTION_SAMPLE                                                                              \
    {                                                                                              \
        "sample", "FILE", "with --dry-run, show what each metric reads from this output"           \
    }

enum submission_ending {
    SUBMIT_AND_RETURN,
    SUBMIT_AND_WAIT,
    SUBMIT_FOR_RESULTS, /* as the one before, but --json prints the results */
};

/* Sets the directory at which the definition's relative paths start. */
int submission_set_directory(json_object *body, const char *directory, struct error *err);
/* Sets its text, its name and its directory; for a pipe, or - for standard input, the current one.
 */
int submission_set_file(json_object *body, const char *file, struct error *err);
/* Adds the overrides, and the surroundings that jobs inherit. */
void submission_complete(const struct arguments *arguments, json_object *body);
/* Completes the body and sends it. Returns the status or the plan, or NULL. */
json_object *submission_send(struct client *client, json_object *body, struct error *err);
/* Shows that reply, and waits if asked to. Returns the exit status, or -1. */
int submission_report(struct client *client, json_object *reply, enum submission_ending ending,
                      struct error *err);
