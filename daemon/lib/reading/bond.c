/* bond.c - 1m 3.00s is one duration, but "fft3d 1.5 s" and "calls 100 min 0.12 s" have a label and
 * a time, and "rank 3:12.5" has two fields: see printed.h. */
#include "reading/printed.h"

#include <math.h>
#include <string.h>

/* Fields of a fixed width pad a part with blanks; columns have more. */
enum { PADDING = 2, PADDING_OF_WORDS = 4 };

/* After these, "m" is metres or millions. */
static const char length_words[] =
    "n size dx dy dz h length width height depth radius distance spacing "
    "res resolution grid mesh";

/* As in 12:30:45 and 1,200. */
static bool is_tail_of_number(const struct site *site, const char *digits)
{
    return is_one_of(peek(site, digits, -1), ":-/,x") && is_digit(peek(site, digits, -2));
}

/* What the pattern says of two numbers, of which one ends at `end` and the next starts at `start`.
 * It knows only those beside the group. */
static enum neighbour neighbour_between(const struct site *site, const char *end, const char *start)
{
    if (end <= site->from && site->from <= start)
        return site->hints->before;
    return end <= site->to && site->to <= start ? site->hints->after : NEIGHBOUR_UNKNOWN;
}

/* The unit is the next smaller one, and there is less of it than makes one of the larger. */
static bool is_next_part(const struct part *earlier, const struct part *later)
{
    double ratio = round(earlier->seconds / later->seconds);
    bool is_adjacent =
        earlier->seconds <= 1 ? ratio == 1000 : ratio == 60 || ratio == 24 || ratio == 7;
    return is_adjacent && decimal_value(later->amount.value) <= ratio;
}

static size_t word_length(const struct part *part)
{
    return (size_t)(part->amount.end - part->word);
}

/* How many things on the line suggest that the first part is something else. */
static int signs_of_label(const struct site *site, const struct part *part, bool is_min)
{
    const char *start = part->amount.start;
    bool is_detached = is_blank(part->word[-1]);
    bool may_be_key = is_detached && (is_min || word_length(part) == 1);
    bool is_counted = follows_word(site, start, count_words) || is_tail_of_number(site, start) ||
                      (is_min && follows_word(site, start, index_words));
    return (may_be_key && is_counted) + (word_length(part) == 1 && *part->word == 'm' &&
                                         follows_word(site, start, length_words));
}

enum bond bond_of_parts(const struct site *site, const struct part *earlier,
                        const struct part *later, bool is_first)
{
    const char *end = earlier->amount.end;
    const char *start = later->amount.start;
    if (site->hints->has_parts || (site->from < end && start < site->to))
        return BOND_FIRM;
    bool is_regular = is_next_part(earlier, later);
    enum neighbour neighbour = neighbour_between(site, end, start);
    bool is_tail = is_first && is_tail_of_word(site, earlier->amount.start);
    if (end == start && !is_blank(earlier->word[-1]))
        return !is_tail ? BOND_FIRM : is_regular ? BOND_DOUBTFUL : BOND_NONE;
    bool is_min = word_listed(earlier->word, word_length(earlier), "min");
    bool is_in_words =
        word_length(earlier) > 3 || word_listed(earlier->word, word_length(earlier), "day");
    ptrdiff_t gap = start - back_over_blanks(site, start);
    if (is_tail || neighbour == NEIGHBOUR_LABEL || (gap > PADDING && !is_in_words))
        return BOND_NONE;
    /* Hardly anyone prints 12 ms 340 us for one time, and "5 s 250 ms per step" has two. */
    if ((is_first && earlier->seconds < 1 && is_blank(earlier->word[-1])) ||
        (later->seconds < 1 && site_has(site, later->amount.end, " per ")))
        return BOND_NONE;
    bool may_be_minimum = is_min && line_has_word(site, statistic_words);
    if (is_min && neighbour == NEIGHBOUR_WORD && is_first &&
        (may_be_minimum || !follows_word(site, earlier->amount.start, time_words)))
        return BOND_NONE;
    int signs = (neighbour != NEIGHBOUR_UNKNOWN) + may_be_minimum +
                (is_first ? signs_of_label(site, earlier, is_min) : 0);
    if (signs + !is_regular > 1)
        return BOND_NONE;
    bool is_odd = gap > (is_in_words ? PADDING_OF_WORDS : 1) || (is_first && earlier->seconds < 1);
    return signs || !is_regular || is_odd ? BOND_DOUBTFUL : BOND_FIRM;
}

/* Of the first field, as the 3 of "rank 3:12.5". */
static enum bond bond_of_index(const struct site *site, const struct clock *clock)
{
    const char *start = clock->fields[0].start;
    const char *second = clock->fields[1].start;
    if (site->hints->has_parts || (site->from < second && second < site->to))
        return BOND_FIRM;
    enum neighbour neighbour = neighbour_between(site, clock->fields[0].end, second);
    if (is_tail_of_word(site, start) || neighbour == NEIGHBOUR_LABEL)
        return BOND_NONE;
    bool is_index = is_blank(peek(site, start, -1)) && follows_word(site, start, index_words) &&
                    !is_one_of(peek(site, back_over_blanks(site, start), -1), ":=") &&
                    !follows_word(site, start, "cpu gpu run");
    if (!is_index)
        return BOND_FIRM;
    bool is_parted = site->from == second ? site->hints->colon_before : site->hints->colon_after;
    bool is_clock_like = *clock->fields[clock->count - 1].start == '0' || clock->count > 2;
    return !is_parted && is_clock_like && clock->is_padded ? BOND_DOUBTFUL : BOND_NONE;
}

enum bond bond_of_fields(const struct site *site, const struct unit *wanted,
                         const struct clock *clock, const struct amount *numeral, double unit)
{
    const char *start = clock->fields[0].start;
    const struct amount *last = &clock->fields[clock->count - 1];
    const struct group_hints *hints = site->hints;
    bool is_regular = clock->is_padded && clock->is_in_range;
    enum bond first = bond_of_index(site, clock);
    if (first != BOND_FIRM)
        return first;
    if (hints->has_parts || memchr(site->from, ':', (size_t)(site->to - site->from - 1)))
        return clock->is_in_range && clock->count < 4 ? BOND_FIRM : BOND_DOUBTFUL;
    if (unit > 0 && unit < 1)
        return BOND_NONE;
    /* The pattern has a colon beside the group, after a time stamp perhaps. */
    bool is_parted = (hints->colon_before && numeral->start > start) ||
                     (hints->colon_after && numeral->end < last->end);
    if (is_regular && clock->count < 4 && (clock->count > 2 || *last->start == '0'))
        return is_parted && clock->count == 2 ? BOND_DOUBTFUL : BOND_FIRM;
    if (is_regular && clock->count == 4)
        return BOND_DOUBTFUL;
    if (wanted && wanted->top.dimension != DIMENSION_TIME)
        return BOND_NONE;
    if (is_parted)
        return is_regular && follows_word(site, start, time_words) ? BOND_DOUBTFUL : BOND_NONE;
    bool is_of_time = wanted || line_has_word(site, time_words);
    if (is_regular)
        return is_of_time || !last->is_integer ? BOND_FIRM : BOND_DOUBTFUL;
    if (!is_of_time || (numeral->start == last->start && !clock->is_in_range && clock->count == 2))
        return BOND_NONE;
    /* 0:1:5 is a clock, but 12:30:1.5 may be a time stamp and a time. */
    bool is_mixed = clock->fields[1].end - clock->fields[1].start == 2 && !last->is_integer;
    return clock->count == 3 && clock->is_in_range && !is_mixed ? BOND_FIRM : BOND_DOUBTFUL;
}
