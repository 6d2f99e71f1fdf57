#include "formats/prometheus.h"

#include "campaign/units.h"

#include <math.h>
#include <string.h>

void prometheus_describe(struct text *out, const char *name, const char *help)
{
    text_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                string_equals(strrchr(name, '_'), "_total") ? "counter" : "gauge");
}

void prometheus_label(struct text *labels, const char *name, const char *value)
{
    AUTO_TEXT struct text plain = {0};
    text_append_visible(&plain, value ? value : "", value ? strlen(value) : 0);
    text_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
    for (const char *at = text_string(&plain); *at; at++) {
        if (strchr("\\\"", *at))
            text_append_char(labels, '\\');
        text_append_char(labels, *at);
    }
    text_append_char(labels, '"');
}

void prometheus_sample(struct text *out, const char *name, const char *labels, double value)
{
    if (isfinite(value))
        text_printf(out, *labels ? "%s{%s} %s\n" : "%s%s %s\n", name, labels,
                    format_number(value).text);
}
