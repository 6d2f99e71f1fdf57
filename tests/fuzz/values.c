/* values.c - single values: quantities, selectors, and the numbers of metrics. Links: reading */
#include "fuzz.h"

#include "campaign/units.h"
#include "core/syntax/selector.h"
#include "reading/quantity.h"

#include <math.h>
#include <string.h>

static void check_quantities(const char *text)
{
    int64_t whole = 0;
    double value = 0;
    double again = 0;
    if (parse_integer(text, &whole))
        REQUIRE(parse_real(text, &value));
    if (parse_real(text, &value))
        REQUIRE(parse_real(format_number(value).text, &again) && again == value);
    if (parse_duration(text, &value))
        REQUIRE(isfinite(value) && value >= 0 && *format_duration(value).text);
    if (parse_moment(text, 1e9, &value))
        REQUIRE(isfinite(value));
}

/* The capture is what stands between < and >, or else the whole text. */
static void check_number(const char *text)
{
    const char *open = strchr(text, '<');
    size_t start = open ? (size_t)(open - text) : 0;
    size_t length = strcspn(text + start + (open != NULL), ">");
    AUTO_TEXT struct text output = {0};
    text_append(&output, "");
    for (const char *at = text; *at; at++)
        if (!strchr("<>", *at))
            text_append_char(&output, *at);
    if (start + length > output.length)
        return;
    struct printed_number reading;
    struct error err;
    if (number_read(output.data, output.length, (struct pattern_match){output.data + start, length},
                    number_comma_separates(text), &reading, &err) == 0)
        REQUIRE(isfinite(reading.value) && reading.tick >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    check_quantities(text);
    check_number(text);
    AUTO_ARENA struct arena arena = {0};
    struct named_text_list selector = selector_parse(&arena, text);
    REQUIRE(selector_matches(selector, selector));
    return 0;
}
