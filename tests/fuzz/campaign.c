/* campaign.c - encodings, the choice of a format, the YAML reader, the schema and the writer. */
#include "fuzz_import.h"

static json_object *read_any(const struct import *import, struct error *err)
{
    enum import_format format = FORMAT_CAMPAIGN;
    json_object *definition = import_read(import, &format, err);
    struct named_text_list values = {&(struct named_text){"ranks", "2"}, .count = 1};
    /* Variants are merged before they are resolved. */
    for (const struct schema *key = campaign_schema.members; key->name; key++)
        if (field(definition, key->name) && !string_equals(key->name, "variants"))
            json_object_put(
                schema_resolve(key, field(definition, key->name), key->name, values, err));
    return definition;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_import(data, size, read_any);
}
