/* placeholder.h - fill in {{name}} and {{name:raw}}.
 * Values are inserted once and never scanned again. Braces around anything that is not a name,
 * such as {{.Id}}, are ordinary text, and {{{{ stands for {{. */
#pragma once

#include "campaign/json.h"

/* What names stand for. Placeholders whose value is NULL here are errors. */
struct bindings {
    json_object *values;    /* a configuration's own: name to text */
    const char *repetition; /* these two change from run to run */
    const char *run_dir;
};

enum text_kind {
    TEXT_PLAIN,   /* a path, an argument, a variable's value */
    TEXT_SHELL,   /* values are quoted to suit the place where they stand */
    TEXT_PATTERN, /* values match themselves */
};

/* The caller frees the result. NULL, with a message, for an unknown name. */
char *placeholder_expand(const char *text, enum text_kind kind, const struct bindings *bindings,
                         struct error *err);

/* The same for a whole file, whose name and line are put before a message. */
char *placeholder_expand_file(const char *text, const char *file, enum text_kind kind,
                              const struct bindings *bindings, struct error *err);

/* Whether any text in `value`, at any depth, has the placeholder `name`. */
bool placeholder_used(json_object *value, const char *name);

/* A copy that expands to exactly `text`. The caller frees it. */
char *placeholder_escape(const char *text);
