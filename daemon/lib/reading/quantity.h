/* quantity.h - read the number that a pattern has captured, as C and Fortran print them. No I/O.
 * A part of a number is never taken for the whole. */
#pragma once

#include "core/syntax/pattern.h"

struct printed_number {
    double value;
    double tick; /* what its last digit is worth */
};

/* `match` lies within `text`, and what surrounds it is looked at too: a capture that stops
 * short within a number stands for all of it. With `comma_separates`, a comma ends a number;
 * otherwise 1,234 is refused as ambiguous. The message quotes the text. */
int number_read(const char *text, size_t length, struct pattern_match match, bool comma_separates,
                struct printed_number *reading, struct error *err);

/* Whether a pattern shows, by a comma next to its group, that commas separate fields. */
bool number_comma_separates(const char *pattern);
