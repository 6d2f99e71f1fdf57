/* importing.h - tables of sources, and of what importing them gives. */
#pragma once

#include "unit.h"

#include "formats/common/input.h"
#include "formats/import.h"
#include "formats/yaml.h"

#include <string.h>

struct example {
    const char *source;
    const char *expected[4]; /* parts of the outcome; after a !, what it must not have */
};

/* The YAML and then the warnings, or else "refused: " and the message. */
static inline char *outcome_of(const char *bytes, size_t length)
{
    struct error err;
    AUTO_JSON json_object *warnings = json_object_new_array();
    AUTO_TEXT struct text text = {0};
    if (encoding_decode(bytes, length, "f", warnings, &text, &err) < 0)
        return xformat("refused: %s", err.message);
    struct import import = {
        .bytes = text.data, .length = text.length, .file = "f", .warnings = warnings};
    enum import_format format = FORMAT_CAMPAIGN;
    AUTO_JSON json_object *definition = import_read(&import, &format, &err);
    AUTO_FREE char *yaml = definition ? yaml_write_definition(definition, &err) : NULL;
    if (!yaml)
        return xformat("refused: %s", err.message);
    struct text outcome = {0};
    text_append(&outcome, yaml);
    for (size_t i = 0; i < list_length(warnings); i++)
        text_printf(&outcome, "warning: %s\n", field_text(list_item(warnings, i), "message"));
    return text_take(&outcome);
}

static inline void check(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        AUTO_FREE char *outcome = outcome_of(example->source, strlen(example->source));
        for (size_t i = 0; i < COUNT_OF(example->expected) && example->expected[i]; i++) {
            const char *part = example->expected[i];
            bool unwanted = *part == '!';
            if (!strstr(outcome, part + unwanted) != unwanted)
                fail_msg("%s\ngave: %s\nexpected: %s", example->source, outcome, part);
        }
    }
}
