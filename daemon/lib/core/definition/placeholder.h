/* placeholder.h - fill in {{name}} and {{name:raw}}.
 * Values are inserted once and never scanned again. Braces around anything that is not a name,
 * such as {{.Id}}, are ordinary text, and {{{{ stands for {{. */
#pragma once

#include "model/spec.h"

/* What names stand for. Placeholders whose value is NULL here are errors. */
struct placeholders {
    struct named_text_list values; /* a configuration's own */
    const char *repetition;        /* these two change from run to run */
    const char *run_dir;
};

enum text_kind {
    TEXT_PLAIN,   /* a path, an argument, a variable's value */
    TEXT_SHELL,   /* values are quoted to suit the place where they stand */
    TEXT_PATTERN, /* values match themselves */
};

/* The caller frees the result. NULL for an unknown name, with a message, which starts with `file`
 * and the line if the text is a whole file. */
char *placeholder_expand_file(const char *text, const char *file, enum text_kind kind,
                              const struct placeholders *placeholders, struct error *err);
#define placeholder_expand(text, ...) placeholder_expand_file(text, NULL, __VA_ARGS__)

/* Whether the text, which may be NULL, has the placeholder `name`. */
bool text_uses(const char *text, const char *name);
/* Whether any text in it does, at any depth. */
bool spec_uses(const struct spec *spec, const char *name);

/* A copy that expands to exactly `text`. The caller frees it. */
char *placeholder_escape(const char *text);
