/* computed.h - the metrics that an `expression` gives. */
#pragma once

#include "confined/expression.h"
#include "reading/findings.h"

/* Adds their values or misreadings. They may use each other in any order. `ranks` are those that
 * ran, or 0. */
void computed_add(struct evaluator *evaluator, const struct spec *spec, int ranks,
                  struct findings *findings);

/* Finds before any run what no values can mend: wrong syntax, an unknown name or a circle. On
 * failure it points `culprit` at the metric. */
int computed_check(struct evaluator *evaluator, const struct spec *spec,
                   const struct metric_definition **culprit, struct error *err);
