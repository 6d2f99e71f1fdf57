/* criteria.h - what a run's output must hold for it to count: its metrics and `expect`. */
#pragma once

#include "agent/output/metric.h"

struct expectation {
    const char *source;
    struct pattern *pattern;
    bool forbidden;
};

struct criteria {
    LIST_OF(compiled_metrics, struct metric) metrics;
    struct outfile *files; /* one for each metric */
    LIST_OF(expectations, struct expectation) expectations;
};

/* What a run has left to be judged. */
struct run_evidence {
    struct excerpt output, errors;
    const char *directory;
    int ranks;
};

/* What a run has shown so far. The lists grow in the arena. */
struct findings {
    struct arena *arena;
    struct named_number_list metrics, ticks;
    struct warning_list warnings;
};
#define findings_set(findings, ...) set_number((findings)->arena, &(findings)->metrics, __VA_ARGS__)
#define findings_warn(findings, ...)                                                               \
    add_warning((findings)->arena, &(findings)->warnings, __VA_ARGS__)

/* The criteria start as {0}, point into the spec, and have to be freed even on failure. */
int criteria_compile(const struct spec *spec, const struct placeholders *placeholders,
                     struct arena *arena, struct criteria *criteria, struct error *err);
void criteria_free(struct criteria *criteria);

/* To be called right before the run, so that what files held earlier does not count. */
void criteria_note_files(struct criteria *criteria, const char *directory);
/* Fails with the first reason why the run is no success. */
int criteria_judge(const struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings, struct error *err);
