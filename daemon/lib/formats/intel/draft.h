/* draft.h - a campaign's document under construction, as Intel's files are translated. */
#pragma once

#include "campaign/arena.h"
#include "formats/common/input.h"

struct draft {
    const struct import *import;
    json_object *document;
    struct arena *arena; /* for all else */
    struct error *err;
    size_t line; /* of the source: the place of what is added, warned of or refused next */
};

/* As document_set and document_add. A NULL value is left out. */
#define draft_set(draft, path, value) draft_write(draft, document_set, path, value)
#define draft_add(draft, path, value) draft_write(draft, document_add, path, value)
void draft_write(struct draft *draft, __typeof__(document_set) *write, const char *path,
                 const char *value);
/* Sets `command` so that the program gets exactly these words. */
void draft_set_command(struct draft *draft, char *const *words);
/* Asks for the profiler, and lets the campaign run where it is missing. */
void draft_set_profiler(struct draft *draft, const char *tool);

void draft_warn(struct draft *draft, const char *code, const char *format, ...) PRINTF_LIKE(3);
#define draft_refuse(draft, ...)                                                                   \
    refuse_line((draft)->err, (draft)->import->file, (draft)->line, __VA_ARGS__)

LIST_OF(split_words, char *);

/* Splits a line as Intel's tools do. Only double quotes count: a backslash is an ordinary
 * character, as in Windows paths. Returns false if a quote is never closed. */
bool words_split(struct arena *arena, const char *line, struct split_words *words);
