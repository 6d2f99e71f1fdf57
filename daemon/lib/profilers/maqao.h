/* maqao.h - what MAQAO's lprof and ONE View share. */
#pragma once

#include "profilers/profiler.h"

int maqao_check(const struct profiler_site *site, const struct profile_settings *settings,
                struct profiler_choice *choice, struct error *err);

/* Reads lprof's tables, one for each thread, at any depth below `directory`. Returns their number,
 * or -1. */
int maqao_read_threads(const struct profiling *profiling, const char *directory,
                       struct recording *recording, struct error *err);
