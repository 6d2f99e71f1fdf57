/* quantity.c - a unit, a pattern and some output, each from a new line. Links: reading */
#include "fuzz.h"

#include "campaign/text.h"
#include "core/syntax/groups.h"
#include "core/syntax/unit.h"
#include "reading/quantity.h"

#include <math.h>

/* Without a NUL after it, so that a look past its end shows. */
static void read_all(struct pattern *pattern, struct quantity_reader *reader, const char *output)
{
    size_t length = strlen(output);
    AUTO_FREE char *bytes = xcalloc(length, 1);
    memcpy(bytes, output, length); /* NOLINT(bugprone-not-null-terminated-result) */
    struct pattern_match text = {bytes, length};
    struct pattern_match match;
    struct error err;
    for (size_t at = 0, count = 0;
         count < 50 && pattern_next(pattern, bytes, length, &at, &match, &err) > 0; count++) {
        struct quantity quantity;
        if (quantity_read(reader, text, match, pattern_capture(pattern, GROUP_UNIT), &quantity,
                          &err) == 0)
            REQUIRE(isfinite(quantity.value) && quantity.tick >= 0 && quantity.end <= length);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    char *output = text;
    const char *unit = strsep(&output, "\n");
    const char *source = strsep(&output, "\n");
    struct pattern *pattern = output ? pattern_compile(source, IGNORED) : NULL;
    if (!pattern)
        return 0;
    unit_rate(unit);
    groups_check(source, IGNORED);
    free(groups_widened(source));
    AUTO_ARENA struct arena arena = {0};
    read_all(pattern, quantity_reader_new(&arena, source, NULL, *unit ? unit : NULL), output);
    pattern_destroy(pattern);
    struct quantity quantity;
    quantity_read_scalar(quantity_reader_new(&arena, NULL, NULL, unit), source,
                         (struct pattern_match){output, strlen(output)}, &quantity, IGNORED);
    return 0;
}
