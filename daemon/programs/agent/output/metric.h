/* metric.h - one sample from the matches of a metric's pattern. */
#pragma once

#include "agent/output/log.h"
#include "agent/output/number.h"
#include "core/definition/placeholder.h"

struct metric {
    char *name;
    char *source; /* of the pattern */
    struct pattern *pattern;
    char *from; /* stdout, stderr or a path */
    enum take take;
    int64_t skip;
    double resolution; /* NAN for the last printed digit */
    bool optional;
};

/* `definition` is its entry in a spec. The metric has to be freed even on failure. */
int metric_compile(const char *name, json_object *definition, const struct bindings *bindings,
                   struct metric *metric, struct error *err);
void metric_free(struct metric *metric);

/* Counts the matches after those skipped. ERROR_NOT_FOUND if there is none; ERROR_INVALID if one
 * that the sample depends on is no number. */
int metric_measure(const struct metric *metric, struct excerpt output, struct reading *sample,
                   int64_t *matches, struct error *err);
