/* unit_conversion.c - whether one unit converts to another, and by what factor: see unit.h. */
#include "core/syntax/unit.h"

#include "campaign/memory.h"
#include "campaign/text.h"
#include "core/syntax/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t singular_length(const char *word, size_t length)
{
    return length - (length > 2 && lower(word[length - 1]) == 's');
}

static bool is_same_noun(const char *word, size_t length, const char *other, size_t other_length)
{
    length = singular_length(word, length);
    return length == singular_length(other, other_length) &&
           (length > 2 ? strncasecmp(word, other, length) : strncmp(word, other, length)) == 0;
}

static bool is_spelt_alike(const struct measure *a, const struct measure *b)
{
    return a->length == b->length && (!a->length || memcmp(a->word, b->word, a->length) == 0);
}

/* What its first letter would be worth as a prefix, or NAN. Only symbols take the small ones. */
static double initial_scale(const struct measure *measure)
{
    static const char initials[] = "kKMGTcmun";
    static const double scales[] = {1e3, 1e3, 1e6, 1e9, 1e12, 1e-2, 1e-3, 1e-6, 1e-9};
    if (measure->is_known || measure->length < 2 || !is_one_of(*measure->word, initials))
        return NAN;
    double scale = scales[strchr(initials, *measure->word) - initials];
    return scale > 1 || measure->length == 2 ? scale : NAN;
}

/* Words that we do not know convert if they differ only in a prefix: kwidgets, or nm and mm. */
static double factor_of_words(const struct measure *from, const struct measure *to)
{
    for (size_t cut = 0; cut < 4; cut++) {
        size_t from_cut = cut & 1;
        size_t to_cut = cut >> 1;
        double factor = (from_cut ? initial_scale(from) : 1) / (to_cut ? initial_scale(to) : 1);
        if (!isnan(factor) && is_same_noun(from->word + from_cut, from->length - from_cut,
                                           to->word + to_cut, to->length - to_cut))
            return factor;
    }
    return NAN;
}

static double in_bytes(const struct measure *measure)
{
    return measure->scale / (measure->dimension == DIMENSION_BITS ? 8 : 1);
}

static enum dimension family_of(const struct measure *measure)
{
    return measure->dimension == DIMENSION_BITS ? DIMENSION_BYTES : measure->dimension;
}

/* NAN if they measure different things. */
static double factor_of_measures(const struct measure *from, const struct measure *to)
{
    if (is_spelt_alike(from, to))
        return 1;
    /* "kb" is whichever the other is. */
    if ((from->dimension == DIMENSION_BITS_OR_BYTES && family_of(to) == DIMENSION_BYTES) ||
        (to->dimension == DIMENSION_BITS_OR_BYTES && family_of(from) == DIMENSION_BYTES))
        return from->scale / to->scale;
    if (family_of(from) == family_of(to) &&
        (from->dimension != DIMENSION_THINGS ||
         is_same_noun(from->stem, from->stem_length, to->stem, to->stem_length)))
        return in_bytes(from) / in_bytes(to);
    return from->is_known && to->is_known ? NAN : factor_of_words(from, to);
}

/* In a rate, users and programs have their own words for what is counted: steps/s and it/s. */
static double factor_of_counts(const struct measure *from, const struct measure *to)
{
    if (from->dimension != DIMENSION_THINGS || to->dimension != DIMENSION_THINGS)
        return NAN;
    if (!from->length || (to->length && *from->word == *to->word && *to->word < 'a'))
        return 1;
    return initial_scale(from) > 1 || initial_scale(to) > 1
               ? (from->scale == to->scale && !is_one_of(*from->word, "kMG") ? 1 : NAN)
               : from->scale / to->scale;
}

/* "1.5G" is 1.5 GB for one who asks for GB. Sizes are otherwise powers of 1000 or of 1024, and
 * rates of 1000. */
static double factor_of_prefix(const struct measure *prefix, const struct unit *to)
{
    int power = 0;
    bool is_binary = frexp(prefix->scale, &power) == 0.5;
    if (to->top.dimension == DIMENSION_BYTES && to->top.scale > 1 && !is_binary &&
        frexp(to->top.scale, &power) == 0.5)
        return pow(1024, round(log10(prefix->scale) / 3)) / to->top.scale;
    if (prefix->scale == to->top.scale || is_binary ||
        (to->top.dimension == DIMENSION_BYTES && to->seconds > 0))
        return prefix->scale / to->top.scale;
    if (to->top.dimension == DIMENSION_BYTES || to->top.dimension == DIMENSION_BITS_OR_BYTES)
        return NAN;
    if (initial_scale(&to->top) > 1 && is_one_of(*to->top.word, "kMG"))
        return initial_scale(&to->top) == prefix->scale ? 1 : NAN;
    if (to->top.dimension == DIMENSION_TIME)
        return to->top.scale == 1 ? prefix->scale : NAN;
    return prefix->scale / to->top.scale;
}

static enum unit_fit convert_to_base(const struct unit *from, double *factor)
{
    *factor = from->top.scale / (from->seconds > 0 ? from->seconds : 1);
    if (from->top.dimension == DIMENSION_TIME && from->seconds > 0)
        *factor *= *factor < 1 ? 86400 / 1e-9 : 1e-9 / 3600; /* ns/day and hours/ns */
    return from->top.is_known || from->seconds > 0 ? FIT_EXACT : FIT_NONE;
}

const char *unit_base(const struct unit *unit)
{
    static const char *const names[DIMENSION_PERCENT + 1][2] = {
        [DIMENSION_TIME] = {"s"},
        [DIMENSION_BYTES] = {"B", "B/s"},
        [DIMENSION_BITS] = {"bit", "bit/s"},
        [DIMENSION_FLOP] = {"flop", "flop/s"},
        [DIMENSION_ENERGY] = {"J", "J/s"},
        [DIMENSION_POWER] = {"W"},
        [DIMENSION_PERCENT] = {"%"},
    };
    if (unit->item.length)
        return "";
    if (unit->top.dimension == DIMENSION_TIME && unit->seconds > 0)
        return unit->top.scale < unit->seconds ? "ns/day" : "hours/ns";
    const char *name = names[unit->top.dimension][unit->seconds > 0];
    return name ? name : "";
}

double unit_scale(const char *name)
{
    double factor = 1;
    struct unit unit = unit_parse(name ? name : "", name ? strlen(name) : 0);
    return *unit_base(&unit) && unit_convert(&unit, NULL, &factor) >= FIT_LOOSE ? factor : 1;
}

double unit_rescale(double value, double factor)
{
    AUTO_FREE char *digits = xformat("%.15g", value * factor);
    return strtod(digits, NULL);
}

const char *unit_multiple(const char *base, double scale, struct arena *arena)
{
    static const char *const prefixes[] = {"m", "u",  "n",  "k",  "M", "G",
                                           "T", "Ki", "Mi", "Gi", "Ti"};
    if (string_equals(base, "s") && (scale == 60 || scale == 3600))
        return scale == 60 ? "min" : "h";
    for (size_t i = 0; base && *base && i < COUNT_OF(prefixes); i++) {
        AUTO_FREE char *name = xformat("%s%s", prefixes[i], base);
        if (scale != 1 && unit_scale(name) == scale)
            return arena_text(arena, name);
    }
    return NULL;
}

static bool is_a_unit(const struct unit *unit)
{
    return unit->top.dimension != DIMENSION_THINGS || unit->seconds > 0 || unit->top.scale != 1;
}

/* Of the part below the line. Items that are just counted need not have the same name. */
static enum unit_fit convert_divisors(const struct unit *from, const struct unit *to,
                                      double *factor)
{
    enum unit_fit fit = !from->item.length == !to->item.length ? FIT_EXACT : FIT_LOOSE;
    if (from->item.length && to->item.length) {
        double items = factor_of_measures(&from->item, &to->item);
        *factor /= isnan(items) ? factor_of_counts(&from->item, &to->item) : items;
    }
    if (to->top.dimension == DIMENSION_TIME && from->seconds > 0 && to->seconds > 0 &&
        (from->top.scale < from->seconds) != (to->top.scale < to->seconds))
        return FIT_WRONG; /* hours/ns is not a very large ns/day */
    double seconds = from->seconds + to->seconds;
    if (from->seconds > 0 && to->seconds > 0)
        *factor *= to->seconds / from->seconds;
    else if (seconds > 0 && !is_spelt_alike(&from->top, &to->top) &&
             (seconds != 1 || to->top.dimension == DIMENSION_TIME))
        return FIT_WRONG;
    else if (seconds > 0)
        fit = FIT_LOOSE;
    return isnan(*factor) ? FIT_WRONG : fit;
}

enum unit_fit unit_convert(const struct unit *from, const struct unit *to, double *factor)
{
    if (!to)
        return convert_to_base(from, factor);
    *factor = factor_of_measures(&from->top, &to->top);
    if (isnan(*factor) && unit_is_prefix(from)) {
        *factor = factor_of_prefix(&from->top, to);
        return isnan(*factor) ? FIT_WRONG : FIT_LOOSE;
    }
    /* Google Benchmark leaves the B out of 3.5Gi/s. */
    if (isnan(*factor) && from->seconds > 0 && to->seconds > 0 && from->top.is_known &&
        from->top.stem == from->top.word + from->top.length && to->top.dimension == DIMENSION_BYTES)
        *factor = factor_of_prefix(&from->top, to);
    if (isnan(*factor) && from->seconds > 0 && to->seconds > 0)
        *factor = factor_of_counts(&from->top, &to->top);
    if (isnan(*factor) && from->seconds > 0 && to->seconds > 0 && !from->top.length)
        *factor = 1;
    if (!isnan(*factor))
        return convert_divisors(from, to, factor);
    if (!is_a_unit(from))
        return to->seconds > 0 && from->item.length && from->top.is_known ? FIT_WRONG : FIT_NONE;
    return FIT_WRONG;
}

double unit_factor(const char *from, const char *to)
{
    if (!from || !to)
        return from == to ? 1 : NAN;
    struct unit units[] = {unit_parse(from, strlen(from)), unit_parse(to, strlen(to))};
    double factor = NAN;
    bool is_exact = unit_convert(&units[0], &units[1], &factor) == FIT_EXACT &&
                    !isnan(factor_of_measures(&units[0].top, &units[1].top)) &&
                    !isnan(factor_of_measures(&units[0].item, &units[1].item));
    return is_exact ? factor : NAN;
}
