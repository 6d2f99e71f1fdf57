#include "campaign/units.h"

#include "campaign/memory.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

bool parse_integer(const char *text, int64_t *value)
{
    if (!text || !isdigit((unsigned char)text[*text == '-']))
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return !*end && errno == 0;
}

bool parse_real(const char *text, double *value)
{
    if (!text || !*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end = NULL;
    *value = strtod(text, &end);
    return !*end && isfinite(*value);
}

/* Reads digits with an optional fraction, and advances past them. */
static bool take_decimal(const char **text, double *value)
{
    size_t length = strspn(*text, "0123456789.");
    AUTO_FREE char *digits = xstrndup(*text, length);
    *text += length;
    return parse_real(digits, value);
}

static bool parse_clock(const char *text, double *seconds)
{
    *seconds = 0;
    for (int parts = 0; parts < 3; parts++) {
        double part = 0;
        if (!take_decimal(&text, &part))
            return false;
        *seconds = *seconds * 60 + part;
        if (*text != ':')
            return !*text;
        text++;
    }
    return false;
}

static double unit_seconds(const char *name, size_t length)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {
        {"ms", 1e-3},    {"s", 1},       {"sec", 1},      {"second", 1},
        {"seconds", 1},  {"m", 60},      {"min", 60},     {"minute", 60},
        {"minutes", 60}, {"h", 3600},    {"hour", 3600},  {"hours", 3600},
        {"d", 86400},    {"day", 86400}, {"days", 86400}, {"w", 604800},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(name, units[i].name, length) == 0)
            return units[i].seconds;
    return 0;
}

bool parse_duration(const char *text, double *seconds)
{
    if (!text || !*text)
        return false;
    if (parse_clock(text, seconds))
        return true;
    for (*seconds = 0; *text; text += strspn(text, " ")) {
        double count = 0;
        if (!take_decimal(&text, &count))
            return false;
        text += strspn(text, " ");
        size_t length = strcspn(text, "0123456789. ");
        double unit = unit_seconds(text, length);
        if (unit == 0)
            return false;
        *seconds += count * unit;
        text += length;
    }
    return true;
}

static bool parse_date(const char *text, double *moment)
{
    static const char *const forms[] = {"%Y-%m-%dT%T", "%Y-%m-%d %T", "%Y-%m-%dT%R", "%Y-%m-%d %R",
                                        "%Y-%m-%d"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        struct tm date = {.tm_isdst = -1};
        const char *zone = strptime(text, forms[i], &date);
        const char *end = zone && *zone ? strptime(zone, "%z", &date) : zone;
        if (!end || *end)
            continue;
        long offset = date.tm_gmtoff;
        int day = date.tm_mday;
        *moment = (double)(*zone ? timegm(&date) - offset : mktime(&date));
        /* Both would make March of 30 February. */
        return date.tm_mday == day;
    }
    return false;
}

bool parse_moment(const char *text, double now, double *moment)
{
    double age = 0;
    if (parse_real(text, moment))
        return true;
    /* "14:30" is a duration too, but would not be meant as one. */
    if (strchr(text, ':') || !parse_duration(text, &age))
        return parse_date(text, moment);
    *moment = now - age;
    return true;
}

struct label format_number(double value)
{
    struct label label;
    /* Most are counts, and most of those are 0 or 1. These ways are several times quicker. */
    if (!signbit(value) && value < 10 && value == floor(value))
        return (struct label){{(char)('0' + (int)value)}};
    if (value > 0 && value < 1e15 && value == floor(value)) {
        snprintf(label.text, sizeof label.text, "%lld", (long long)value);
        return label;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(label.text, sizeof label.text, "%.*g", digits, value);
        if (strtod(label.text, NULL) == value)
            break;
    }
    return label;
}

struct label format_duration(double seconds)
{
    struct label label;
    int whole = (int)fmin(round(seconds), 1e9);
    if (seconds > 0 && seconds < 0.9995e-3)
        snprintf(label.text, sizeof label.text, "%.3g us", seconds * 1e6);
    else if (seconds > 0 && seconds < 0.9995)
        snprintf(label.text, sizeof label.text, "%.3g ms", seconds * 1e3);
    else if (whole < 60)
        snprintf(label.text, sizeof label.text, "%.3g s", seconds);
    else if (whole < 3600)
        snprintf(label.text, sizeof label.text, "%dm %02ds", whole / 60, whole % 60);
    else if (whole < 86400)
        snprintf(label.text, sizeof label.text, "%dh %02dm", whole / 3600, whole / 60 % 60);
    else
        snprintf(label.text, sizeof label.text, "%dd %02dh", whole / 86400, whole / 3600 % 24);
    return label;
}

struct label format_core_hours(double core_hours)
{
    struct label label;
    double digits = core_hours < 1 ? 1 : 2;
    int decimals = core_hours > 0 ? (int)fmin(fmax(digits - floor(log10(core_hours)), 0), 9) : 0;
    snprintf(label.text, sizeof label.text, "%.*f", decimals, core_hours);
    return label;
}
