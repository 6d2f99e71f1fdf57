/* launch_line.h - find where a job script starts its program, and put the agent there. */
#pragma once

#include "campaign/error.h"
#include "core/syntax/launcher_line.h"

/* Stands where the scheduler writes the agent's command. */
#define AGENT_TOKEN "@CAMPAIGN_AGENT@"

struct launch_line {
    const char *start, *end; /* within the script; keywords and assignments ahead of it stay */
    struct strings words;    /* as written */
    char *input;             /* its `< FILE`, or NULL */
    bool redirects_output;
    bool has_launcher;
    struct launcher_line launcher;
    int marker; /* the position of {{command}} among the words, or -1 */
};

#define AUTO_LAUNCH_LINE __attribute__((cleanup(launch_line_free)))

/* It is the command with {{command}}, else the one with a launcher, else the one that starts
 * `program`, which may be NULL. `line` has to be freed even after a failure. */
int launch_line_find(const char *script, const char *file, const char *program,
                     struct launch_line *line, struct error *err);
void launch_line_free(struct launch_line *line);

/* The script with the agent in the line's place, and as many lines as before. The agent is given
 * the shell's variables that `carried`, the text taken over from the line, reads. */
char *launch_line_replace(const char *script, const struct launch_line *line, const char *carried);
/* The words from one position up to another, with spaces between them. The caller frees it. */
char *launch_line_words(const struct launch_line *line, size_t from, size_t to);
