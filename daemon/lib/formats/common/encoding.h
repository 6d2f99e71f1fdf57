/* encoding.h - a text file as editors save it, in the one form that the readers take. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* Appends the bytes as UTF-8 with LF line ends, and with no byte order mark and no NUL. They may
 * be UTF-8, UTF-16 with its mark or, with an entry in `warnings`, Latin-1. */
int encoding_decode(const char *bytes, size_t length, const char *file, json_object *warnings,
                    struct text *decoded, struct error *err);

/* Drops the ``` that ends a text copied from Markdown. The one that opens it passes for a title. */
void encoding_drop_fence(struct text *text);

/* The start of the next line, or the end of the text. */
const char *line_after(const char *at);
