/* tool.h - find and run a profiler's programs, and read what they write. Nothing here has a
 * deadline: the agent ends the whole process if it takes too long. */
#pragma once

#include "profilers/profiler.h"

/* What a reader goes by, and what it fills. It fails with the line that makes no sense. */
struct tool_report {
    struct recording *recording;
    const struct profile_settings *settings;
    struct arena *arena;
    struct recording_list ranks;
};
typedef int (*tool_reader)(FILE *stream, struct tool_report *report, struct error *err);

#define PERF_SCRIPT_FIELDS "pid,tid,time,period,event,ip,sym,dso"

/* perf_reports.c: those fields, with task and lost events. Applies start, stop and
 * thread_threshold. */
int perf_script_read(FILE *stream, struct tool_report *report, struct error *err);
/* `perf stat -x ';'`. Those of the settings' `events` that were counted become
 * `counters`. */
int perf_stat_read(FILE *stream, struct tool_report *report, struct error *err);

/* csv_reports.c: VTune's hotspots by function, or lprof's functions of one thread. */
int function_table_read(FILE *stream, struct tool_report *report, struct error *err);
/* VTune's summary: numbers by their path, and the top hotspots unless there are functions already.
 */
int vtune_summary_read(FILE *stream, struct tool_report *report, struct error *err);

/* itc.c: gives `ranks`, each with its host and its elapsed time. */
int itc_protocol_read(FILE *stream, struct tool_report *report, struct error *err);

#define AUTO_FILE __attribute__((cleanup(close_file)))
void close_file(FILE **file);

/* Puts the first of the NULL-terminated `names` that is on PATH into the choice, as `program`. */
int tool_find(const struct profiler_site *site, const char *const *names, const char *remedy,
              struct profiler_choice *choice, struct error *err);
/* Appends the words. */
#define ADD_WORDS(argv, ...) strings_add_all(argv, (char **)(const char *[]){__VA_ARGS__, NULL})
/* Runs the chosen program with these words, for the files that it writes. */
#define tool_run(profiling, err, ...)                                                              \
    tool_read((char **)(const char *[]){(profiling)->choice.program, __VA_ARGS__, NULL}, NULL,     \
              NULL, err)
/* The text lasts as long as the session's arena. */
#define session_format(profiling, ...) arena_format((profiling)->arena, __VA_ARGS__)
void strings_add_texts(struct strings *strings, struct texts texts);

/* Runs it on our own streams, and returns its wait status or -1. */
int tool_execute(char *const *argv, struct error *err);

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
/* "DIRECTORY/rank-N" and the suffix. */
#define rank_path(profiling, suffix)                                                               \
    session_format(profiling, "%s/rank-%d" suffix, (profiling)->directory, (profiling)->rank)
