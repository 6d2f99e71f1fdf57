/* answer.h - a plan as the daemon stores it, and as a dry run shows it. Its configurations are
 * appended to `lines`, as JSON, so that the daemon need not hold them all as objects. */
#pragma once

#include "core/plan/plan.h"
#include "launch/preview.h"

/* Each configuration has two lines: its row, and its spec, which the daemon stores unparsed. */
json_object *answer_for_storing(const struct plan *plan, json_object *definition,
                                json_object *files, struct text *lines);
/* Each has one, which belongs in the answer's empty list of `configurations`. */
json_object *answer_for_dry_run(const struct plan *plan, json_object *definition,
                                struct preview *preview, struct text *lines, struct error *err);
