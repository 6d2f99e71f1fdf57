/* yaml_writer.h - write YAML that people like to read, and that reads back exactly. */
#pragma once

#include "core/definition/schema.h"

/* Writes a normalised definition in the schema's order, with its shorthands. The schema decides
 * the types, so no text is quoted for looking like a number.
 * The caller frees the result. NULL if some text is not UTF-8. */
char *yaml_write_definition(json_object *definition, struct error *err);
