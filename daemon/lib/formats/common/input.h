/* input.h - what every reader gets: the text, the user's options, and the paths to rewrite. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"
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

/* A copy of a path, or of a command's text, with the path maps applied. The caller frees it. */
char *import_map_paths(const struct import *import, const char *text);
/* The same for text that a shell will read, where a new prefix may need quotes. */
char *import_map_script(const struct import *import, const char *script);
/* Applies the path maps throughout a normalised definition. */
void import_map_definition(const struct import *import, json_object *definition);
