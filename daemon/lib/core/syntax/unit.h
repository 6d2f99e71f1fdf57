/* unit.h - units as programs print them and users name them: ms, GiB/s, Mflop/s, ns/day, steps. */
#pragma once

#include "campaign/arena.h"

#include <stdbool.h>
#include <stddef.h>

enum dimension {
    DIMENSION_THINGS, /* whatever is counted, and every word that is not known */
    DIMENSION_TIME,
    DIMENSION_BYTES,
    DIMENSION_BITS,
    DIMENSION_BITS_OR_BYTES, /* "Mb" is printed for either */
    DIMENSION_FLOP,
    DIMENSION_ENERGY,
    DIMENSION_POWER,
    DIMENSION_PERCENT,
};

/* One word of a unit. It borrows its text. */
struct measure {
    const char *word, *stem; /* the stem lacks the prefix, and is empty in "k" and in "Hz" */
    size_t length, stem_length;
    enum dimension dimension;
    double scale;
    bool is_known;
};

struct unit {
    struct measure top;
    double seconds;      /* that it is per, or 0 */
    struct measure item; /* what else it is per, if that has a length */
};

struct unit unit_parse(const char *text, size_t length);
/* The length of what could be a unit at the start of a text, as in "MB per second". */
size_t unit_extent(const char *text, size_t length);
size_t unit_word_extent(const char *text, size_t length);
/* The seconds in a word such as "min", or 0. */
double unit_seconds(const char *word, size_t length);
/* It is a prefix alone, such as "k" or "million". */
bool unit_is_prefix(const struct unit *unit);

enum unit_fit {
    FIT_NONE,  /* it is just a word */
    FIT_WRONG, /* it is a unit, but does not convert */
    FIT_LOOSE, /* only one of the two says what it is per, as with ms/step and s */
    FIT_EXACT,
};

/* Sets what a number in `from` is multiplied by. Without `to`, that leads to the base unit. */
enum unit_fit unit_convert(const struct unit *from, const struct unit *to, double *factor);
/* The name of that base unit, which lasts; "" for what is counted, or is per an item. */
const char *unit_base(const struct unit *unit);

/* The name of `scale` times that base unit, such as "kB", or NULL. */
const char *unit_multiple(const char *base, double scale, struct arena *arena);
/* How many of its base unit one of these is; 1 for NULL. */
double unit_scale(const char *name);
/* Their product, rounded so that printed digits come out as they were. */
double unit_rescale(double value, double factor);

/* The rest take names, which may be NULL. NAN unless the two fit exactly. */
double unit_factor(const char *from, const char *to);

enum rate_kind {
    RATE_NONE,
    RATE_OF_WORK,     /* GFLOP/s, cells/s: it grows with the machine */
    RATE_OF_PROGRESS, /* ns/day, steps/s: under weak scaling it stays the same */
    RATE_OF_A_PART,   /* MB/s/rank, GFLOPS/W: it stays the same under any scaling */
    RATE_UNKNOWN,
};
enum rate_kind unit_rate(const char *name);
enum rate_kind unit_rate_of(struct unit unit);
