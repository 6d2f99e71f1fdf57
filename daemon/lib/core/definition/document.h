/* document.h - a definition as the user wrote it: maps, lists and texts that know their place.
 * Every scalar is text, so `no`, `010` and `1e3` stay what was typed until a schema reads them. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* Records where a node was written, such as "lj.yaml:4", and returns the node. */
json_object *document_placed(json_object *node, const char *place);
/* "" if it is not known. */
const char *document_place(json_object *node);
/* A deep copy, with the places. */
json_object *document_copy(json_object *node);
/* Makes the map under `key` a copy, which nobody else shares, or a new one; and lends it. */
json_object *document_own(json_object *map, const char *key);
/* The text of a scalar; "" for anything else. */
const char *document_text(json_object *node);

/* The node at a path of keys with dots between them, or NULL. "" is the map itself. */
json_object *document_at(json_object *map, const char *path);
/* Whether any text in it, at any depth, has the placeholder `name`. */
bool document_uses(json_object *node, const char *name);

/* An ERROR_INVALID whose message starts with the node's place. Evaluates to -1. */
#define document_fault(...) (document_record_fault(__VA_ARGS__), error_result())
void document_record_fault(json_object *node, struct error *err, const char *format, ...)
    PRINTF_LIKE(3);
/* Puts the node's place and the key before the message that `err` has. Returns -1. */
#define document_blame(node, key, err) (document_record_blame(node, key, err), error_result())
void document_record_blame(json_object *node, const char *key, struct error *err);
