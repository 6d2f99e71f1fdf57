/* reports.h - read what the tools write. Each takes a `struct report` as its context, and fails
 * with the line at which the text stops making sense. */
#pragma once

#include "core/profile/recording.h"

#include <stdio.h>

struct report {
    struct recording *recording;
    json_object *settings; /* a spec's `profile`, or NULL */
};

#define PERF_SCRIPT_FIELDS "pid,tid,time,period,event,ip,sym,dso"

/* perf_script.c: those fields, with task and lost events. Applies start, stop and
 * thread_threshold. */
int perf_script_read(FILE *stream, void *report, struct error *err);
/* perf_stat.c: `perf stat -x ';'`. Those of the settings' `events` that were counted become
 * `counters`. */
int perf_stat_read(FILE *stream, void *report, struct error *err);

/* function_table.c: VTune's hotspots by function, or lprof's functions of one thread. */
int function_table_read(FILE *stream, void *report, struct error *err);
/* vtune_summary.c: numbers by their path, and the top hotspots unless there are functions already.
 */
int vtune_summary_read(FILE *stream, void *report, struct error *err);

/* itc_protocol.c: makes `ranks` of the recording's facts a list of {"rank", "host", "elapsed"}. */
int itc_protocol_read(FILE *stream, void *report, struct error *err);
