/* files.h - the user's texts that a plan takes with it. */
#pragma once

#include "core/plan/plan.h"
#include "launch/preview.h"

/* Templates and job scripts. Both maps go from a path, as the definition has it, to a text. */
struct stored_files {
    const char *base;
    json_object *recalled; /* those of the revision that runs again, or NULL */
    json_object *used;
};

/* As the `read_file` of struct surroundings. The text has no BOM, and ends its lines in LF. */
json_object *stored_files_read(struct stored_files *files, const char *path, struct error *err);
