/* numeral.c - one number as C and Fortran print it: see printed.h. */
#include "reading/printed.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A double holds these many digits, and powers of ten up to this one, exactly. */
enum { EXACT_DIGITS = 15, EXACT_POWER = 22, LARGEST_EXPONENT = 100000 };

double decimal_value(struct decimal decimal)
{
    static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (abs(decimal.exponent) <= EXACT_POWER)
        return decimal.exponent < 0 ? decimal.digits / powers[-decimal.exponent]
                                    : decimal.digits * powers[decimal.exponent];
    if (decimal.digits != floor(decimal.digits) || decimal.digits > 1e20)
        return decimal.digits * pow(10, decimal.exponent);
    char text[48];
    snprintf(text, sizeof text, "%.0fe%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL);
}

/* Returns where it ends. */
static const char *take_exponent(const struct site *site, const char *at, bool has_point,
                                 int decimals, int *exponent)
{
    char letter = lower(peek(site, at, 0));
    ptrdiff_t lettered = letter == 'e' || letter == 'd' || letter == 'q';
    char sign = peek(site, at, lettered);
    ptrdiff_t first = lettered + (sign == '+' || sign == '-');
    if (lettered && sign == '\xe2')
        first += (ptrdiff_t)site_has(site, at + 1, "\u2212");
    if (!first)
        return at;
    ptrdiff_t end = first;
    int value = 0;
    for (; is_digit(peek(site, at, end)); end++)
        value = value < LARGEST_EXPONENT ? value * 10 + at[end] - '0' : value;
    /* Fortran drops the letter before three digits. 5d3h and 10-100 are something else. */
    bool valid = lettered ? end > first && (first > 1 || has_point || letter == 'e')
                          : end - first == 3 && decimals && peek(site, at, end) != '.';
    if (!valid)
        return at;
    *exponent = first > lettered && sign != '+' ? -value : value;
    return at + end;
}

static double long_value(const char *start, const char *end, int exponent)
{
    char text[3 * REACH];
    size_t length =
        (size_t)(end - start) < sizeof text - 16 ? (size_t)(end - start) : sizeof text - 16;
    memcpy(text, start, length);
    text[length] = '\0';
    if (exponent)
        snprintf(text + length, sizeof text - length, "e%d", exponent);
    return strtod(text, NULL);
}

bool numeral_at(const struct site *site, const char *start, struct amount *numeral)
{
    const char *at = start;
    uint64_t digits = 0;
    for (; at < site->end && is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const char *point = at;
    bool has_point = at < site->end && *at == '.';
    for (at += has_point; at < site->end && is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    if (at - start == has_point)
        return false;
    int decimals = (int)(at - point) - has_point;
    int exponent = 0;
    const char *end = take_exponent(site, at, has_point, decimals, &exponent);
    *numeral = (struct amount){start,
                               end,
                               {(double)(int64_t)digits, exponent - decimals},
                               {1, exponent - decimals},
                               end == point};
    if (at - start - has_point > EXACT_DIGITS)
        numeral->value = (struct decimal){long_value(start, at, exponent), 0};
    return true;
}

/* The point of ".5" is one, unless it ends a row of dots or a word. */
static bool starts_numeral(const struct site *site, const char *at)
{
    if (*at != '.')
        return is_digit(*at);
    char before = peek(site, at, -1);
    return is_digit(peek(site, at, 1)) && before != '.' && !is_digit(before) &&
           (!is_letter(before) || at == site->from);
}

/* Returns 1 if the byte is a part of a number such as 0x1F. */
static int hexadecimal_around(const struct site *site, const char *at, struct amount *numeral,
                              struct error *err)
{
    const char *first = *at == '0' && lower(peek(site, at, 1)) == 'x' ? at + 2 : at;
    while (isxdigit((unsigned char)peek(site, first, -1)))
        first--;
    char before = peek(site, first, -3);
    if (lower(peek(site, first, -1)) != 'x' || peek(site, first, -2) != '0' || is_digit(before) ||
        is_letter(before) || before == '.' || !isxdigit((unsigned char)peek(site, first, 0)))
        return 0;
    *numeral = (struct amount){first - 2, first, .tick.digits = 1};
    for (char digit; isxdigit((unsigned char)(digit = peek(site, numeral->end, 0))); numeral->end++)
        numeral->value.digits =
            numeral->value.digits * 16 + (is_digit(digit) ? digit - '0' : lower(digit) - 'a' + 10);
    char next = peek(site, numeral->end, 0);
    if (is_letter(next) || (next == '.' && isxdigit((unsigned char)peek(site, numeral->end, 1))))
        return site_refuse(site, err, "is not a number");
    return 1;
}

/* 2^10, 1.5 x 10^3 and Fortran's old 1.5E 03. */
static bool is_part_of_power(const struct site *site, const struct amount *numeral)
{
    const char *start = numeral->start - is_one_of(peek(site, numeral->start, -1), "+-");
    char before = peek(site, start, -1);
    char after = peek(site, numeral->end, 0);
    if (after == '^' || (before == '^' && is_digit(peek(site, start, -2))) ||
        (before == ' ' && peek(site, start, -2) == 'E' && is_digit(peek(site, start, -3))) ||
        (after == 'E' && site_has(site, numeral->end, "E ") &&
         is_digit(peek(site, numeral->end, 2))))
        return true;
    const char *next = numeral->end + (after == ' ');
    char sign = peek(site, next, 0);
    size_t times = sign == '\xc3' ? site_has(site, next, "\u00d7") : sign == 'x' || sign == '*';
    next = times ? skip_blanks(site, next + times) : NULL;
    return next && (site_has(site, next, "10^") || site_has(site, next, "10**"));
}

static bool may_be_of_numeral(char byte)
{
    return (unsigned char)byte > ' ' &&
           (is_digit(byte) || is_one_of(byte, ".eEdDqQ+-\xe2\x88\x92"));
}

/* As most are: nothing that could belong to it stands within two bytes. */
static bool stands_alone(const struct site *site)
{
    char before = peek(site, site->from, -1);
    char earlier = peek(site, site->from, -2);
    char after = peek(site, site->to, 0);
    char later = peek(site, site->to, 1);
    return (before == ' ' || before == '=') && !is_digit(earlier) && earlier != 'E' &&
           (after == '\n' || (after == ' ' && is_letter(later) && later != 'x'));
}

int numeral_around(const struct site *site, struct amount *numeral, struct error *err)
{
    if (stands_alone(site) && numeral_at(site, site->from, numeral) && numeral->end == site->to)
        return 0;
    const char *digit = site->from;
    while (digit < site->to && !is_digit(*digit))
        digit++;
    if (digit == site->to) {
        int found = site->from < site->to ? hexadecimal_around(site, site->from, numeral, err) : 0;
        return found ? found : site_refuse(site, err, "is not a number");
    }
    const char *at = digit;
    while (may_be_of_numeral(peek(site, at, -1)))
        at--;
    for (*numeral = (struct amount){.end = at}; numeral->end <= digit;)
        at = starts_numeral(site, at) && numeral_at(site, at, numeral) ? numeral->end : at + 1;
    if (is_letter(peek(site, numeral->start, -1)) || lower(peek(site, numeral->end, 0)) == 'x') {
        int found = hexadecimal_around(site, numeral->start, numeral, err);
        if (found)
            return found;
    }
    if (site_has(site, numeral->end - 1, ".#") || /* 1.#INF */
        (peek(site, numeral->end, 0) == '.' && is_digit(peek(site, numeral->end, 1)) &&
         numeral->end[-1] != '.') ||
        (peek(site, numeral->start, -1) == '.' && is_digit(peek(site, numeral->start, -2))))
        return site_refuse(site, err, "is not a number");
    if (numeral->end == site->end && site->end - site->to >= REACH)
        return site_refuse(site, err, "is too long");
    if (site->hints->is_bare)
        return 0;
    if (is_part_of_power(site, numeral))
        return site_refuse(site, err, "is a part of a power; print it as in 1.5e3, " AS_IT_STANDS);
    return digit_groups_join(site, numeral, err);
}

/* Fortran's fields run together when a sign fills them: 0.12E+01-0.34E+01. */
static bool follows_exponent(const struct site *site, const char *at)
{
    return is_digit(peek(site, at, -1)) && is_digit(peek(site, at, -2)) &&
           is_one_of(peek(site, at, -3), "+-") && is_one_of(peek(site, at, -4), "eEdD");
}

const char *numeral_sign(const struct site *site, const struct amount *amount, bool *is_negative)
{
    const char *start = amount->start;
    char last = peek(site, start, -1);
    size_t length = last == '-' || last == '+';
    if (last == '\x92' || last == '\x93')
        length = site_has_before(site, start, "\u2212") + site_has_before(site, start, "\u2013");
    *is_negative = false;
    if (site->hints->minus_before && start == site->from)
        return start;
    if (!length || last == '+')
        return start - length;
    const char *sign = start - length;
    char before = peek(site, sign, -1);
    /* A hyphen joins, as in step-3 and 10-20, unless the group asks for a sign. */
    bool joins = is_letter(before) || is_digit(before) || is_one_of(before, "_)]%");
    bool is_dash = before == '-' || before == '+' || site_has_before(site, sign, "+/");
    *is_negative = last == '\x92' || (!is_dash && (!joins || site->from <= sign)) ||
                   follows_exponent(site, sign);
    return sign;
}
