/* printed.h - the steps by which quantity.c finds the whole of what a group has captured. */
#pragma once

#include "campaign/arena.h"
#include "core/syntax/groups.h"
#include "core/syntax/unit.h"
#include "core/syntax/words.h"

#include <stdint.h>

/* No step looks further than this from the capture, so a match costs the same on any line. */
enum { REACH = 200 };

/* A capture, in the text around it. */
struct site {
    const char *begin, *end;
    const char *from, *to;
    const struct group_hints *hints;
};

/* A NUL stands for what lies outside. */
static inline char peek(const struct site *site, const char *at, ptrdiff_t distance)
{
    bool inside = distance >= site->begin - at && distance < site->end - at;
    return (char)(inside ? at[distance] : '\0');
}

static inline const char *skip_blanks(const struct site *site, const char *at)
{
    while (at < site->end && is_blank(*at))
        at++;
    return at;
}

static inline const char *back_over_blanks(const struct site *site, const char *at)
{
    while (at > site->begin && is_blank(at[-1]))
        at--;
    return at;
}

/* Kept as digits and a power of ten, so that 950 ms is the very number that 0.95 s is. */
struct decimal {
    double digits;
    int exponent;
};

struct amount {
    const char *start, *end; /* without its sign */
    struct decimal value, tick;
    bool is_integer;
};

/* ---- surroundings.c: the words of the line ---- */

/* The length of `text` if it stands at `at`, or ends there; else 0. */
size_t site_has(const struct site *site, const char *at, const char *text);
size_t site_has_before(const struct site *site, const char *at, const char *text);
const char *line_start(const struct site *site, const char *at);
const char *line_end(const struct site *site, const char *at);
bool line_has_word(const struct site *site, const char *words);
/* The word that introduces the number at `at`, over blanks and a : or =. */
bool follows_word(const struct site *site, const char *at, const char *words);
/* As the digits of fft3d, stencil_2d and node-1 are. */
bool is_tail_of_word(const struct site *site, const char *digits);
extern const char time_words[], index_words[], count_words[], statistic_words[];

/* Quotes the words that hold the capture, before the reason. */
int site_refuse(const struct site *site, struct error *err, const char *format, ...) PRINTF_LIKE(3);
#define AS_IT_STANDS                                                                               \
    "or, if its digits alone are the value in the metric's unit, put (?<unit>) after the group"

/* ---- numeral.c ---- */

double decimal_value(struct decimal decimal);
/* The longest at `start`, without digit groups. */
bool numeral_at(const struct site *site, const char *start, struct amount *numeral);
/* The one that has the first digit of the capture. Returns 1 if it is hexadecimal. */
int numeral_around(const struct site *site, struct amount *numeral, struct error *err);
/* Where the amount starts with its sign, if it has one. */
const char *numeral_sign(const struct site *site, const struct amount *amount, bool *is_negative);

/* ---- digit_groups.c ---- */

/* Extends the numeral over the groups of its digits, as in 1,234.5. */
int digit_groups_join(const struct site *site, struct amount *numeral, struct error *err);

/* ---- bond.c: whether two numbers that look like parts of a duration are that ---- */

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };
enum bond { BOND_NONE, BOND_DOUBTFUL, BOND_FIRM };

/* A number and its unit of time. */
struct part {
    struct amount amount; /* ends after the unit */
    const char *word;
    double seconds; /* in the unit */
};

/* `later` has the lesser unit. `is_first` says that no part precedes `earlier`. */
enum bond bond_of_parts(const struct site *site, const struct part *earlier,
                        const struct part *later, bool is_first);

/* Fields between colons. */
struct clock {
    struct amount fields[4];
    int count;
    bool is_padded, is_in_range; /* after the first field: two digits, and less than 60 */
};

/* `numeral` is the field that has been captured, and `unit` the seconds in a word after them. */
enum bond bond_of_fields(const struct site *site, const struct unit *wanted,
                         const struct clock *clock, const struct amount *numeral, double unit);

/* ---- duration.c ---- */

/* The seconds at `start` in 0m1,307s, where the comma can only be a decimal one. */
bool seconds_with_comma(const struct site *site, const char *start, struct amount *seconds);

/* If the numeral is a part of a clock or of a duration in several units, makes it all of that in
 * seconds, and returns 1. `wanted` is the metric's unit, or NULL. */
int duration_around(const struct site *site, const struct unit *wanted, struct amount *numeral,
                    struct error *err);

/* ---- printed_unit.c, label.c and distant_unit.c ---- */

enum { LONGEST_PHRASE = 80, PHRASES = 8, PLAIN_LABELS = 1024 };

/* What some words of the output say of the unit. */
struct phrase {
    char text[LONGEST_PHRASE];
    size_t length;
    bool is_set;
    size_t start, end; /* of the unit within them */
    struct unit unit;
    enum unit_fit fit;
    double factor;
    const char *base; /* see struct quantity */
    bool is_weak;     /* it is as often something else, like "min" or "h" */
    bool is_spelt;    /* by the pattern */
    bool is_doubted;  /* in a label */
    bool is_rate;
};

/* Lines repeat themselves, so each phrase is worked out once. */
struct lexicon {
    const struct unit *wanted; /* or NULL */
    const char *wanted_name, *source;
    struct arena *arena; /* in which each of the rest is made when it is first needed */
    struct phrase *following, *labels, *brackets, *named;
    uint64_t *plain; /* hashes of labels without a unit, of which tables have many */
};

/* Its place among `known`. It is not set unless it was there. */
struct phrase *phrase_among(struct lexicon *lexicon, struct phrase **known, const char *text,
                            size_t length);
/* Fills in the rest from `start` and `end`. */
void phrase_weigh(const struct lexicon *lexicon, struct phrase *phrase);

/* Of a text that should be a unit and nothing else. */
const struct phrase *phrase_of_unit(struct lexicon *lexicon, const char *text, size_t length);

struct conversion {
    double factor;
    const char *end; /* of the unit, if it follows */
    bool has_unit;   /* more than a prefix */
    bool is_rate;
    const char *base; /* see struct quantity */
};

/* From the words after the amount. `named` is where the pattern's group `unit` starts, or NULL. */
int unit_after(struct lexicon *lexicon, const struct site *site, const struct amount *amount,
               const char *named, struct conversion *conversion, struct error *err);
/* From the words before it, as in "Time (ms): 12". */
int unit_before(struct lexicon *lexicon, const struct site *site, const char *start,
                struct conversion *conversion, struct error *err);
/* From further along the line, as in "3.2 | 3.4 MB" and "1.21,msec". */
int unit_further_on(struct lexicon *lexicon, const struct site *site, const struct amount *amount,
                    struct conversion *conversion, struct error *err);
int refuse_unit(const struct lexicon *lexicon, const struct site *site, const char *unit,
                size_t length, struct error *err);
