/* recording.h - seconds by call stack. Every tool's reports are read into a struct recording, which
 * starts as BLANK(recording). */
#pragma once

#include "core/profile/tally.h"

enum { DEEPEST_STACK = 128, LONGEST_FRAME_NAME = 400 };

#define AUTO_RECORDING __attribute__((cleanup(recording_free)))
void recording_free(struct recording *recording);

/* The frame's number. Takes any bytes; a function that is NULL is named after its module. */
size_t recording_frame(struct recording *recording, const char *function, const char *module);
/* Returns the stack's position. `frames` begin with the innermost. */
size_t stacks_add(struct tally *stacks, const size_t *frames, size_t depth, double seconds);
/* For a tool that gives no callers. */
void recording_add_function(struct recording *recording, const char *function, const char *module,
                            double seconds);

/* "4 0 2", and back. A key is read as far as its numbers are below `frame_count`, and they are
 * then replaced by those in `renumbered`, unless that is NULL. */
char *stack_key(const size_t *frames, size_t depth);
size_t stack_parse(const char *key, size_t frame_count, const size_t *renumbered,
                   size_t frames[DEEPEST_STACK]);
/* "MODULE\tFUNCTION", and back. */
char *frame_key(const struct code_name *code);
struct code_name frame_parse(struct arena *arena, const char *key);

/* Seconds to the microsecond, which keeps JSON short. */
double profile_round(double seconds);
