/* command.h - a spec's `command`, or a prefix to it, as the arguments of one process. No I/O. */
#pragma once

#include "launch/spec.h"

#define SHELL_PATH "/bin/bash"

struct launch_command {
    struct strings argv; /* `bash -c TEXT` if it is compound */
    bool compound;       /* it has shell syntax */
    bool is_prefix;
    char *name; /* the word that it starts with; NULL if that is shell syntax */
    /* Its words, roughly if it is compound: the real program may follow `numactl` or `cd x &&`. */
    struct strings words;
    char *launcher; /* mpirun or the like, if it starts ranks itself; else NULL */

    /* What `name` leads to: see launch.c. */
    char *program;  /* the executable file; NULL if there is none */
    char *place;    /* where that is or should be, if `name` is a path */
    bool generated; /* a template makes it, for each run */
};

/* A prefix goes before another command, which is to be appended to `argv`; if it is unset or blank,
 * `argv` stays empty. On failure `command` still has to be freed. */
int command_parse(struct command_source source, const struct placeholders *placeholders,
                  bool is_prefix, struct launch_command *command, struct error *err);
/* Appends it to a line for a shell. Shell syntax stands bare if `alone`, else within `bash -c`. */
void command_show(const struct launch_command *command, bool alone, struct text *line);
/* Makes it look for its program, a relative path, below `directory` wherever it runs. */
void command_anchor(struct launch_command *command, const char *directory);
void command_free(struct launch_command *command);
