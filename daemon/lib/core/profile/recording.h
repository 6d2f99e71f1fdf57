/* recording.h - what a profiler saw of one rank, or of one node's ranks together: seconds by call
 * stack. Every tool's reports are read into this. */
#pragma once

#include "core/profile/tally.h"

enum { DEEPEST_STACK = 128, LONGEST_FRAME_NAME = 400 };

struct recording {
    /* What the tool knows of: rank, host, ranks (how many it stands for; 1 if absent), elapsed,
     * samples, lost, user_only, and the maps `counters` and `summary` from names to numbers. */
    json_object *facts;
    struct tally frames; /* "MODULE\tFUNCTION" */
    struct tally stacks; /* positions in `frames`, innermost first, as in "4 0 2" */
};

#define AUTO_RECORDING __attribute__((cleanup(recording_free)))

struct recording recording_create(void);
void recording_free(struct recording *recording);

/* The frame's number. Takes any bytes; a function that is NULL is named after its module. */
size_t recording_frame(struct recording *recording, const char *function, const char *module);
/* Returns the stack's position. `frames` begin with the innermost. */
size_t recording_add(struct recording *recording, const size_t *frames, size_t depth,
                     double seconds);
/* For a tool that gives no callers. */
void recording_add_function(struct recording *recording, const char *function, const char *module,
                            double seconds);

/* The facts, with `frames` as a list and `stacks` as a map. */
json_object *recording_to_json(const struct recording *recording);

/* The key of a stack, and back. A key is read as far as its numbers are below `frame_count`. */
char *stack_key(const size_t *frames, size_t depth);
size_t stack_parse(const char *key, size_t frame_count, size_t frames[DEEPEST_STACK]);
/* Adds `name` and `module` from the key of a frame. */
void frame_describe(json_object *entry, const char *key);
/* The key of such an entry. */
char *frame_key(json_object *entry);
