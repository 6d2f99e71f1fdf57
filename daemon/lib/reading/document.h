/* document.h - the values at a path in JSON or YAML, read as a stream in bounded memory. */
#pragma once

#include "reading/excerpt.h"

/* `member` joins the keys that the path's stars stand for. */
typedef void scalar_taker(void *context, const char *member, char *scalar, size_t length);

/* The text is YAML, or has JSON values that each start a line, among any other lines.
 * ERROR_NOT_FOUND if nothing is at the path, with what there is instead. */
int document_select(struct excerpt text, const char *path, scalar_taker *take, void *context,
                    struct error *err);
