/* reports.h - read what the tools write. Each fails with the line at which the text stops making
 * sense. */
#pragma once

#include "core/profile/recording.h"

#include <stdio.h>

/* What a reader goes by, and what it fills. */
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

/* symbols.c: undoes what Fortran compilers and the linker do to a name, which perf leaves alone:
 * "__heat_MOD_step" is "heat::step". The caller frees the result. */
char *symbol_demangle(const char *symbol);
