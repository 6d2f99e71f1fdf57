/* duration.c - clocks, and durations in several units: see printed.h. */
#include "reading/printed.h"

#include <math.h>
#include <string.h>

enum { MOST_PARTS = 8 };

struct duration {
    struct amount amount;
    int parts;
    double unit;      /* the seconds in that of the last part */
    bool is_doubtful; /* its parts may be columns */
    bool has_clock;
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
    const char *digits = word;
    while (length == 1 && (is_digit(peek(site, digits, -1)) || peek(site, digits, -1) == '.'))
        digits--;
    bool is_packed = digits < word && letter != 'd' &&
                     (is_digit(peek(site, word, 1)) ||
                      (is_letter(peek(site, digits, -1)) && is_digit(peek(site, digits, -2))));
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

bool seconds_with_comma(const struct site *site, const char *start, struct amount *seconds)
{
    const char *minutes = start - (peek(site, start, -1) == ' ');
    struct amount whole, fraction;
    if (peek(site, minutes, -1) != 'm' || !is_digit(peek(site, minutes, -2)) ||
        !numeral_at(site, start, &whole) || !whole.is_integer || whole.end - start > 2 ||
        peek(site, whole.end, 0) != ',' || !numeral_at(site, whole.end + 1, &fraction) ||
        !fraction.is_integer || peek(site, fraction.end, 0) != 's')
        return false;
    int decimals = (int)(fraction.end - fraction.start);
    double digits = decimal_value((struct decimal){whole.value.digits, decimals});
    *seconds = (struct amount){
        start, fraction.end, {digits + fraction.value.digits, -decimals}, {1, -decimals}, false};
    return true;
}

static bool part_at(const struct site *site, const char *at, struct part *part)
{
    if (!is_digit(peek(site, at, 0)))
        return false;
    if (!seconds_with_comma(site, at, &part->amount))
        numeral_at(site, at, &part->amount);
    part->word = part->amount.end + (peek(site, part->amount.end, 0) == ' ');
    part->seconds = take_unit(site, &part->amount.end);
    return part->seconds > 0 && peek(site, part->amount.end, 0) != '/';
}

static bool take_bond(struct duration *duration, enum bond bond)
{
    duration->is_doubtful |= bond == BOND_DOUBTFUL;
    return bond != BOND_NONE;
}

/* As in "1 day, 2:03:04", "1-02:03" and "1h32:05". */
static bool add_clock_after(const struct site *site, struct duration *duration,
                            const struct part *earlier, const char *at)
{
    struct clock clock = clock_at(site, at);
    double first_unit = duration->unit == DAY ? HOUR : MINUTE;
    if (clock.count < 2 || clock.count > 2 + (duration->unit == DAY) || !clock.is_padded ||
        !clock.is_in_range || (duration->unit != DAY && duration->unit != HOUR))
        return false;
    struct part later = {clock.fields[0], clock.fields[0].end, first_unit};
    if (take_bond(duration, bond_of_parts(site, earlier, &later, duration->parts == 1)))
        add_clock(duration, &clock, first_unit);
    return true;
}

/* Parts in falling units, of which only the last has a fraction. */
static struct duration parts_at(const struct site *site, const char *start)
{
    struct duration duration = {.amount.start = start};
    struct part part = {0};
    if (!part_at(site, start, &part)) {
        if (part.amount.is_integer && peek(site, part.amount.end, 0) == '-') {
            part.word = part.amount.end++;
            part.seconds = DAY;
            add_part(&duration, &part.amount, DAY);
            add_clock_after(site, &duration, &part, part.amount.end);
        }
        return duration;
    }
    for (struct part later;; part = later) {
        add_part(&duration, &part.amount, part.seconds);
        const char *at = past_joint(site, part.amount.end);
        if (!part.amount.is_integer || add_clock_after(site, &duration, &part, at) ||
            !part_at(site, at, &later) || later.seconds >= part.seconds ||
            !take_bond(&duration, bond_of_parts(site, &part, &later, duration.parts == 1)))
            return duration;
    }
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
    char earlier = peek(site, start, -2);
    bool is_fraction = peek(site, start, -1) == '.' && earlier != '.' && !is_letter(earlier);
    return start < end && !is_fraction ? start : NULL;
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
    bool goes_on =
        is_digit(peek(site, end, 0)) ||
        (is_one_of(peek(site, end, 0), ".:") && is_digit(peek(site, end, 1))) ||
        (duration->has_clock && peek(site, end, 0) == ',' && is_digit(peek(site, end, 1)) &&
         !site->hints->comma_separates && duration->amount.tick.exponent == 0);
    if (goes_on || duration->is_doubtful)
        return site_refuse(&whole, err,
                           "is ambiguous, as it may be one duration or several numbers; capture "
                           "all of one, or spell out what precedes the number, " AS_IT_STANDS);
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
            const char *end = clock.fields[clock.count - 1].end;
            enum bond bond = bond_of_fields(site, wanted, &clock, numeral, take_unit(site, &end));
            if (bond == BOND_NONE)
                continue;
            duration = clock_duration(site, &clock);
            duration.is_doubtful = bond == BOND_DOUBTFUL;
        }
        if (duration.parts > 1 && duration.amount.end >= numeral->end)
            return accept(site, &duration, numeral, err);
    }
    /* As the 32 of 1h32, but not the 8 of n4m8. */
    if (starts[1] && is_letter(before) && !is_letter(peek(site, starts[1], -1)) &&
        peek(site, starts[1], -1) != '_')
        return accept(
            site,
            &(struct duration){{.start = starts[1], .end = numeral->end}, .is_doubtful = true},
            numeral, err);
    return 0;
}
