/* quantity.h - read the quantity that a group has captured, or a part of which it has: whole, with
 * its sign, and in the metric's unit. What could be read in two ways is refused. No I/O. */
#pragma once

#include "campaign/arena.h"
#include "core/syntax/pattern.h"

struct quantity {
    double value;
    double tick;       /* what its last digit is worth */
    bool is_converted; /* it is not what the captured digits say by themselves */
    bool is_rate;      /* by the output, which matters only without a `unit` */
    const char *base;  /* what it is in without a `unit`: see unit_base; NULL if it is bare */
    /* Of a unit that stands apart from the very digits that were captured, in the base; else 0. */
    double scale;
    size_t end; /* where it ends in the text */
};

struct quantity_reader;

/* For the group of this name in a pattern or, for NULL, the one that gives a single value. Without
 * a `source`, for scalars. It borrows its texts, and grows in the arena. Without a `unit`,
 * quantities go to the base unit, or stay in the one that the pattern spells. */
struct quantity_reader *quantity_reader_new(struct arena *arena, const char *source,
                                            const char *group, const char *unit);

/* `value` lies within `text`, and so does the capture of the group `unit` unless it has none. */
int quantity_read(struct quantity_reader *reader, struct pattern_match text,
                  struct pattern_match value, struct pattern_match unit, struct quantity *quantity,
                  struct error *err);

/* The keys that lead to it, with dots between them, are labels: they may name the unit. */
int quantity_read_scalar(struct quantity_reader *reader, const char *keys,
                         struct pattern_match scalar, struct quantity *quantity, struct error *err);

/* Whether these stars, which only groups_widened would capture, are a banner's. */
bool quantity_is_ornament(const struct quantity_reader *reader, struct pattern_match text,
                          struct pattern_match value);
