/* prometheus.h - write Prometheus's text format, version 0.0.4. */
#pragma once

#include "campaign/text.h"

/* Comes before a name's samples. One that ends in _total is a counter, and any other a gauge. */
void prometheus_describe(struct text *out, const char *name, const char *help);
/* Adds to a list of labels. The value may be any bytes, or NULL for none. */
void prometheus_label(struct text *labels, const char *name, const char *value);
/* Writes nothing for a value that is not finite. */
void prometheus_sample(struct text *out, const char *name, const char *labels, double value);
