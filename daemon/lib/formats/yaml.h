/* yaml.h - between YAML, and so JSON too, and documents (core/definition/document.h). */
#pragma once

#include "campaign/json.h"

/* Places are "FILE:LINE". NULL, with such a place and a remedy, on failure. Lines of prose above
 * the first key are taken for a title and left out, with an entry in `warnings`. */
json_object *yaml_read_file(const char *bytes, size_t length, const char *file,
                            json_object *warnings, struct error *err);

/* Reads a file that is a map of settings, or has nothing but comments. */
json_object *yaml_read_settings(const char *bytes, size_t length, const char *file,
                                struct error *err);

/* Reads a value from a command line: a list or map in brackets, else the text as it is.
 * All its nodes get the one place. */
json_object *yaml_read_value(const char *text, const char *place, struct error *err);

/* Writes a normalised definition in the schema's order, with its shorthands. The schema decides
 * the types, so no text is quoted for looking like a number.
 * The caller frees the result. NULL if some text is not UTF-8. */
char *yaml_write_definition(json_object *definition, struct error *err);
