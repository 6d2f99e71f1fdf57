/* files.h - the user's texts that a plan takes with it. */
#pragma once

#include "campaign/table.h"
#include "model/common.h"

/* Templates and job scripts. The maps go from a path, as the definition has it, to a text. */
struct stored_files {
    const char *base;
    struct named_text_list recalled; /* those of the revision that runs again */
    struct arena *arena;
    struct named_text_list used;
    struct counts places; /* in `used` */
};

/* As the `read_file` of struct surroundings. The text has no BOM, and ends its lines in LF. */
const char *stored_files_read(struct stored_files *files, const char *path, struct error *err);
