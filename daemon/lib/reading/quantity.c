#include "reading/quantity.h"

#include "campaign/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_QUOTE = 60 };

struct subject {
    const char *begin, *end;
};

/* A NUL stands for what lies outside. */
static char byte_at(struct subject subject, const char *at, ptrdiff_t distance)
{
    bool inside = distance >= subject.begin - at && distance < subject.end - at;
    return (char)(inside ? at[distance] : '\0');
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static ptrdiff_t count_digits(struct subject subject, const char *at, ptrdiff_t from)
{
    ptrdiff_t count = 0;
    while (is_digit(byte_at(subject, at, from + count)))
        count++;
    return count;
}

struct numeral {
    const char *start;
    const char *mantissa_end;
    const char *exponent; /* its sign and digits */
    const char *end;
    ptrdiff_t decimals;
    bool has_point;
};

static void take_exponent(struct subject subject, struct numeral *numeral)
{
    const char *at = numeral->mantissa_end;
    char letter = byte_at(subject, at, 0);
    ptrdiff_t lettered = is_one_of(letter, "eEdDqQ");
    ptrdiff_t sign = is_one_of(byte_at(subject, at, lettered), "+-");
    ptrdiff_t digits = count_digits(subject, at, lettered + sign);
    /* Fortran drops the letter before three digits. 5d3h and 10-100 are something else. */
    bool valid = lettered ? digits && (sign || numeral->has_point || is_one_of(letter, "eE"))
                          : sign && digits == 3 && numeral->decimals &&
                                byte_at(subject, at, sign + digits) != '.';
    numeral->exponent = valid ? at + lettered : at;
    numeral->end = valid ? at + lettered + sign + digits : at;
}

/* The longest number at `start`. */
static bool take_numeral(struct subject subject, const char *start, struct numeral *numeral)
{
    const char *at = start + is_one_of(byte_at(subject, start, 0), "+-");
    ptrdiff_t whole = count_digits(subject, at, 0);
    *numeral = (struct numeral){.start = start, .has_point = byte_at(subject, at, whole) == '.'};
    if (numeral->has_point)
        numeral->decimals = count_digits(subject, at, whole + 1);
    numeral->mantissa_end = at + whole + numeral->has_point + numeral->decimals;
    take_exponent(subject, numeral);
    return whole + numeral->decimals > 0;
}

/* Whether the text before `at` belongs to the same number. */
static bool begins_earlier(struct subject subject, const char *at)
{
    if (is_one_of(*at, "+-"))
        return is_one_of(byte_at(subject, at, -1), "eEdDqQ") && is_digit(byte_at(subject, at, -2));
    char before = byte_at(subject, at, -1);
    if (is_digit(before) || (before == '.' && is_digit(byte_at(subject, at, -2))))
        return true;
    ptrdiff_t back = 1;
    while (back < LONGEST_QUOTE && is_one_of(byte_at(subject, at, -back), "0123456789.eEdDqQ+-"))
        back++;
    struct numeral earlier;
    while (--back > 0)
        if (take_numeral(subject, at - back, &earlier) && earlier.mantissa_end < at &&
            earlier.end > at)
            return true;
    return false;
}

/* Whether a comma at `at` may group thousands or mark decimals, as in 1,234.5 or 1.234,5. One
 * between 0.5 and 2.5 can only separate them. */
static bool is_ambiguous_comma(struct subject subject, const char *at, ptrdiff_t distance)
{
    if (byte_at(subject, at, distance) != ',')
        return false;
    ptrdiff_t left = 0;
    while (is_digit(byte_at(subject, at, distance - 1 - left)))
        left++;
    ptrdiff_t right = count_digits(subject, at, distance + 1);
    bool point_left = byte_at(subject, at, distance - left - 1) == '.';
    bool point_right = byte_at(subject, at, distance + right + 1) == '.' &&
                       count_digits(subject, at, distance + right + 2);
    if (!left || !right || (point_left && point_right))
        return false;
    return point_left ? left == 3 : !point_right || right == 3;
}

static int refuse(struct subject subject, const char *start, const char *end, const char *reason,
                  struct error *err)
{
    static const char *const numeric = "0123456789.,+-eEdD";
    while (start < end && is_one_of(byte_at(subject, start, -1), numeric))
        start--;
    while (start < end && is_one_of(byte_at(subject, end, 0), numeric))
        end++;
    AUTO_TEXT struct text quote = {0};
    bool cut = end - start > LONGEST_QUOTE;
    text_append_utf8(&quote, start, (size_t)(cut ? LONGEST_QUOTE : end - start));
    return error_set(err, ERROR_INVALID, "'%s%s' %s", text_string(&quote), cut ? "..." : "",
                     reason);
}

static struct printed_number evaluate(const struct numeral *numeral)
{
    AUTO_FREE char *digits =
        xstrndup(numeral->exponent, (size_t)(numeral->end - numeral->exponent));
    long exponent = (long)fmax(fmin(strtod(digits, NULL), 1e6), -1e6);
    AUTO_FREE char *value = xformat("%.*se%ld", (int)(numeral->mantissa_end - numeral->start),
                                    numeral->start, exponent);
    AUTO_FREE char *tick = xformat("1e%ld", exponent - numeral->decimals);
    return (struct printed_number){.value = strtod(value, NULL), .tick = strtod(tick, NULL)};
}

int number_read(const char *text, size_t length, struct pattern_match match, bool comma_separates,
                struct printed_number *reading, struct error *err)
{
    struct subject subject = {text, text + length};
    const char *start = match.text;
    const char *end = start + match.length;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    struct numeral numeral;
    if (start == end || !take_numeral(subject, start, &numeral))
        return refuse(subject, start, end, "is not a number", err);
    if (!comma_separates &&
        (is_ambiguous_comma(subject, start, -1) || is_ambiguous_comma(subject, numeral.end, 0)))
        return refuse(subject, start, end,
                      "is ambiguous; print numbers without commas or, if they separate fields, "
                      "put the comma next to the pattern's group",
                      err);
    if (numeral.end < end ||
        (byte_at(subject, numeral.end, 0) == '.' && is_digit(byte_at(subject, numeral.end, 1))))
        return refuse(subject, start, end, "is not a number", err);
    if (begins_earlier(subject, start))
        return refuse(subject, start, end,
                      "is more than the pattern captures; make its group take the whole number",
                      err);
    *reading = evaluate(&numeral);
    return isfinite(reading->value) ? 0 : refuse(subject, start, end, "is too large", err);
}

bool number_comma_separates(const char *pattern)
{
    return strstr(pattern, "),") || strstr(pattern, ",(") || strstr(pattern, "[^,");
}
