/* export.h - what leaves as a file: exports in JSON and for Extra-P, and a report's origin. */
#pragma once

#include "model/results.h"

#define EXPORT_REPLY(F)                                                                            \
    F(INLINE(heading), heading, REQUIRED)                                                          \
    F(LIST(warning), warnings, OPTIONAL, "Those that weaken a figure, and that no row holds.")     \
    F(STREAM(configuration_result), configurations, OPTIONAL)                                      \
    F(STREAM(run_reply), runs, OPTIONAL)
RECORD(export_reply, EXPORT_REPLY);

#define EXTRAP_SAMPLE(F)                                                                           \
    F(MAP(named_number), params, REQUIRED)                                                         \
    F(TEXT, callpath, REQUIRED)                                                                    \
    F(TEXT, metric, REQUIRED)                                                                      \
    F(NUMBER, value, REQUIRED)                                                                     \
    F(INT, failed_runs, REQUIRED)                                                                  \
    F(TEXTS, warnings, REQUIRED)                                                                   \
    F(TEXTS, given_up, OPTIONAL, "In the first line.")
RECORD(extrap_sample, EXTRAP_SAMPLE);

#define REPORT_ORIGIN(F)                                                                           \
    F(TEXT, version, REQUIRED)                                                                     \
    F(TEXT, host, NULLABLE)                                                                        \
    F(NUMBER, made, REQUIRED)                                                                      \
    F(POINTER(revision), revision, OPTIONAL)
RECORD(report_origin, REPORT_ORIGIN);
