/* recording.h - seconds by call stack. Every tool's reports are read into a struct recording, which
 * starts as BLANK(recording). */
#pragma once

#include "model/profiling.h"

/* A tally starts as {0}, and keeps its texts in the order of their first appearance. One that was
 * decoded lies in its arena, and can only be read. */
#define AUTO_TALLY __attribute__((cleanup(tally_free)))
/* Returns the position in `sums`, which is the last if the key is new. */
size_t tally_add(struct tally *tally, const char *key, double amount);
/* The same, but lends the sum until the next key is added. */
double *tally_sum(struct tally *tally, const char *key);
/* The positions, largest sum first. The caller frees them. */
size_t *tally_order(const struct tally *tally);
void tally_free(struct tally *tally);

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

/* Undoes what Fortran compilers and the linker do to a name, which perf leaves alone:
 * "__heat_MOD_step" is "heat::step". The caller frees the result. */
char *symbol_demangle(const char *symbol);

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
