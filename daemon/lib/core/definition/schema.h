/* schema.h - the keys of a campaign file, as data.
 * A document is normalised once, and then resolved for each configuration. */
#pragma once

#include "core/definition/placeholder.h"
#include "model/codec.h"

enum schema_type {
    SCHEMA_RECORD, /* a map of known keys: `members` */
    SCHEMA_TABLE,  /* a map of names that the user chooses: `item` */
    SCHEMA_LIST,   /* `item`; one value alone is a list of one */

    /* These keep their placeholders, for the agent to fill in. */
    SCHEMA_TEMPLATE,
    SCHEMA_SHELL,
    SCHEMA_PATTERN,

    SCHEMA_LITERAL, /* braces mean nothing here */

    /* These are filled in and typed when the campaign is planned. */
    SCHEMA_TEXT,
    SCHEMA_CHOICE,
    SCHEMA_BOOLEAN,
    SCHEMA_INTEGER,
    SCHEMA_POSITIVE,
    SCHEMA_PERCENTAGE,
    SCHEMA_DURATION,
    SCHEMA_TIME_LIMIT,
    SCHEMA_MEMORY,
};

/* What the keys of a table may be. */
enum table_names {
    NAMES_VARIABLES, /* letters, digits and _ */
    NAMES_VALUES,    /* the same, but sizes are known in any letter case */
    NAMES_LABELS,    /* also . - + / and letters beyond ASCII */
    NAMES_PATHS,     /* any path that stays below a directory */
};

struct schema {
    const char *name;
    const char *help; /* a sentence, for editors */
    enum schema_type type;
    const struct schema *members; /* ends with an entry that has no name */
    const struct schema *item;
    enum table_names names;
    const char *shorthand;          /* the member that a bare value stands for */
    const struct schema *otherwise; /* or the type of a bare value */
    const struct schema *range;     /* of a parameter's value: a record that stands for several */
    const char *const *choices;     /* ends with NULL */
    int min, max; /* of an integer; `max`, unless 0, also of a table's or list's entries */
    bool required;
    bool may_be_empty;  /* an empty text is a value, not a key left blank */
    bool campaign_wide; /* no variant may set it */
    const char *example;
};

#define CHOICES(...)                                                                               \
    .type = SCHEMA_CHOICE, .choices = (const char *const[])                                        \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

/* The most that any one configuration may be repeated. */
enum { MOST_REPETITIONS = 1000000 };
enum { MOST_TAGS = 1000, MOST_REFERENCES = 1000 };

extern const struct schema campaign_schema;

/* Finds a record's key in any letter case, or gives NULL. */
const struct schema *schema_member(const struct schema *record, const char *name);

/* The key of a campaign file at a dotted path, which must exist. */
const struct schema *schema_at(const char *dotted);

/* Checks keys and shapes, and returns a copy in the one form that the planner reads: keys in
 * lower case, shorthands written out, blank keys left out. NULL on failure. */
json_object *schema_normalize(json_object *document, struct error *err);
/* The same for a map of other keys. */
json_object *schema_normalize_as(const struct schema *schema, json_object *document,
                                 struct error *err);

/* The same for what is given as the values of one parameter. The result is a list of texts. */
json_object *schema_normalize_values(const char *name, json_object *node, struct error *err);

/* Whether a key of this type takes the text as it stands. */
bool schema_accepts(const struct schema *schema, const char *text);

/* Types the normalised `node`, whose key is `path`, for one configuration. NULL on failure. */
json_object *schema_resolve(const struct schema *schema, json_object *node, const char *path,
                            struct named_text_list values, struct error *err);

/* A normalised definition, as one configuration sees it or, without values, the whole campaign. */
struct key_scope {
    json_object *definition;
    struct named_text_list values;
    struct arena *arena;
    size_t bytes; /* that it would take to write down what has been resolved */
};
enum { PUNCTUATION_BYTES = 8 }; /* of each value, beside its text */

/* Resolves the key at a dotted path. `*typed`, which the caller drops, is NULL if there is none. */
int scope_resolve(struct key_scope *scope, const char *path, json_object **typed,
                  struct error *err);
/* Puts that into a record's field: the one that the path's last part names, or `key`. */
#define scope_fill(scope, path, name, value, err) scope_fill_as(scope, path, name, value, NULL, err)
#define scope_fill_as(scope, path, name, value, key, err)                                          \
    fill_field(scope, path, TYPED(name, value), key, err)
int fill_field(struct key_scope *scope, const char *path, const struct record *record, void *value,
               const char *key, struct error *err);
/* Makes a list of paths of a model's rows, as in SPEC_KEYS(KEY_PATH). */
#define KEY_PATH(kind, name, ...) #name,

/* "PARENT.KEY", or "KEY" at the top. The caller frees it. */
char *schema_path(const char *parent, const char *key);
