#include "core/definition/ranges.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"

/* ---- Decimal numbers ---- */

enum { MOST_DIGITS = 18, LARGEST_EXPONENT = 40 };

/* digits x 10^exponent, where the digits do not end in 0. */
struct decimal {
    int64_t digits;
    int exponent;
};

static struct decimal decimal_of(int64_t digits, int exponent)
{
    for (; digits && digits % 10 == 0; digits /= 10)
        exponent++;
    return (struct decimal){digits, digits ? exponent : 0};
}

/* The length of the number that the text starts with, or 0. */
static size_t number_length(const char *text)
{
    const char *at = text + (*text == '-');
    if (!isdigit((unsigned char)*at))
        return 0;
    at += strspn(at, DIGITS);
    if (*at == '.' && isdigit((unsigned char)at[1]))
        at += 1 + strspn(at + 1, DIGITS);
    if (tolower((unsigned char)*at) == 'e') {
        const char *power = at + 1 + (at[1] == '-' || at[1] == '+');
        at = isdigit((unsigned char)*power) ? power + strspn(power, DIGITS) : at;
    }
    return (size_t)(at - text);
}

static bool decimal_parse(const char *text, struct decimal *number)
{
    if (!*text || text[number_length(text)])
        return false;
    int64_t digits = 0;
    long exponent = 0;
    bool in_fraction = false;
    const char *at = text + (*text == '-');
    for (int count = 0; isdigit((unsigned char)*at) || *at == '.'; at++) {
        in_fraction |= *at == '.';
        if (*at == '.')
            continue;
        count += digits || *at != '0';
        if (count > MOST_DIGITS)
            return false;
        digits = 10 * digits + (*at - '0');
        exponent -= in_fraction;
    }
    long power = *at ? strtol(at + 1, NULL, 10) : 0;
    if (power < -LARGEST_EXPONENT || power > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        return false;
    *number = decimal_of(*text == '-' ? -digits : digits, (int)(exponent + power));
    return true;
}

/* Writes the number with a lower exponent. Like the operations below, false if it does not fit. */
static bool lower_exponent(struct decimal *number, int exponent)
{
    for (; number->exponent > exponent; number->exponent--)
        if (__builtin_mul_overflow(number->digits, 10, &number->digits))
            return false;
    return true;
}

static int decimal_compare(struct decimal a, struct decimal b)
{
    bool a_is_negative = a.digits < 0;
    bool b_is_negative = b.digits < 0;
    if (!lower_exponent(&a, b.exponent))
        return a_is_negative ? -1 : 1;
    if (!lower_exponent(&b, a.exponent))
        return b_is_negative ? 1 : -1;
    return (a.digits > b.digits) - (a.digits < b.digits);
}

static bool decimal_add(struct decimal *sum, struct decimal term)
{
    if (!lower_exponent(sum, term.exponent) || !lower_exponent(&term, sum->exponent) ||
        __builtin_add_overflow(sum->digits, term.digits, &sum->digits))
        return false;
    *sum = decimal_of(sum->digits, sum->exponent);
    return true;
}

static bool decimal_multiply(struct decimal *product, struct decimal factor)
{
    if (__builtin_mul_overflow(product->digits, factor.digits, &product->digits))
        return false;
    *product = decimal_of(product->digits, product->exponent + factor.exponent);
    return true;
}

static bool decimal_divide(struct decimal *quotient, struct decimal divisor)
{
    while (quotient->digits % divisor.digits)
        if (!lower_exponent(quotient, quotient->exponent - 1))
            return false;
    *quotient =
        decimal_of(quotient->digits / divisor.digits, quotient->exponent - divisor.exponent);
    return true;
}

/* With at least `width` digits before the point, and no exponent. */
static char *decimal_text(struct decimal number, int width)
{
    AUTO_FREE char *digits = xformat("%lld", (long long)number.digits);
    const char *magnitude = digits + (number.digits < 0);
    int length = (int)strlen(magnitude);
    int whole = length + number.exponent;
    struct text text = {0};
    text_append(&text, number.digits < 0 ? "-" : "");
    for (int i = whole < width ? whole - width : 0; i < length || i < whole; i++) {
        text_append(&text, i == whole ? "." : "");
        text_append_bytes(&text, i >= 0 && i < length ? magnitude + i : "0", 1);
    }
    return text_take(&text);
}

/* ---- Ranges ---- */

static const struct decimal one = {1, 0};

struct progression {
    struct decimal value, end, stride;
    int direction; /* 1 or -1 */
    enum { ADDS, MULTIPLIES, DIVIDES } operation;
};

static int read_number(const char *key, const char *text, struct decimal *number, struct error *err)
{
    return decimal_parse(text, number)
               ? 0
               : error_set(err, ERROR_INVALID,
                           "a range's `%s` cannot be '%.100s'; use a number of at most %d digits, "
                           "such as 8, 0.5 or 1e-3",
                           key, text, MOST_DIGITS);
}

static int read_step(struct range range, struct progression *row, struct error *err)
{
    if (!range.step && (row->value.exponent < 0 || row->end.exponent < 0))
        return error_set(err, ERROR_INVALID,
                         "a range of fractions needs its step, as in {from: 0.1, to: 0.5, step: "
                         "0.1} or 0.1..0.5+0.1");
    if (range.step && read_number("step", range.step, &row->stride, err) < 0)
        return -1;
    if (!row->stride.digits || (row->stride.digits < 0 && row->direction > 0))
        return error_set(err, ERROR_INVALID,
                         "a step of %s does not lead from %s to %s; use one above 0", range.step,
                         range.from, range.to);
    row->stride.digits = row->direction * llabs(row->stride.digits);
    return 0;
}

static int read_factor(struct range range, struct progression *row, struct error *err)
{
    if (read_number("times", range.times, &row->stride, err) < 0)
        return -1;
    if (row->value.digits <= 0 || row->end.digits <= 0)
        return error_set(err, ERROR_INVALID,
                         "a range with a factor needs both ends above 0; list a 0 beside it");
    int growth = decimal_compare(row->stride, one);
    if (row->stride.digits <= 0 || !growth || (growth < 0 && row->direction > 0))
        return error_set(err, ERROR_INVALID,
                         "a factor of %s does not lead from %s to %s; use one above 1", range.times,
                         range.from, range.to);
    row->operation = growth == row->direction ? MULTIPLIES : DIVIDES;
    return 0;
}

/* Returns 1 with the next value, 0 past the end, and -1 if the next cannot be written exactly. */
static int advance(struct progression *row)
{
    struct decimal last = row->end;
    if (decimal_compare(row->value, last) == 0 ||
        (row->operation == DIVIDES && decimal_multiply(&last, row->stride) &&
         decimal_compare(row->value, last) < 0))
        return 0;
    bool exact = row->operation == ADDS         ? decimal_add(&row->value, row->stride)
                 : row->operation == MULTIPLIES ? decimal_multiply(&row->value, row->stride)
                                                : decimal_divide(&row->value, row->stride);
    return exact ? decimal_compare(row->value, row->end) != row->direction : -1;
}

/* 01..10 keeps its two digits, as in the names of files. */
static int padded_width(const char *number)
{
    return *number == '0' ? (int)strspn(number, DIGITS) : 1;
}

int range_expand(struct range range, struct strings *values, struct error *err)
{
    struct progression row = {.stride = one};
    if (range.step && range.times)
        return error_set(err, ERROR_INVALID, "a range has `step` or `times`; remove one");
    if (read_number("from", range.from, &row.value, err) < 0 ||
        read_number("to", range.to, &row.end, err) < 0)
        return -1;
    row.direction = decimal_compare(row.value, row.end) > 0 ? -1 : 1;
    if ((range.times ? read_factor : read_step)(range, &row, err) < 0)
        return -1;
    int width = padded_width(row.direction > 0 ? range.from : range.to);
    int outcome = 1;
    for (; outcome > 0; outcome = advance(&row)) {
        if (values->count >= MOST_VALUES_IN_RANGE)
            return error_set(err, ERROR_INVALID,
                             "the range from %s to %s takes it past the limit of %d values; take "
                             "larger steps",
                             range.from, range.to, MOST_VALUES_IN_RANGE);
        strings_add_owned(values, decimal_text(row.value, width < MOST_DIGITS ? width : 1));
    }
    return outcome == 0 ? 0
                        : error_set(err, ERROR_INVALID,
                                    "the value after %s cannot be written exactly in %d digits; "
                                    "list the values instead",
                                    values->items[values->count - 1], MOST_DIGITS);
}

/* ---- Short spellings ---- */

/* If the text goes on with this mark and a number, moves past both and gives the number. */
static const char *take(const char **at, const char *mark, struct strings *kept)
{
    const char *start = *at + strspn(*at, " ");
    if (!string_starts(start, mark))
        return NULL;
    start += strlen(mark);
    start += strspn(start, " ");
    size_t length = number_length(start);
    if (!length)
        return NULL;
    strings_add_owned(kept, xstrndup(start, length));
    *at = start + length;
    return kept->items[kept->count - 1];
}

/* A lone number has no `to`, and other text no `from`. */
static struct range take_range(const char **at, bool of_sizes, struct strings *kept)
{
    struct range range = {.from = take(at, "", kept)};
    range.to = range.from ? take(at, "..", kept) : NULL;
    if (range.from && !range.to && of_sizes)
        range.to = take(at, "-", kept);
    FOR_EACH_PART (mark, range.to ? "+ : .." : NULL, " ")
        range.step = range.step ? range.step : take(at, mark, kept);
    FOR_EACH_PART (mark, range.to ? "x * :x :*" : NULL, " ")
        range.times = range.times ? range.times : take(at, mark, kept);
    return range;
}

int range_split_sizes(const char *text, struct strings *values, struct error *err)
{
    for (const char *at = text; *(at += strspn(at, " ")); at += *at == ',') {
        if (*at == ',')
            return error_set(err, ERROR_INVALID,
                             "'%.200s' has a comma too many; write numbers as in 1,2,4", text);
        AUTO_STRINGS struct strings kept = {0};
        const char *word = at;
        struct range range = take_range(&at, true, &kept);
        if (!range.to || !strchr(", ", *at)) {
            at += strcspn(at, ", ");
            strings_add_owned(values, xstrndup(word, (size_t)(at - word)));
        } else if (range_expand(range, values, err) < 0) {
            return -1;
        }
        at += strspn(at, " ");
    }
    return 0;
}

static bool lists_numbers(const char *text)
{
    FOR_EACH_PART (item, text, ",") {
        AUTO_STRINGS struct strings kept = {0};
        const char *at = item;
        if (!take_range(&at, false, &kept).from || at[strspn(at, " ")])
            return false;
    }
    return true;
}

int range_split_numbers(const char *text, struct strings *values, struct error *err)
{
    if (!lists_numbers(text))
        return 0;
    FOR_EACH_PART (item, text, ",") {
        AUTO_STRINGS struct strings kept = {0};
        struct range range = take_range(&(const char *){item}, false, &kept);
        if (!range.to)
            strings_add(values, range.from);
        else if (range_expand(range, values, err) < 0)
            return -1;
    }
    return 1;
}

bool range_is_meant(const char *text)
{
    bool spaced = strchr(text, ',');
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        spaced = spaced && comma[1] == ' ';
    return (spaced || strstr(text, "..")) && lists_numbers(text);
}

bool range_has_dots(const char *text)
{
    const char *dots = strstr(text, "..");
    /* Paths and options have dots of their own. */
    return dots && dots > text && !strpbrk(text, "/=") &&
           (strpbrk(text, DIGITS) || strlen(text) == strlen("a..z"));
}

bool range_lost_plus(const char *text)
{
    FOR_EACH_PART (item, text, ",[]") {
        AUTO_STRINGS struct strings kept = {0};
        const char *at = item;
        struct range range = take_range(&at, false, &kept);
        if (range.to && !range.step && !range.times && *at == ' ' &&
            number_length(at + strspn(at, " ")))
            return true;
    }
    return false;
}

const char *range_advice(const char *text)
{
    const char *dots = strstr(text, "..");
    if (range_lost_plus(text))
        return "a range has + before its step, as in 10..50+10";
    if (dots && dots > text && isalpha((unsigned char)dots[-1]))
        return "a range has plain numbers, so write 1..4 or 1..8x2 and put the letters beside "
               "the placeholder, as in {{n}}K, or list the values, as in [1K, 2K, 4K]";
    return "write a list such as [1, 2, 4], or a range such as 1..4, 10..50+10 or 1..64x2";
}

bool range_is_suggested(const char *text)
{
    if (range_has_dots(text))
        return true;
    const char *rest = text + number_length(text);
    if (rest > text && (string_starts(rest + strspn(rest, " "), "..") ||
                        (*rest == '-' && rest[1] && !rest[1 + strspn(rest + 1, DIGITS)]) ||
                        (*rest == ' ' && !rest[strspn(rest, DIGITS ". ")])))
        return true;
    /* Options and sentences have commas of their own. */
    FOR_EACH_PART (item, text, ",") {
        const char *word = item + strspn(item, " ");
        if (strpbrk(word, " ="))
            return false;
    }
    return strchr(text, ',');
}
