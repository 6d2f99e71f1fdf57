/* tool.h - find and run a profiler's programs. Nothing here has a deadline: the agent ends the
 * whole process if it takes too long. */
#pragma once

#include "profilers/profiler.h"
#include "profilers/reports.h"

#define AUTO_FILE __attribute__((cleanup(close_file)))
void close_file(FILE **file);

/* Puts the first of the NULL-terminated `names` that is on PATH into the choice, as `program`. */
int tool_find(const struct profiler_site *site, const char *const *names, const char *remedy,
              struct profiler_choice *choice, struct error *err);
/* Starts `argv` with the chosen program and then these words, which end with NULL. */
void tool_begin(const struct profiling *profiling, struct strings *argv, ...)
    __attribute__((sentinel));
void strings_add_texts(struct strings *strings, struct texts texts);

/* Runs it on our own streams, and gives its wait status. */
int tool_execute(char *const *argv, int *status, struct error *err);

/* Runs it, with its output for `read`, or for nobody if that is NULL. Fails with its last words if
 * it does. */
int tool_read(char *const *argv, tool_reader read, struct tool_report *report, struct error *err);
/* Gives the file to `read`, and names it in any failure. */
int file_read_with(const char *path, tool_reader read, struct tool_report *report,
                   struct error *err);

/* The first lines of what a tool said, as one. The caller frees it. */
char *tool_complaint(const char *errors);

/* The paths below `directory` that match a shell pattern, in the order of their numbers. */
void paths_matching(const char *directory, const char *pattern, struct strings *paths);
/* "DIRECTORY/rank-N" and the suffix. The caller frees it. */
char *rank_path(const struct profiling *profiling, const char *suffix);
