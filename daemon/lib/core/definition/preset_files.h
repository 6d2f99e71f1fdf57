/* preset_files.h - the files of a preset's program, as a definition's command shows them.
 * Each takes the definition as one variant sees it. */
#pragma once

#include "campaign/json.h"

/* Gives a new node for `from`, or NULL for the standard output. It fails if the command does not
 * show one place. `combines` if the primary metric is made of all steps that print it. */
int preset_locate_output(json_object *definition, json_object *preset, bool combines,
                         json_object **from, struct error *err);

/* A new node for `checkpoint`, or NULL if no run would continue from the one before it. */
json_object *preset_locate_checkpoint(json_object *definition, json_object *preset);
