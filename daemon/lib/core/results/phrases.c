#include "core/results/phrases.h"

#include <math.h>
#include <stdio.h>

static const double MEBIBYTE = 1024 * 1024;

struct label phrase_percent(double fraction)
{
    struct label label;
    double percent = fmin(100 * fraction, 1e9);
    snprintf(label.text, sizeof label.text, percent < 9.95 ? "%.2g%%" : "%.0f%%",
             percent < 0.001 ? 0 : percent);
    return label;
}

struct label phrase_factor(double factor)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*g", factor < 999 ? 3 : 6,
             factor < 999 ? factor : round(factor));
    return label;
}

void phrase_change(struct text *text, double ratio, bool better, const char *unit)
{
    static const char *const words[2][2] = {{"worse", "better"}, {"slower", "faster"}};
    double factor = fmax(ratio, 1 / ratio);
    const char *word = words[string_equals(unit, "s")][better];
    if (factor < 2)
        text_printf(text, "%s %s", phrase_percent(fabs(ratio - 1)).text, word);
    else
        text_printf(text, "%s times %s", phrase_factor(factor).text, word);
}

void phrase_quantity(struct text *text, double value, const char *unit)
{
    if (string_equals(unit, "s") && value > 0)
        text_append(text, format_duration(value).text);
    else if (string_equals(unit, "B") && value >= MEBIBYTE)
        text_printf(text, "%s MiB", phrase_factor(value / MEBIBYTE).text);
    else
        text_printf(text, "%.*g%s%s", fabs(value) < 9999 ? 4 : 6, value, unit ? " " : "",
                    unit ? unit : "");
}

const char *phrase_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
