/* duration.c - clocks, and durations in several units: see printed.h. */
#include "reading/printed.h"

#include <math.h>
#include <string.h>

enum { MOST_PARTS = 8, MINUTE = 60, HOUR = 3600, DAY = 86400 };

struct duration {
    struct amount amount;
    int parts;
    double unit;      /* the seconds in that of the last part */
    bool is_doubtful; /* its parts may be columns */
    bool has_min;     /* which may be a minimum */
    bool has_clock;
};

/* Fields between colons. */
struct clock {
    struct amount fields[4];
    int count;
    bool is_padded, is_in_range; /* after the first field: two digits, and less than 60 */
};

static void add_part(struct duration *duration, const struct amount *part, double unit)
{
    int shift = unit < 1 ? (int)lround(log10(unit)) : 0;
    double times = unit < 1 ? 1 : unit;
    struct decimal *sum = &duration->amount.value;
    struct decimal added = {part->value.digits * times, part->value.exponent + shift};
    int exponent = added.exponent < sum->exponent ? added.exponent : sum->exponent;
    sum->digits = decimal_value((struct decimal){sum->digits, sum->exponent - exponent}) +
                  decimal_value((struct decimal){added.digits, added.exponent - exponent});
    sum->exponent = exponent;
    duration->amount.tick = (struct decimal){times, part->tick.exponent + shift};
    duration->amount.end = part->end;
    duration->unit = unit;
    duration->parts++;
}

/* Capitals are prefixes, except between digits, as in 1H2M3S. */
static double seconds_in(const struct site *site, const char *word, size_t length)
{
    char letter = lower(peek(site, word, 0));
    bool is_packed = length == 1 && is_digit(peek(site, word, -1)) && letter != 'd' &&
                     (is_digit(peek(site, word, 1)) || is_letter(peek(site, word, -2)) ||
                      is_letter(peek(site, word, -3)));
    return unit_seconds(is_packed ? &letter : word, length);
}

/* The seconds in the unit at `*at`, which it moves past; or 0. */
static double take_unit(const struct site *site, const char **at)
{
    const char *word = *at + (peek(site, *at, 0) == ' ');
    size_t length = unit_word_extent(word, (size_t)(site->end - word));
    double seconds = seconds_in(site, word, length);
    if (seconds > 0)
        *at = word + length;
    return seconds;
}

static struct clock clock_at(const struct site *site, const char *at)
{
    struct clock clock = {.is_padded = true, .is_in_range = true};
    while (clock.count < 4 && is_digit(peek(site, at, 0))) {
        struct amount *field = &clock.fields[clock.count];
        numeral_at(site, at, field);
        if (clock.count++) {
            clock.is_padded &= is_digit(peek(site, at, 1)) && !is_digit(peek(site, at, 2));
            clock.is_in_range &= decimal_value(field->value) <= MINUTE;
        }
        if (!field->is_integer || peek(site, field->end, 0) != ':')
            break;
        at = field->end + 1;
    }
    return clock;
}

static void add_clock(struct duration *duration, const struct clock *clock, double first_unit)
{
    for (int i = 0; i < clock->count; i++)
        add_part(duration, &clock->fields[i], first_unit / pow(MINUTE, i));
    duration->has_clock = true;
}

/* Over the blanks, comma or "and" between two parts. */
static const char *past_joint(const struct site *site, const char *at)
{
    at += peek(site, at, 0) == ',' && is_blank(peek(site, at, 1));
    at = skip_blanks(site, at);
    return at + site_has(site, at, "and ");
}

/* As in "1 day, 2:03:04", "1-02:03" and "1h32:05". */
static bool add_clock_after(const struct site *site, struct duration *duration, const char *at)
{
    struct clock clock = clock_at(site, at);
    double first_unit = duration->unit == DAY ? HOUR : MINUTE;
    if (clock.count < 2 || clock.count > 2 + (duration->unit == DAY) || !clock.is_padded ||
        !clock.is_in_range || (duration->unit != DAY && duration->unit != HOUR))
        return false;
    add_clock(duration, &clock, first_unit);
    return true;
}

/* Parts in falling units, of which only the last has a fraction. */
static struct duration parts_at(const struct site *site, const char *start)
{
    struct duration duration = {.amount.start = start, .unit = INFINITY};
    struct amount part;
    for (const char *at = start; is_digit(peek(site, at, 0)) && numeral_at(site, at, &part);) {
        const char *previous = duration.parts ? duration.amount.end : at;
        ptrdiff_t gap = at - back_over_blanks(site, at);
        bool is_captured = site->hints->has_parts || (site->from < previous && at < site->to);
        if (previous < at && gap > 2 && !is_captured)
            break;
        if (duration.parts && add_clock_after(site, &duration, at))
            break;
        if (!duration.parts && part.is_integer && peek(site, part.end, 0) == '-') {
            add_part(&duration, &part, DAY);
            add_clock_after(site, &duration, part.end + 1);
            break;
        }
        const char *digits_end = part.end;
        double unit = take_unit(site, &part.end);
        if (unit == 0 || unit >= duration.unit || peek(site, part.end, 0) == '/')
            break;
        duration.is_doubtful |= previous < at && !is_captured &&
                                (gap > 1 || decimal_value(part.value) * unit > duration.unit);
        duration.has_min |= word_listed(digits_end + 1, (size_t)(part.end - digits_end - 1), "min");
        add_part(&duration, &part, unit);
        if (!part.is_integer)
            break;
        at = past_joint(site, part.end);
    }
    return duration;
}

/* The start of the number before the one at `at`, if the two could be parts of a duration. */
static const char *earlier_part(const struct site *site, const char *at)
{
    const char *end = at - 1;
    if (!is_one_of(peek(site, at, -1), ":-")) {
        const char *word_end = back_over_blanks(site, at);
        if (peek(site, word_end, -1) == 'd')
            word_end -= site_has_before(site, word_end, " and");
        word_end -= peek(site, word_end, -1) == ',';
        const char *word = word_end;
        while (is_letter(peek(site, word, -1)) || (unsigned char)peek(site, word, -1) >= 0x80)
            word--;
        end = word - (peek(site, word, -1) == ' ');
        if (!is_digit(peek(site, end, -1)) ||
            seconds_in(site, word, (size_t)(word_end - word)) == 0)
            return NULL;
    }
    const char *start = end;
    while (is_digit(peek(site, start, -1)))
        start--;
    return start < end && peek(site, start, -1) != '.' ? start : NULL;
}

/* ISO 8601, as in PT1M5S and P1DT2H. Months and years have no fixed length. */
static bool is_iso_duration(const struct site *site, struct amount *numeral)
{
    static const char letters[] = "WDHMS";
    static const double units[] = {7 * DAY, DAY, HOUR, MINUTE, 1};
    const char *at = numeral->start;
    while (is_digit(peek(site, at, -1)) || is_one_of(peek(site, at, -1), ".WDTHM"))
        at--;
    if (peek(site, at, -1) != 'P' || is_letter(peek(site, at, -2)))
        return false;
    struct duration duration = {.amount.start = at - 1};
    struct amount part;
    for (const char *allowed = "WD";; at = part.end) {
        if (peek(site, at, 0) == 'T') {
            allowed = "HMS";
            at++;
        }
        if (!numeral_at(site, at, &part) || !is_one_of(peek(site, part.end, 0), allowed))
            break;
        double unit = units[strchr(letters, *part.end++) - letters];
        add_part(&duration, &part, unit);
    }
    if (!duration.parts || duration.amount.end < numeral->end || is_digit(peek(site, at, 0)))
        return false;
    *numeral = duration.amount;
    return true;
}

enum clock_verdict { CLOCK_FIELDS, CLOCK_DOUBTFUL, CLOCK_TIME };

/* Colons also separate fields, as in 3:12.5 for the time of rank 3. */
static enum clock_verdict judge_clock(const struct site *site, const struct unit *wanted,
                                      const struct clock *clock, const struct amount *numeral)
{
    const char *start = clock->fields[0].start;
    const struct amount *last = &clock->fields[clock->count - 1];
    const struct group_hints *hints = site->hints;
    bool is_regular = clock->is_padded && clock->is_in_range;
    if (hints->has_parts || memchr(site->from, ':', (size_t)(site->to - site->from - 1)))
        return clock->is_in_range && clock->count < 4 ? CLOCK_TIME : CLOCK_DOUBTFUL;
    const char *end = last->end;
    double unit = take_unit(site, &end);
    if (is_letter(peek(site, start, -1)) || peek(site, start, -1) == '_' ||
        (unit > 0 && unit < 1) ||
        (is_blank(peek(site, start, -1)) && follows_word(site, start, index_words) &&
         !is_one_of(peek(site, back_over_blanks(site, start), -1), ":=") && *last->start != '0' &&
         !follows_word(site, start, "cpu gpu run")))
        return CLOCK_FIELDS;
    if (is_regular && (clock->count > 2 || *last->start == '0'))
        return clock->count < 4 ? CLOCK_TIME : CLOCK_DOUBTFUL;
    if (wanted && wanted->top.dimension != DIMENSION_TIME)
        return CLOCK_FIELDS;
    if ((hints->colon_before && numeral->start > start) ||
        (hints->colon_after && numeral->end < last->end))
        return is_regular ? CLOCK_DOUBTFUL : CLOCK_FIELDS;
    bool is_of_time = wanted || line_has_word(site, time_words);
    if (is_regular)
        return is_of_time || !last->is_integer ? CLOCK_TIME : CLOCK_DOUBTFUL;
    if (!is_of_time || (numeral->start == last->start && !clock->is_in_range && clock->count == 2))
        return CLOCK_FIELDS;
    return clock->count == 3 && clock->is_in_range ? CLOCK_TIME : CLOCK_DOUBTFUL;
}

/* Two fields are minutes and seconds, unless the line says hours. */
static struct duration clock_duration(const struct site *site, const struct clock *clock)
{
    struct duration duration = {.amount.start = clock->fields[0].start};
    const char *end = clock->fields[clock->count - 1].end;
    bool in_hours = take_unit(site, &end) == HOUR || clock->count == 3;
    for (const char *at = line_start(site, site->from); at < line_end(site, end); at++)
        in_hours |=
            (site_has(site, at, "h:mm") || site_has(site, at, "H:MM")) && peek(site, at, 4) != ':';
    add_clock(&duration, clock, in_hours ? HOUR : MINUTE);
    duration.amount.end = end;
    return duration;
}

static int accept(const struct site *site, const struct duration *duration, struct amount *numeral,
                  struct error *err)
{
    const char *start = duration->amount.start;
    const char *end = duration->amount.end;
    struct site whole = {site->begin, site->end, start, end, site->hints};
    bool is_captured = site->from <= start && site->to >= end;
    bool goes_on =
        is_digit(peek(site, end, 0)) ||
        (is_one_of(peek(site, end, 0), ".:") && is_digit(peek(site, end, 1))) ||
        (duration->has_clock && peek(site, end, 0) == ',' && is_digit(peek(site, end, 1)) &&
         !site->hints->comma_separates && duration->amount.tick.exponent == 0);
    if (goes_on || duration->is_doubtful ||
        (duration->has_min && !is_captured && follows_word(site, start, statistic_words)))
        return site_refuse(&whole, err,
                           "is ambiguous, as it may be one duration or several numbers; capture "
                           "all of one, " AS_IT_STANDS);
    *numeral = duration->amount;
    return 1;
}

int duration_around(const struct site *site, const struct unit *wanted, struct amount *numeral,
                    struct error *err)
{
    char before = peek(site, numeral->start, -1);
    if (before >= 'D' && before <= 'W' && is_iso_duration(site, numeral))
        return 1;
    const char *starts[MOST_PARTS] = {numeral->start};
    int count = 1;
    while (count < MOST_PARTS && (starts[count] = earlier_part(site, starts[count - 1])))
        count++;
    /* A duration of two parts has another number close by. */
    const char *next = numeral->end + (peek(site, numeral->end, 0) == ' ');
    if (count == 1 && (!numeral->is_integer || (unsigned char)peek(site, next, 0) < '-' ||
                       is_digit(peek(site, next, 0))))
        return 0;
    while (count--) {
        struct clock clock = clock_at(site, starts[count]);
        struct duration duration = {0};
        if (clock.count < 2) {
            duration = parts_at(site, starts[count]);
        } else if (clock.fields[clock.count - 1].end >= numeral->end) {
            enum clock_verdict verdict = judge_clock(site, wanted, &clock, numeral);
            if (verdict == CLOCK_FIELDS)
                continue;
            duration = clock_duration(site, &clock);
            duration.is_doubtful = verdict == CLOCK_DOUBTFUL;
        }
        if (duration.parts > 1 && duration.amount.end >= numeral->end)
            return accept(site, &duration, numeral, err);
    }
    /* As the 32 of 1h32, but not the 8 of n4m8. */
    if (starts[1] && is_letter(before) && !is_letter(peek(site, starts[1], -1)))
        return accept(
            site,
            &(struct duration){{.start = starts[1], .end = numeral->end}, .is_doubtful = true},
            numeral, err);
    return 0;
}
