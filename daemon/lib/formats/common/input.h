/* input.h - what every reader gets: the text, the user's options, and the paths to rewrite. */
#pragma once

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "model/plan.h"

enum import_mode {
    MODE_NONE,
    MODE_STABILITY,
    MODE_SCALABILITY,
    MODE_WEAK,
    MODE_COMPARE,
    MODE_PROFILE,
    MODE_COUNT,
};

/* As users write them; NULL for MODE_NONE. */
extern const char *const import_mode_names[MODE_COUNT];

struct import {
    const char *bytes; /* as encoding_decode leaves them, and ending in a NUL */
    size_t length;
    const char *file;      /* its name in places and messages */
    const char *directory; /* the user's current one, absolute; or NULL */
    enum import_mode mode;
    struct strings path_maps; /* OLD=NEW */
    json_object *overrides;   /* a list of KEY=VALUE, or NULL */
    const char *program;      /* the one that is to replace the file's, or NULL */
    json_object *warnings;

    /* Appends a file that the source names, such as a job script. The path is already mapped,
     * and a relative one starts at the user's current directory. */
    int (*read_file)(void *context, const char *path, struct text *contents, struct error *err);
    void *context;
};

#define IMPORT_FORMATS                                                                             \
    "the formats are campaign files (YAML or JSON), MAQAO ONE View configurations (Lua, JSON or "  \
    "a report's table), VTune workloads, projects and result directories, and Trace Collector "    \
    "protocols and configurations"

/* Whether a list of KEY=VALUE has this key. */
bool import_sets(json_object *overrides, const char *key);

/* An ERROR_INVALID that starts with "FILE:LINE". Evaluates to -1. */
#define refuse_line(err, file, line, ...)                                                          \
    (error_record(err, ERROR_INVALID, __VA_ARGS__),                                                \
     error_prefix(err, "%s:%zu", file, (size_t)(line)))

/* Appends the bytes as UTF-8 with LF line ends, and with no byte order mark and no NUL. They may
 * be UTF-8, UTF-16 with its mark or, with an entry in `warnings`, Latin-1. */
int encoding_decode(const char *bytes, size_t length, const char *file, json_object *warnings,
                    struct text *decoded, struct error *err);

/* Drops the ``` that ends a text copied from Markdown. The one that opens it passes for a title. */
void encoding_drop_fence(struct text *text);

/* The start of the next line, or the end of the text. */
const char *line_after(const char *at);

/* Lends the map under `key`, which is added if it is not there. */
json_object *document_within(json_object *map, const char *key, const char *place);
/* Sets a text, or appends it to a list, and lends it. `path` is a key, or PARENT.KEY. */
json_object *document_set(json_object *map, const char *path, const char *place, const char *text);
json_object *document_add(json_object *map, const char *path, const char *place, const char *text);

/* A copy with the path maps applied, which the caller frees. For a shell, it may need quotes. */
char *import_map_paths(const struct import *import, const char *text, bool for_shell);
/* Applies them throughout a normalised definition. */
void import_map_definition(const struct import *import, json_object *definition);
