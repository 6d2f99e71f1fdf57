/* document.h - a definition as the user wrote it: maps, lists and texts that know their place.
 * Every scalar is text, so `no`, `010` and `1e3` stay what was typed until a schema reads them. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* Records where a node was written, such as "lj.yaml:4", and returns the node. */
json_object *document_placed(json_object *node, const char *place);
#define placed_text(text, place) document_placed(json_object_new_string(text), place)
/* "" if it is not known. */
const char *document_place(json_object *node);
/* Marks a placed text without quotes: a key's whole value, or an item with a range's dots. Only
 * such a one may be a range. */
json_object *document_bare(json_object *node, bool bare);
bool document_is_bare(json_object *node);
/* An empty map if the node is one, and else an empty list, at its place. */
json_object *document_like(json_object *node);
/* A deep copy, with the places. */
json_object *document_copy(json_object *node);
/* Makes the map under `key` a copy, which nobody else shares, or a new one; and lends it. */
json_object *document_own(json_object *map, const char *key);
/* The text of a scalar; "" for anything else. */
const char *document_text(json_object *node);

/* Starts as {0}. */
struct branch {
    const char *key; /* NULL in a list */
    json_object *node;
    size_t count;
    struct lh_entry *entry;
};
/* Moves on to the next member of a map or item of a list. Nothing else has any, not even NULL. */
bool document_next(json_object *parent, struct branch *branch);
#define document_attach(parent, key, node) ((key) ? put(parent, key, node) : list_add(parent, node))

/* The node at a path of keys with dots between them, or NULL. "" is the map itself. */
json_object *document_at(json_object *map, const char *path);
/* Whether any text in it, at any depth, has the placeholder `name`. */
bool document_uses(json_object *node, const char *name);

/* An ERROR_INVALID whose message starts with the node's place. They evaluate to -1 and NULL. */
#define document_fault(node, err, ...)                                                             \
    (error_record(err, ERROR_INVALID, __VA_ARGS__), document_blame(node, NULL, err))
#define document_refuse(...) (document_fault(__VA_ARGS__), (json_object *)NULL)
/* Puts the node's place and the key before the message that `err` has. Evaluates to -1. */
#define document_blame(node, key, err) (document_record_blame(node, key, err), error_result())
void document_record_blame(json_object *node, const char *key, struct error *err);
