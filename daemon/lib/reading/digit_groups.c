/* digit_groups.c - tell 1,234.5 and 1 234 567 from fields and columns: see printed.h. */
#include "reading/printed.h"

#include <string.h>

/* Digits and points, with one kind of separator between them. */
struct cluster {
    const char *separator;
    const char *start, *end;
    int separators;
    bool is_grouped;  /* in threes, as a number's would be */
    bool is_captured; /* the group has taken a separator in */
};

static const char *past_digits(const struct site *site, const char *at)
{
    while (is_digit(peek(site, at, 0)))
        at++;
    return at;
}

/* As in node01, run_100 and 12:30:45. */
static bool is_within_name(const struct site *site, const char *digits)
{
    char before = peek(site, digits, -1);
    if (before == ':' && is_digit(peek(site, digits, -2))) {
        /* A number starts afresh after "node1:" and "rank 3:". */
        const char *field = digits - 1;
        while (is_digit(peek(site, field, -1)))
            field--;
        const char *end = past_digits(site, digits);
        return end - digits == 2 && is_blank(peek(site, end, 0)) && !is_tail_of_word(site, field) &&
               !follows_word(site, field, index_words);
    }
    return is_letter(before) || before == '_' ||
           (is_one_of(before, "/-") && is_digit(peek(site, digits, -2)));
}

static struct cluster cluster_around(const struct site *site, const struct amount *numeral,
                                     const char *separator)
{
    struct cluster cluster = {separator, numeral->start, numeral->end, .is_grouped = true};
    ptrdiff_t size = (ptrdiff_t)strlen(separator);
    while (site_has_before(site, cluster.start, separator) &&
           is_digit(peek(site, cluster.start, -size - 1))) {
        const char *start = cluster.start - size;
        while (is_digit(peek(site, start, -1)) ||
               (peek(site, start, -1) == '.' && is_digit(peek(site, start, -2))))
            start--;
        if (*separator == ' ' && is_within_name(site, start))
            break;
        cluster.start = start;
    }
    struct amount next;
    while (site_has(site, cluster.end, separator) && is_digit(peek(site, cluster.end, size)) &&
           numeral_at(site, cluster.end + size, &next))
        cluster.end = next.end;
    const char *at = past_digits(site, cluster.start);
    cluster.is_grouped = at - cluster.start <= 3 && *cluster.start > '0';
    for (const char *group_end = at; at < cluster.end; at++) {
        if (!site_has(site, at, separator))
            continue;
        cluster.separators++;
        cluster.is_captured |= at >= site->from && at < site->to - size;
        cluster.is_grouped &= at == group_end;
        group_end = past_digits(site, at + size);
        cluster.is_grouped &= group_end - at == size + 3;
    }
    return cluster;
}

/* Reads it without its `separator`, and with `point` as its decimal point. */
static int join(const struct cluster *cluster, char point, struct amount *numeral)
{
    char text[4 * REACH];
    size_t length = 0;
    for (const char *at = cluster->start; at < cluster->end && length < sizeof text; at++)
        if (*at == point)
            text[length++] = '.';
        else if (*at != '.' && !is_one_of(*at, cluster->separator))
            text[length++] = *at;
    numeral_at(&(struct site){text, text + length, text, text, NULL}, text, numeral);
    numeral->start = cluster->start;
    numeral->end = cluster->end;
    return 0;
}

/* Numbers, or the ends of the line, stand on both its sides. */
static bool is_in_row(const struct site *site, const struct cluster *cluster)
{
    const char *start = back_over_blanks(site, cluster->start);
    const char *end = skip_blanks(site, cluster->end);
    const char *digits = start;
    while (is_digit(peek(site, digits, -1)))
        digits--;
    return (start == line_start(site, start) ||
            (digits < start && !is_within_name(site, digits))) &&
           (end == line_end(site, end) || is_digit(*end));
}

/* Those who part digits by blanks write a decimal comma, and 128 128 128 is a shape. */
static bool has_columns(const struct site *site, const struct cluster *cluster)
{
    size_t length = (size_t)(cluster->end - cluster->start);
    const char *point = memchr(cluster->start, '.', length);
    size_t period = (size_t)(past_digits(site, cluster->start) - cluster->start) + 1;
    return (point && is_digit(peek(site, point, 1))) ||
           memcmp(cluster->start, cluster->start + period, length - period) == 0;
}

static int join_blanks(const struct site *site, struct amount *numeral, struct error *err)
{
    struct cluster cluster = cluster_around(site, numeral, " ");
    if (!cluster.separators || !cluster.is_grouped || is_within_name(site, cluster.start) ||
        (peek(site, cluster.end, 0) == ':' && is_digit(peek(site, cluster.end, 1))))
        return 0;
    if (cluster.is_captured)
        return join(&cluster, '.', numeral);
    if ((site->hints->field_before && cluster.start < numeral->start) ||
        (site->hints->field_after && cluster.end > numeral->end))
        return 0;
    /* No column holds 000 or 045. */
    if (memmem(cluster.start, (size_t)(cluster.end - cluster.start), " 0", 2))
        return join(&cluster, '.', numeral);
    if (has_columns(site, &cluster) || is_in_row(site, &cluster) ||
        peek(site, cluster.end, 0) == '%' ||
        (cluster.separators == 1 && follows_word(site, cluster.start, index_words)))
        return 0;
    return site_refuse(site, err,
                       "is ambiguous, as it may be one number or several; capture all of one, as "
                       "with ([0-9 ]+), or match the column beside it too, as with (\\d+) \\d+");
}

/* Whether it could be 1,5 or 1.234,5. */
static bool has_decimal_comma(const struct site *site, const struct cluster *cluster)
{
    const char *comma = memchr(cluster->start, ',', (size_t)(cluster->end - cluster->start));
    if (cluster->separators != 1 || !comma ||
        memchr(comma, '.', (size_t)(cluster->end - comma - 1)))
        return false;
    const char *at = past_digits(site, cluster->start);
    bool may_have_groups = at - cluster->start <= 3 && *cluster->start > '0';
    while (may_have_groups && *at == '.' && past_digits(site, at + 1) == at + 4)
        at += 4;
    return at == comma;
}

/* As in 12,34,567. */
static bool has_lakhs(const struct site *site, const struct cluster *cluster)
{
    const char *at = past_digits(site, cluster->start);
    if (at - cluster->start > 2 || cluster->separators < 2)
        return false;
    for (int i = 1; i <= cluster->separators; i++) {
        const char *next = peek(site, at, 0) == ',' ? past_digits(site, at + 1) : at;
        if (next - at != (i < cluster->separators ? 3 : 4))
            return false;
        at = next;
    }
    return true;
}

/* A comma and a blank beside it show that the others, which have no blank, separate nothing. */
static bool commas_separate(const struct site *site, const struct cluster *cluster)
{
    char after = peek(site, cluster->end, 1);
    if ((peek(site, cluster->end, 0) == ',' && is_blank(after)) ||
        site_has_before(site, cluster->start, ", "))
        return false;
    return site->hints->comma_separates || peek(site, cluster->start, -1) == ',' ||
           (peek(site, cluster->end, 0) == ',' && after > ' ');
}

static int join_commas(const struct site *site, struct amount *numeral, struct error *err)
{
    struct cluster cluster = cluster_around(site, numeral, ",");
    if (seconds_with_comma(site, cluster.start, numeral))
        return 0;
    bool is_decimal = has_decimal_comma(site, &cluster);
    if (!cluster.is_captured && (commas_separate(site, &cluster) ||
                                 !(cluster.is_grouped || is_decimal || has_lakhs(site, &cluster))))
        return 0;
    bool is_a_row = is_in_row(site, &cluster) || is_within_name(site, cluster.start);
    if (cluster.is_grouped &&
        (is_decimal ? site->hints->comma_groups : cluster.is_captured || !is_a_row))
        return join(&cluster, '.', numeral);
    if (is_decimal && cluster.is_captured &&
        (cluster.is_grouped ? site->hints->comma_is_point : site->hints->comma_within))
        return join(&cluster, ',', numeral);
    return site_refuse(
        site, err,
        "is ambiguous; write the group as (\\d+(?:,\\d{3})*) for thousands, or as "
        "(\\d+(?:,\\d+)?) for decimals; if commas separate fields, put one next to it");
}

static bool is_beside(const struct site *site, const struct amount *numeral, const char *separator)
{
    ptrdiff_t size = (ptrdiff_t)strlen(separator);
    return (site_has(site, numeral->end, separator) && is_digit(peek(site, numeral->end, size))) ||
           (site_has_before(site, numeral->start, separator) &&
            is_digit(peek(site, numeral->start, -size - 1)));
}

int digit_groups_join(const struct site *site, struct amount *numeral, struct error *err)
{
    static const char *const marks[] = {"_", "'", "\u2019", "\u202f", "\u2009", "\u00a0"};
    char before = peek(site, numeral->start, -1);
    char after = peek(site, numeral->end, 0);
    bool has_neighbour =
        is_digit(peek(site, numeral->start, -2)) || is_digit(peek(site, numeral->end, 1));
    if (!has_neighbour && (unsigned char)(before | after) < 0x80)
        return 0;
    if ((before == ',' || after == ',') && is_beside(site, numeral, ","))
        return join_commas(site, numeral, err);
    bool is_spaced = (unsigned char)before <= ' ' && (unsigned char)after <= ' ';
    for (size_t i = 0; !is_spaced && i < sizeof marks / sizeof *marks; i++) {
        if (!is_beside(site, numeral, marks[i]))
            continue;
        struct cluster cluster = cluster_around(site, numeral, marks[i]);
        bool has_comma = peek(site, cluster.end, 0) == ',' && is_digit(peek(site, cluster.end, 1));
        if (cluster.is_grouped && !has_comma &&
            (cluster.is_captured || !is_within_name(site, cluster.start)))
            return join(&cluster, '.', numeral);
        if (*marks[i] == '_' || is_within_name(site, cluster.start))
            return 0;
        return site_refuse(site, err,
                           "is ambiguous, as its digits are not in groups of three; "
                           "print numbers without groups, " AS_IT_STANDS);
    }
    bool may_lead = numeral->is_integer && numeral->end - numeral->start <= 3 && after == ' ';
    bool may_follow = before == ' ' && past_digits(site, numeral->start) == numeral->start + 3;
    return (may_lead || may_follow) && is_beside(site, numeral, " ")
               ? join_blanks(site, numeral, err)
               : 0;
}
