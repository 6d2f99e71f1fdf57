/* metric.h - the kinds of metric: built in, single, and families. */
#pragma once

#include "core/syntax/pattern.h"
#include "model/settings.h"

/* Every run has the first three, so only those can be the primary. The others need a launcher. */
enum { LEADING_METRICS = 3 };
extern const struct metric_traits_list built_in_metrics;

/* Of one family. */
enum { MOST_MEMBERS = 1000 };

/* It has a group `name` beside a value, or several named groups that are values. */
bool pattern_is_family(const struct pattern *pattern);
/* One of its steps is a star. [*] stands for the items of a list, which are several matches. */
bool path_is_family(const char *path);
/* `values` fill in its placeholders. */
bool metric_is_family(const struct metric_definition *metric, struct named_text_list values);

/* The MEMBER of a name FAMILY.MEMBER, or NULL. */
const char *member_of(const char *name, const char *family);
/* The definition that gives this metric or member, or NULL. */
const struct metric_definition *metric_giving(const struct spec *spec, const char *name);
/* Whether both take the metric or member from the same place in the same way, whatever its unit. */
bool metric_is_read_alike(const struct spec *spec, const struct spec *other, const char *name);
/* It borrows the name. */
struct metric_traits member_traits(const struct metric_traits *family, const char *name);

/* Whether the two definitions give the same values for any output. */
bool metric_gives_same_values(struct metric_definition one, struct metric_definition other);
