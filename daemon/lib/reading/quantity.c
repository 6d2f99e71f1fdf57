#include "reading/quantity.h"

#include "campaign/text.h"
#include "reading/printed.h"

#include <math.h>

/* A factor in the form that rounds least. */
struct scaling {
    double factor;
    double times, over;
    int power;
};

struct quantity_reader {
    struct group_hints hints;
    struct unit wanted;
    struct lexicon lexicon;
    double per_second; /* what a duration is multiplied by; NAN if it cannot be */
    struct scaling latest;
};

struct quantity_reader *quantity_reader_new(struct arena *arena, const char *source,
                                            const char *group, const char *unit)
{
    struct quantity_reader *reader = arena_new(arena, struct quantity_reader);
    if (source)
        reader->hints = groups_hints(source, group);
    reader->lexicon.arena = arena;
    reader->lexicon.source = source;
    reader->lexicon.wanted_name = unit;
    const char *spelt = reader->hints.unit;
    double seconds = unit_seconds(spelt, unit_word_extent(spelt, strlen(spelt)));
    reader->per_second = seconds > 0 ? 1 / seconds : 1;
    if (unit && *unit) {
        reader->wanted = unit_parse(unit, strlen(unit));
        reader->lexicon.wanted = &reader->wanted;
        struct unit second = unit_parse("s", 1);
        if (unit_convert(&second, &reader->wanted, &reader->per_second) < FIT_LOOSE)
            reader->per_second = NAN;
    }
    return reader;
}

static double snapped(double value)
{
    return fabs(round(value) / value - 1) < 1e-12 ? round(value) : 0;
}

static struct scaling scaling_by(double factor)
{
    double power = round(log10(factor));
    if (snapped(factor / pow(10, power)) == 1)
        return (struct scaling){factor, 1, 1, (int)power};
    if (snapped(1 / factor) > 0)
        return (struct scaling){factor, 1, snapped(1 / factor), 0};
    return (struct scaling){factor, snapped(factor) > 0 ? snapped(factor) : factor, 1, 0};
}

static double scaled(struct decimal decimal, const struct scaling *by)
{
    decimal = (struct decimal){decimal.digits * by->times, decimal.exponent + by->power};
    return by->over == 1 ? decimal_value(decimal) : decimal_value(decimal) / by->over;
}

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static struct site site_of(const struct quantity_reader *reader, struct pattern_match text,
                           struct pattern_match value)
{
    const char *from = value.text;
    const char *to = from + value.length;
    while (from < to && is_space(*from))
        from++;
    while (from < to && is_space(to[-1]))
        to--;
    const char *end = text.text + text.length;
    return (struct site){from - text.text > REACH ? from - REACH : text.text,
                         end - to > REACH ? to + REACH : end, from, to, &reader->hints};
}

/* A group `unit` that does not follow the number, or stands further off. */
static int use_named_unit(struct quantity_reader *reader, const struct site *site,
                          struct pattern_match name, struct conversion *conversion,
                          struct error *err)
{
    const struct phrase *phrase = phrase_of_unit(&reader->lexicon, name.text, name.length);
    if (phrase->fit < FIT_LOOSE && reader->lexicon.wanted)
        return refuse_unit(&reader->lexicon, site, name.text, name.length, err);
    conversion->factor *= phrase->fit == FIT_NONE ? 1 : phrase->factor;
    conversion->is_rate = phrase->is_rate;
    conversion->base = phrase->base;
    return 0;
}

static int find_unit(struct quantity_reader *reader, const struct site *site,
                     const struct amount *amount, const char *start, struct pattern_match named,
                     struct conversion *conversion, struct error *err)
{
    if (unit_after(&reader->lexicon, site, amount, named.text, conversion, err) < 0)
        return -1;
    if (conversion->has_unit || (named.text >= amount->end && named.text < conversion->end))
        return 0;
    if (named.length)
        return use_named_unit(reader, site, named, conversion, err);
    if (unit_before(&reader->lexicon, site, start, conversion, err) < 0)
        return -1;
    bool goes_on = peek(site, amount->end, 0) != '\n' && conversion->end == amount->end;
    return goes_on && !conversion->has_unit
               ? unit_further_on(&reader->lexicon, site, amount, conversion, err)
               : 0;
}

/* A group may take in the dots that lead to a number, and the punctuation after it. */
static bool captures_more(const struct site *site, const char *start, const char *end)
{
    for (const char *at = site->from; at < start; at++)
        if (*at != '.')
            return true;
    for (; end < site->to; end++)
        if (!is_one_of(*end, ".,;:)]"))
            return true;
    return false;
}

/* Whether release 1.0.0, which took the digits as they stand, would have had another value. */
static bool is_converted(const struct site *site, double value)
{
    bool is_negative = *site->from == '-';
    struct amount digits;
    if (!numeral_at(site, site->from + is_one_of(*site->from, "+-"), &digits))
        return false;
    return (is_negative ? -1 : 1) * decimal_value(digits.value) != value;
}

int quantity_read(struct quantity_reader *reader, struct pattern_match text,
                  struct pattern_match value, struct pattern_match unit, struct quantity *quantity,
                  struct error *err)
{
    struct site site = site_of(reader, text, value);
    if (site.to - site.from > REACH)
        return site_refuse(&site, err, "is not a number");
    struct amount amount;
    int is_hexadecimal = numeral_around(&site, &amount, err);
    if (is_hexadecimal < 0)
        return -1;
    bool has_context = !reader->hints.is_bare;
    int is_duration = has_context && !is_hexadecimal
                          ? duration_around(&site, reader->lexicon.wanted, &amount, err)
                          : 0;
    if (is_duration < 0)
        return -1;
    bool is_negative = false;
    const char *start = numeral_sign(&site, &amount, &is_negative);
    struct conversion conversion = {1, .end = amount.end};
    if (is_duration) {
        conversion.factor = reader->per_second;
        conversion.base = reader->per_second == 1 ? "s" : "";
    }
    if (isnan(conversion.factor))
        return refuse_unit(&reader->lexicon, &site, "s", 1, err);
    if (unit.length) {
        struct site name = site_of(reader, text, unit);
        unit = (struct pattern_match){name.from, (size_t)(name.to - name.from)};
    }
    if (has_context && !is_duration &&
        find_unit(reader, &site, &amount, start, unit, &conversion, err) < 0)
        return -1;
    if (captures_more(&site, start, conversion.end))
        return site_refuse(&site, err, "is not a number");
    if (reader->latest.factor != conversion.factor)
        reader->latest = scaling_by(conversion.factor);
    double size = scaled(amount.value, &reader->latest);
    *quantity = (struct quantity){is_negative ? -size : size, scaled(amount.tick, &reader->latest),
                                  .is_rate = conversion.is_rate, .base = conversion.base,
                                  .end = (size_t)(amount.end - text.text)};
    bool is_plain = conversion.factor == 1 && !is_duration && start == site.from &&
                    amount.end == site.to && *start != '-';
    quantity->is_converted = !is_plain && is_converted(&site, quantity->value);
    if (conversion.factor != 1 && !reader->lexicon.wanted && conversion.has_unit && !is_duration &&
        !unit.length && start == site.from && amount.end == site.to &&
        !is_letter(peek(&site, amount.end, 0)) && (unsigned char)peek(&site, amount.end, 0) < 0x80)
        quantity->scale = conversion.factor;
    return isfinite(size) ? 0 : site_refuse(&site, err, "is too large");
}

static size_t print_label(char *line, size_t size, const char *key, const char *end)
{
    int length = end - key < LONGEST_PHRASE ? (int)(end - key) : LONGEST_PHRASE;
    return (size_t)snprintf(line, size, "%.*s: ", length, key);
}

static bool names_unit(struct quantity_reader *reader, const char *label, size_t length)
{
    const char *end = label + length;
    struct site site = {label, end, end, end, &reader->hints};
    struct conversion conversion = {1, .end = end};
    return unit_before(&reader->lexicon, &site, end, &conversion, IGNORED) < 0 ||
           conversion.has_unit;
}

/* The last key that names a unit, as clat_ns does in read.clat_ns.mean; or else the last. A key
 * further out that is just "us" or "ns" is rather a country or a namespace. */
static size_t print_key(struct quantity_reader *reader, const char *keys, char *line, size_t size)
{
    const char *all = keys + strlen(keys);
    const char *last = all;
    for (const char *end = all, *key; end > keys; end = key - (key > keys)) {
        for (key = end; key > keys && key[-1] != '.';)
            key--;
        last = end == all ? key : last;
        size_t length = print_label(line, size, key, end);
        if ((end == all || !word_listed(key, (size_t)(end - key), "us ns")) &&
            names_unit(reader, line, length))
            return length;
    }
    return print_label(line, size, last, all);
}

int quantity_read_scalar(struct quantity_reader *reader, const char *keys,
                         struct pattern_match scalar, struct quantity *quantity, struct error *err)
{
    char line[LONGEST_PHRASE + 2 * REACH];
    size_t label = print_key(reader, keys, line, sizeof line);
    size_t length = scalar.length < sizeof line - label ? scalar.length : sizeof line - label;
    memcpy(line + label, scalar.text, length);
    return quantity_read(reader, (struct pattern_match){line, label + length},
                         (struct pattern_match){line + label, length}, (struct pattern_match){0},
                         quantity, err);
}

bool quantity_is_ornament(const struct quantity_reader *reader, struct pattern_match text,
                          struct pattern_match value)
{
    if (!reader->hints.is_widened)
        return false;
    struct site site = site_of(reader, text, value);
    return *skip_blanks(&site, line_start(&site, site.from)) == '*' &&
           back_over_blanks(&site, line_end(&site, site.to))[-1] == '*';
}
