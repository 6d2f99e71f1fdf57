/* schema.h - the keys of a campaign file, as data.
 * A document is normalised once, and then resolved for each configuration. */
#pragma once

#include "core/definition/placeholder.h"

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
    SCHEMA_SLURM_TIME,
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
enum { MOST_TAGS = 1000 };

extern const struct schema campaign_schema;
extern const struct schema profile_keys[];

/* Finds a record's key in any letter case, or gives NULL. */
const struct schema *schema_member(const struct schema *record, const char *name);

/* Checks keys and shapes, and returns a copy in the one form that the planner reads: keys in
 * lower case, shorthands written out, blank keys left out. NULL on failure. */
json_object *schema_normalize(json_object *document, struct error *err);

/* Types the normalised `node`, whose key is `path`, for one configuration. NULL on failure. */
json_object *schema_resolve(const struct schema *schema, json_object *node, const char *path,
                            json_object *values, struct error *err);

/* If `source` has the last part of `path`, a key of `record`, adds it to `target` resolved. */
int schema_resolve_into(json_object *target, const struct schema *record, json_object *source,
                        const char *path, json_object *values, struct error *err);

/* "PARENT.KEY", or "KEY" at the top. The caller frees it. */
char *schema_path(const char *parent, const char *key);
