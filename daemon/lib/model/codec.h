/* codec.h - records to and from parsed JSON, for the edges that hold some. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"
#include "model/record.h"

/* The caller drops the result. */
#define record_encode(name, value) encode_record(TYPED(name, value))
/* As record_parse. The result does not point into `json`. */
#define record_decode(name, value, json, arena, err)                                               \
    decode_record(TYPED(name, value), json, false, arena, err)
/* The same, but an unknown key is an error: for what users send, and what we have just made. */
#define record_decode_exactly(name, value, json, arena, err)                                       \
    decode_record(TYPED(name, value), json, true, arena, err)
/* Strictly too, but only into the field with this key, which must exist. */
#define record_decode_field(name, value, key, json, arena, err)                                    \
    decode_one_field(TYPED(name, value), key, json, arena, err)

/* Adds the keys that its JSON may have. */
void record_keys(const struct record *record, struct strings *keys);
json_object *encode_record(const struct record *record, const void *value);
int decode_record(const struct record *record, void *value, json_object *json, bool exactly,
                  struct arena *arena, struct error *err);
int decode_one_field(const struct record *record, void *value, const char *key, json_object *json,
                     struct arena *arena, struct error *err);
