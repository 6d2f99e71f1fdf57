/* point.h - give one point of a sweep its sizes, and the placeholders that go with them. */
#pragma once

#include "core/plan/sweep.h"

/* Reads the sizes among the point's values, completes them there, and sees that they fit. */
int point_size(const struct sweep *sweep, struct point *point, struct error *err);

/* The values so far, with the sizes that follow from them if they are sound. An `exclude` may be
 * about to remove the point because they are not. */
struct named_text_list point_visible_values(const struct sweep *sweep,
                                            struct named_text_list values, struct arena *arena);

/* Fills the request's field from this key under `slurm`, unless that comes out empty. */
int read_request_key(struct key_scope *scope, const char *key, struct resource_request *request,
                     struct error *err);

/* Whether the size is a parameter or is derived. */
bool gives_size(json_object *definition, const char *name);
/* Whether the value of this name is a size, or stands where one is read. */
bool names_a_size(const struct sweep *sweep, const char *name);
