/* unit.c - from a unit's spelling to what it measures. unit_conversion.c relates two of them. */
#include "core/syntax/unit.h"

#include "campaign/text.h"
#include "core/syntax/words.h"

#include <strings.h>

/* In the singular. */
static const char work[] = "cell atom atom-step particle element zone point site update op "
                           "operation sample token request req query querie message msg item row "
                           "record event edge dof unknown image lookup transaction packet hash "
                           "lup flup instruction file key ray pixel interaction task";
static const char progress[] = "step timestep time-step iteration iter it frame sweep epoch tau "
                               "generation cycle";

static bool is_noun_of(const char *word, size_t length, const char *nouns)
{
    return word_listed(word, length, nouns) ||
           (length > 2 && (word[length - 1] | ' ') == 's' && word_listed(word, length - 1, nouns));
}

double unit_seconds(const char *word, size_t length)
{
    static const struct {
        char initial;
        double seconds;
        const char *spellings;
    } times[] = {
        {'s', 1, "s sec secs second seconds"},
        {'m', 1e-3, "ms msec msecs millisecond milliseconds millisec millisecs millis"},
        {'m', 60, "m min mins minute minutes"},
        {'m', 1e-6, "microsecond microseconds microsec microsecs micros mus"},
        {'u', 1e-6, "us usec usecs useconds"},
        {'\xc2', 1e-6, "\u00b5s \u00b5sec \u00b5secs"},
        {'\xce', 1e-6, "\u03bcs \u03bcsec \u03bcsecs"},
        {'n', 1e-9, "ns nsec nsecs nanosecond nanoseconds nanosec nanosecs nanos"},
        {'p', 1e-12, "ps psec picosecond picoseconds"},
        {'f', 1e-15, "fs femtosecond femtoseconds"},
        {'h', 3600, "h hr hrs hour hours"},
        {'d', 86400, "d day days"},
        {'w', 604800, "w week weeks"},
        {'y', 31557600, "yr year years"},
    };
    if (!length || (length == 1 && *word < 'a' && *word != 'S'))
        return 0;
    char initial = lower(*word);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (times[i].initial == initial && word_listed(word, length, times[i].spellings))
            return times[i].seconds;
    return 0;
}

/* A time in two words, as in "CPU seconds" and "milli-seconds". Sets the length of both. */
static double qualified_seconds(const char *text, size_t length, size_t *extent)
{
    size_t head = unit_word_extent(text, length);
    if (head + 1 >= length || !is_one_of(text[head], " -"))
        return 0;
    size_t tail = unit_word_extent(text + head + 1, length - head - 1);
    double seconds =
        word_listed(text + head + 1, tail, "m min h d") ? 0 : unit_seconds(text + head + 1, tail);
    *extent = head + 1 + tail;
    return seconds * (word_listed(text, head, "cpu wall wallclock real elapsed total") ? 1
                      : word_listed(text, head, "milli")                               ? 1e-3
                      : word_listed(text, head, "micro")                               ? 1e-6
                      : word_listed(text, head, "nano")                                ? 1e-9
                                                                                       : 0);
}

enum prefix_kind { MULTIPLE, FRACTION, SLOPPY /* as in "gflops" */ };

static const struct prefix {
    const char *spelling;
    double scale;
    enum prefix_kind kind;
} prefixes[] = {
    {"", 1, MULTIPLE},           {"Ki", 0x1p10, MULTIPLE},
    {"Mi", 0x1p20, MULTIPLE},    {"Gi", 0x1p30, MULTIPLE},
    {"Ti", 0x1p40, MULTIPLE},    {"Pi", 0x1p50, MULTIPLE},
    {"kibi", 0x1p10, MULTIPLE},  {"mebi", 0x1p20, MULTIPLE},
    {"gibi", 0x1p30, MULTIPLE},  {"kilo", 1e3, MULTIPLE},
    {"mega", 1e6, MULTIPLE},     {"giga", 1e9, MULTIPLE},
    {"tera", 1e12, MULTIPLE},    {"peta", 1e15, MULTIPLE},
    {"thousand", 1e3, MULTIPLE}, {"thousands", 1e3, MULTIPLE},
    {"million", 1e6, MULTIPLE},  {"millions", 1e6, MULTIPLE},
    {"billion", 1e9, MULTIPLE},  {"billions", 1e9, MULTIPLE},
    {"k", 1e3, MULTIPLE},        {"K", 1e3, MULTIPLE},
    {"M", 1e6, MULTIPLE},        {"G", 1e9, MULTIPLE},
    {"T", 1e12, MULTIPLE},       {"P", 1e15, MULTIPLE},
    {"E", 1e18, MULTIPLE},       {"milli", 1e-3, FRACTION},
    {"micro", 1e-6, FRACTION},   {"m", 1e-3, FRACTION},
    {"u", 1e-6, FRACTION},       {"\u00b5", 1e-6, FRACTION},
    {"\u03bc", 1e-6, FRACTION},  {"n", 1e-9, FRACTION},
    {"p", 1e-12, FRACTION},      {"m", 1e6, SLOPPY},
    {"g", 1e9, SLOPPY},          {"t", 1e12, SLOPPY},
    {"p", 1e15, SLOPPY},
};

enum { ANY_CASE = 1, PER_SECOND = 2, FRACTIONS = 4, NEEDS_PREFIX = 8 };

/* The first that fits counts. */
static const struct base {
    const char *spellings;
    enum dimension dimension;
    int traits;
    double scale;
    const char *stem;
} bases[] = {
    {"B", DIMENSION_BYTES, 0, 1, "B"},
    {"byte bytes", DIMENSION_BYTES, ANY_CASE, 1, "B"},
    {"Bps", DIMENSION_BYTES, PER_SECOND, 1, "B"},
    {"bit bits", DIMENSION_BITS, ANY_CASE, 1, "bit"},
    {"bps", DIMENSION_BITS, PER_SECOND, 1, "bit"},
    {"b", DIMENSION_BITS_OR_BYTES, NEEDS_PREFIX, 1, "b"},
    {"flop", DIMENSION_FLOP, ANY_CASE, 1, "flop"},
    {"flops", DIMENSION_FLOP, ANY_CASE | PER_SECOND, 1, "flop"},
    {"F", DIMENSION_FLOP, NEEDS_PREFIX | PER_SECOND, 1, "flop"},
    {"J joule joules Joule Joules", DIMENSION_ENERGY, FRACTIONS, 1, "J"},
    {"Wh", DIMENSION_ENERGY, FRACTIONS, 3600, "J"},
    {"W watt watts Watt Watts", DIMENSION_POWER, FRACTIONS, 1, "W"},
    {"Hz", DIMENSION_THINGS, FRACTIONS | PER_SECOND, 1, ""},
    {"hz hertz", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, ""},
    {"OPS", DIMENSION_THINGS, PER_SECOND, 1, "op"},
    {"iops", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, "op"},
    {"ops", DIMENSION_THINGS, ANY_CASE | NEEDS_PREFIX | PER_SECOND, 1, "op"},
    {"UPS", DIMENSION_THINGS, PER_SECOND, 1, "lup"},
    {"lups flups", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, "lup"},
    {"ups cups", DIMENSION_THINGS, ANY_CASE | NEEDS_PREFIX | PER_SECOND, 1, "lup"},
    {"UP Up", DIMENSION_THINGS, NEEDS_PREFIX, 1, "lup"},
    {"lup flup", DIMENSION_THINGS, ANY_CASE, 1, "lup"},
    {"teps", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, "edge"},
    {"IPS", DIMENSION_THINGS, PER_SECOND, 1, "instruction"},
    {"ips", DIMENSION_THINGS, ANY_CASE | NEEDS_PREFIX | PER_SECOND, 1, "instruction"},
    {"fps", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, "frame"},
    {"pps", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, "packet"},
    {"qps rps tps", DIMENSION_THINGS, ANY_CASE | PER_SECOND, 1, "request"},
    {"BPS", DIMENSION_THINGS, PER_SECOND, 1, "BPS"}, /* bits or bytes */
    {"eV", DIMENSION_THINGS, FRACTIONS, 1, "eV"},
    {"Pa", DIMENSION_THINGS, FRACTIONS, 1, "Pa"},
    {"V", DIMENSION_THINGS, FRACTIONS | NEEDS_PREFIX, 1, "V"},
};

/* What follows the prefix, or NULL. */
static const char *after_prefix(const struct prefix *prefix, const char *word, size_t length)
{
    size_t size = strlen(prefix->spelling);
    if (size > length || (size > 1 ? strncasecmp(word, prefix->spelling, size)
                                   : strncmp(word, prefix->spelling, size)) != 0)
        return NULL;
    return word + size + (size && size < length && word[size] == ' ');
}

static const struct base *base_after(const struct prefix *prefix, const char *rest, size_t length)
{
    for (const struct base *base = bases; base < bases + COUNT_OF(bases); base++) {
        bool takes_fractions = base->traits & FRACTIONS;
        /* kIOPS has no Ki. */
        bool is_binary = prefix->spelling[0] && prefix->spelling[1] == 'i' && !prefix->spelling[2];
        if ((is_binary && base->dimension == DIMENSION_THINGS) ||
            (prefix->kind == FRACTION && !takes_fractions) ||
            (prefix->kind == SLOPPY && takes_fractions) ||
            (!*prefix->spelling && base->traits & NEEDS_PREFIX))
            continue;
        if (base->traits & ANY_CASE ? word_listed(rest, length, base->spellings)
                                    : string_is_listed(rest, length, base->spellings))
            return base;
    }
    return NULL;
}

/* Mcells and kwidgets/s have a prefix, but Messages and keys/s have none. */
static bool is_counted_after(const struct prefix *prefix, const char *rest, size_t length,
                             bool is_rate)
{
    size_t size = strlen(prefix->spelling);
    if (prefix->kind != MULTIPLE || prefix->scale > 0x1p40)
        return false;
    if (!length || is_noun_of(rest, length, work) || is_noun_of(rest, length, progress))
        return true;
    bool is_pronounceable = strchr("aeiouyhlrwn", *rest) || *rest < 'a';
    return size && (size > 2 || rest[-1] == ' ' || (is_rate && size == 1 && !is_pronounceable));
}

/* `per_second` says whether the rest of the unit makes it a rate, and is set if the word does. */
static struct measure measure_of(const char *word, size_t length, bool *per_second)
{
    struct measure measure = {word, word, length, length, DIMENSION_THINGS, 1, false};
    size_t extent = length;
    double seconds = unit_seconds(word, length);
    seconds = seconds > 0 ? seconds : qualified_seconds(word, length, &extent);
    bool is_metres = *per_second && string_is_listed(word, length, "m");
    if (seconds > 0 && extent == length && !is_metres)
        return (struct measure){word, "s", length, 1, DIMENSION_TIME, seconds, true};
    if (word_listed(word, length, "% percent"))
        return (struct measure){word, "%", length, 1, DIMENSION_PERCENT, 1, true};
    if (!length || word_listed(word, length, "1"))
        return (struct measure){word, "", length, 0, DIMENSION_THINGS, 1, false};
    if (string_is_listed(word, length, "tops pops tips pips pups Tops Pops Tips Pips"))
        return measure;
    for (const struct prefix *prefix = prefixes; prefix < prefixes + COUNT_OF(prefixes); prefix++) {
        const char *rest = after_prefix(prefix, word, length);
        size_t left = rest ? (size_t)(word + length - rest) : 0;
        const struct base *base = left ? base_after(prefix, rest, left) : NULL;
        if (base) {
            *per_second |= (base->traits & PER_SECOND) != 0;
            return (struct measure){word,
                                    base->stem,
                                    length,
                                    strlen(base->stem),
                                    base->dimension,
                                    prefix->scale * base->scale,
                                    true};
        }
        if (rest && !measure.is_known && is_counted_after(prefix, rest, left, *per_second))
            measure =
                (struct measure){word, rest, length, left, DIMENSION_THINGS, prefix->scale, true};
    }
    return measure;
}

/* The length of the "/" or "per" at the start of a text, with its blanks; or 0. */
static size_t joint_length(const char *text, size_t length, bool is_first)
{
    static const char *const joints[] = {" / ", "/", " per ", "_per_", "-per-", "per "};
    for (size_t i = 0; i < COUNT_OF(joints) - !is_first; i++)
        if (strlen(joints[i]) < length && strncasecmp(text, joints[i], strlen(joints[i])) == 0)
            return strlen(joints[i]);
    return 0;
}

size_t unit_word_extent(const char *text, size_t length)
{
    if (length && *text == '%')
        return 1;
    size_t at = length > 2 && (!memcmp(text, "\u00b5", 2) || !memcmp(text, "\u03bc", 2)) ? 2 : 0;
    while (at < length && is_letter(text[at]))
        at++;
    return at;
}

/* A hyphen joins words, as in atom-step and core-hours. */
static size_t term_extent(const char *text, size_t length)
{
    size_t at = 0;
    if (qualified_seconds(text, length, &at) > 0)
        return at;
    at = unit_word_extent(text, length);
    while (at && at + 1 < length && text[at] == '-' && is_letter(text[at + 1]))
        at += 1 + unit_word_extent(text + at + 1, length - at - 1);
    return at;
}

size_t unit_extent(const char *text, size_t length)
{
    size_t at = joint_length(text, length, true) ? 0 : term_extent(text, length);
    for (;;) {
        size_t joint = joint_length(text + at, length - at, at == 0);
        size_t term = joint ? term_extent(text + at + joint, length - at - joint) : 0;
        if (!term)
            return at;
        at += joint + term;
    }
}

static size_t until_joint(const char *text, size_t length, bool is_first)
{
    size_t at = 0;
    while (at < length && !joint_length(text + at, length - at, is_first && at == 0))
        at++;
    return at;
}

struct unit unit_parse(const char *text, size_t length)
{
    struct unit unit = {0};
    size_t top = until_joint(text, length, true);
    for (size_t at = top, size; at < length; at += size) {
        at += joint_length(text + at, length - at, at == 0);
        size = until_joint(text + at, length - at, false);
        struct measure under = measure_of(text + at, size, &(bool){false});
        if (under.dimension == DIMENSION_TIME)
            unit.seconds = under.scale;
        else if (!unit.item.length)
            unit.item = under;
    }
    bool per_second = unit.seconds > 0;
    unit.top = measure_of(text, top, &per_second);
    if (per_second && unit.seconds == 0 && !word_listed(unit.item.word, unit.item.length, "cycle"))
        unit.seconds = 1;
    /* Rates are in bits, unless the writer had no use for capitals at all. */
    if (unit.top.dimension == DIMENSION_BITS_OR_BYTES && strchr("mgt", *text))
        unit.top.dimension = DIMENSION_BYTES;
    else if (unit.top.dimension == DIMENSION_BITS_OR_BYTES && unit.seconds > 0)
        unit.top.dimension = DIMENSION_BITS;
    return unit;
}

bool unit_is_prefix(const struct unit *unit)
{
    return unit->top.is_known && !unit->top.stem_length && unit->seconds == 0 && !unit->item.length;
}

enum rate_kind unit_rate(const char *name)
{
    return name ? unit_rate_of(unit_parse(name, strlen(name))) : RATE_NONE;
}

enum rate_kind unit_rate_of(struct unit unit)
{
    struct measure top = unit.top;
    /* Simulated time is far shorter or longer than the time that it takes: ns/day, but hours/ns. */
    if (top.dimension == DIMENSION_TIME)
        return unit.seconds >= 1 && (top.scale < 1e-3 || top.scale >= 86400) ? RATE_OF_PROGRESS
                                                                             : RATE_NONE;
    if (unit.seconds == 0)
        return word_listed(top.word, top.length, "SYPD") ? RATE_OF_PROGRESS : RATE_NONE;
    if (unit.item.length)
        return RATE_OF_A_PART;
    if (top.dimension != DIMENSION_THINGS || is_noun_of(top.stem, top.stem_length, work))
        return RATE_OF_WORK;
    return is_noun_of(top.stem, top.stem_length, progress) ? RATE_OF_PROGRESS : RATE_UNKNOWN;
}
