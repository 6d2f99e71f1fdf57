/* ranges.h - several values of a parameter, written as a range. The arithmetic is decimal and
 * exact, so that steps of 0.1 give 0.3 and reach their end. */
#pragma once

#include "campaign/error.h"
#include "campaign/text.h"

enum { MOST_VALUES_IN_RANGE = 100000 };

/* As the user wrote them. `step` and `times` may be NULL. */
struct range {
    const char *from, *to, *step, *times;
};

int range_expand(struct range range, struct strings *values, struct error *err);

/* Reads sizes and ranges of them, such as "1, 2 4..64x2" or "1-4". A word that is no range is
 * passed on as it is. */
int range_split_sizes(const char *text, struct strings *values, struct error *err);

/* Whether the text of another parameter stands for several numbers, as "1..4" and "1, 2, 4" do. A
 * grid such as 2,2,2 and a list of CPUs such as 0-7 are single values. */
bool range_is_meant(const char *text);
/* Reads numbers and ranges with commas between them. Returns 0, and adds none, for other text. */
int range_split_numbers(const char *text, struct strings *values, struct error *err);
/* Whether it has the dots of a range, even of one that cannot be read, such as 1K..4K or a..z. */
bool range_has_dots(const char *text);
/* Whether it is a range with a space where the + of its step belongs, as URLs make of it. */
bool range_lost_plus(const char *text);
/* How to write what a text with such dots may have meant. */
const char *range_advice(const char *text);
/* Whether a reader could take the text for several values. */
bool range_is_suggested(const char *text);
