/* draft.h - a campaign's document under construction, as Intel's files are translated. */
#pragma once

#include "formats/common/input.h"

struct draft {
    const struct import *import;
    json_object *document;
    size_t line; /* of the source: the place of what is added, warned of or refused next */
};

/* `path` is a key, or PARENT.KEY. A NULL value sets nothing. */
void draft_set(struct draft *draft, const char *path, const char *value);
/* Appends to the list at `path`. */
void draft_add(struct draft *draft, const char *path, const char *value);
/* Sets `command` so that the program gets exactly these words. */
void draft_set_command(struct draft *draft, char *const *words);
/* Asks for the profiler, and lets the campaign run where it is missing. */
void draft_set_profiler(struct draft *draft, const char *tool);

void draft_warn(struct draft *draft, const char *code, const char *format, ...) PRINTF_LIKE(3);
/* Evaluates to -1. */
#define draft_refuse(...) (draft_record_refusal(__VA_ARGS__), error_result())
void draft_record_refusal(const struct draft *draft, struct error *err, const char *format, ...)
    PRINTF_LIKE(3);

/* Splits a line as Intel's tools do. Only double quotes count: a backslash is an ordinary
 * character, as in Windows paths. Returns false if a quote is never closed. */
bool words_split(const char *line, struct strings *words);
