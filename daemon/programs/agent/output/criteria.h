/* criteria.h - what a run's output must hold for it to count: its metrics and `expect`. */
#pragma once

#include "agent/output/metric.h"
#include "agent/output/outfile.h"

struct expectation {
    char *source;
    struct pattern *pattern;
    bool forbidden;
};

struct criteria {
    struct metric *metrics;
    struct outfile *files; /* one for each metric */
    size_t metric_count;
    struct expectation *expectations;
    size_t expectation_count;
};

/* What a run has left to be judged. */
struct evidence {
    struct excerpt output, errors;
    const char *directory;
    int ranks;
};

/* Maps and a list that the judgement adds to. */
struct findings {
    json_object *metrics, *ticks, *warnings;
};

/* The criteria have to be freed even on failure. */
int criteria_compile(json_object *spec, const struct bindings *bindings, struct criteria *criteria,
                     struct error *err);
void criteria_free(struct criteria *criteria);

/* To be called right before the run, so that what files held earlier does not count. */
void criteria_note_files(struct criteria *criteria, const char *directory);
/* Fails with the first reason why the run is no success. */
int criteria_judge(const struct criteria *criteria, const struct evidence *evidence,
                   const struct findings *findings, struct error *err);
