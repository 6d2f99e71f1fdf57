/* metric.h - one sample from the matches of a metric's pattern. */
#pragma once

#include "agent/output/log.h"
#include "agent/output/number.h"
#include "core/definition/placeholder.h"

/* A definition with its placeholders filled in. */
struct metric {
    const struct metric_definition *definition;
    const char *source; /* of the pattern */
    struct pattern *pattern;
    const char *from; /* stdout, stderr or a path */
};

/* The caller destroys the pattern. */
int metric_compile(const struct metric_definition *definition,
                   const struct placeholders *placeholders, struct arena *arena,
                   struct metric *metric, struct error *err);

/* Counts the matches after those skipped. ERROR_NOT_FOUND if there is none; ERROR_INVALID if one
 * that the sample depends on is no number. */
int metric_measure(const struct metric *metric, struct excerpt output,
                   struct printed_number *sample, int64_t *matches, struct error *err);
