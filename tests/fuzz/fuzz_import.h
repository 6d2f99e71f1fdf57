/* fuzz_import.h - the body of a target for a format that can be imported. */
#pragma once

#include "fuzz.h"

#include "core/definition/schema.h"
#include "formats/common/input.h"
#include "formats/import.h"
#include "formats/yaml.h"

typedef json_object *(*fuzz_reader)(const struct import *import, struct error *err);

/* Every file that the input names is the input itself. */
static inline int fuzz_read_file(void *context, const char *path, struct text *contents,
                                 struct error *err)
{
    (void)path, (void)err;
    text_append(contents, ((const struct import *)context)->bytes);
    return 0;
}

/* Whatever can be read can be written as YAML, which reads back as the same definition. */
static inline void fuzz_round_trip(json_object *definition, json_object *warnings)
{
    struct error err;
    AUTO_FREE char *yaml = yaml_write_definition(definition, &err);
    if (!yaml)
        return;
    AUTO_TEXT struct text text = {0};
    text_append(&text, yaml);
    AUTO_JSON json_object *document = yaml_read_file(text.data, text.length, "f", warnings, &err);
    AUTO_JSON json_object *again = document ? schema_normalize(document, &err) : NULL;
    if (!json_object_equal(definition, again))
        fprintf(stderr, "%s\n%s\n%s\n", json_dump(definition), yaml,
                again ? json_dump(again) : err.message);
    REQUIRE(json_object_equal(definition, again));
}

static inline int fuzz_import(const uint8_t *data, size_t size, fuzz_reader read)
{
    struct error err = {0};
    AUTO_JSON json_object *warnings = json_object_new_array();
    AUTO_TEXT struct text text = {0};
    if (encoding_decode((const char *)data, size, "f", warnings, &text, &err) < 0)
        return 0;
    struct import import = {.bytes = text.data,
                            .length = text.length,
                            .file = "r/config/collection.cfg",
                            .directory = "/here",
                            .path_maps = {(char *[]){"/old=/new place"}, 1, 0},
                            .warnings = warnings,
                            .read_file = fuzz_read_file,
                            .context = &import};
    AUTO_JSON json_object *document = read(&import, &err);
    AUTO_JSON json_object *definition = document ? schema_normalize(document, &err) : NULL;
    REQUIRE(definition || *err.message);
    if (definition)
        fuzz_round_trip(definition, warnings);
    return 0;
}
