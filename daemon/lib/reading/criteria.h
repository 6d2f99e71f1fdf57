/* criteria.h - what a run must show for it to count: its exit status, `expect` and its metrics.
 * The agent, `reread` and `--sample` all read through here. */
#pragma once

#include "confined/expression.h"
#include "model/run.h"
#include "reading/findings.h"
#include "reading/metric.h"

struct expectation {
    const char *source;
    struct pattern *pattern;
    bool forbidden; /* of `expect.absent`, or of `expect.ranks.unless` */
};

struct criteria {
    const struct spec *spec;
    LIST_OF(compiled_metrics, struct metric) metrics;
    LIST_OF(expectations, struct expectation) expectations;
    struct expectations rank_patterns;
    struct evaluator evaluator;
};

/* What a run wrote to one file. */
struct result_text {
    const char *name; /* as a `from` has it or its wildcard gives it; NULL stands for any */
    struct excerpt part;
    const struct error *fault; /* unless NULL, why there is no part */
    int64_t unsure; /* the bytes before the part that may be the run's too, or UNSURE_ANYWHERE */
    struct excerpt earlier;    /* what the file held, if the run may have carried that over */
    bool may_be_anew, is_late; /* see struct kept_text */
};
LIST_OF(result_texts, struct result_text);

/* What a run has left to be judged. */
struct run_evidence {
    struct excerpt output, errors;
    struct result_texts files;
    int ranks;    /* 0 if that is unknown */
    int launched; /* those that each program had to work with; 0 if that is unknown */
    int exit_status;
};

/* The criteria start as {0}, point into the spec, and have to be freed even on failure. */
int criteria_compile(const struct spec *spec, const struct placeholders *placeholders,
                     struct arena *arena, struct criteria *criteria, struct error *err);
void criteria_free(struct criteria *criteria);

/* Looks for `expect`, and reads each metric that the findings have no value of. A further call
 * reads only the files, for what the earlier ones did not find. */
void criteria_read(const struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings) __attribute__((nonnull));
/* Computes the expressions, for which the findings need the built-in metrics, and fails with the
 * first reason why the run is no success. */
int criteria_judge(struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings, struct error *err);

/* Whether the metric reads the result_text of this name. */
bool metric_names_file(const struct metric *metric, const char *name);
bool expect_accepts(const struct expect *expect, int exit_status);
