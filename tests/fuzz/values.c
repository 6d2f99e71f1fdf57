/* values.c - quantities as users type them, and selectors. Links: core */
#include "fuzz.h"

#include "campaign/units.h"
#include "core/syntax/selector.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    check_quantities(text);
    AUTO_ARENA struct arena arena = {0};
    struct named_text_list selector = selector_parse(&arena, text);
    REQUIRE(selector_matches(selector, selector));
    return 0;
}
