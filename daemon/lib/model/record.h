/* record.h - one table of fields gives a type its struct, its JSON and its published description.
 *
 *     #define RULE(F)                                      \
 *         F(INT, runs, REQUIRED, "The number of runs.")    \
 *         F(INT, reference, OPTIONAL, .unset = -1)
 *     RECORD(rule, RULE, "When a configuration has enough runs.");
 *
 * declares `struct rule` and `struct rule_list`. A row is a kind, a name and a presence, and then
 * perhaps a sentence and other members of struct field. Records belong in this folder's headers. */
#pragma once

#include "campaign/arena.h"
#include "campaign/error.h"

#include <stdbool.h>
#include <stdint.h>

/* What becomes of a field that is unset. Only a required one must be there to be decoded. */
enum presence {
    REQUIRED,
    DEFAULTED, /* written as its unset value: false, 0, [] */
    NULLABLE,  /* null */
    OPTIONAL,  /* left out */
    INTERNAL,  /* never JSON */
};

enum maybe { UNSAID, SAID_NO, SAID_YES };

/* A list whose items are made one by one while it is written, so that only one exists at a time.
 * `fill` gets a blank item, and an arena that lasts as long. It returns false to leave it out. */
struct item_stream {
    size_t count;
    bool (*fill)(void *context, size_t index, struct arena *arena, void *item);
    void *context;
    void (*end)(void *context); /* if set, it may fill in the fields that follow the list */
    const char *lines;          /* in place of all these: items that are JSON already, one a line */
};

/* An OPTIONAL text that points here is not left out, but written as null. It reads as "". */
extern const char null_text[];

/* A text that may hold NULs, and ends in one more. */
struct bytes {
    const char *data;
    size_t length;
};

enum field_kind {
    /* In a row    In C              Unset as */
    KIND_BOOL,     /* bool           false */
    KIND_MAYBE,    /* enum maybe     UNSAID */
    KIND_INT,      /* int            `unset` */
    KIND_INT64,    /* int64_t        `unset` */
    KIND_ENUM,     /* (x) enum x     `unset`; see ENUM_NAMES */
    KIND_NUMBER,   /* double         NAN, or anything not finite */
    KIND_POSITIVE, /* double         0 */
    KIND_TEXT,     /* const char *   NULL */
    KIND_BYTES,    /* struct bytes   without `data` */
    KIND_JSON,     /* const char *   NULL; any JSON, as text */
    KIND_RECORD,   /* (x) struct x   all its fields unset */
    KIND_INLINE,   /* (x) struct x   likewise; its fields stand among those of its holder */
    KIND_POINTER,  /* (x) struct x * NULL */
    KIND_LIST,     /* (x) struct x_list, unset without `items`; also TEXTS, NUMBERS, INTEGERS */
    KIND_MAP,      /* (x) the same, written as an object whose keys are the items' first fields */
    KIND_STREAM,   /* (x) struct item_stream, unset without `fill`; it is never decoded */
    KIND_PLAIN,    /* (type) any type, for what is INTERNAL */
};

typedef const struct record *record_table(void);

struct field {
    const char *member;
    size_t offset;
    enum field_kind kind;
    record_table *record;
    const char *const *names; /* an enumeration's; or the keys of a map that always has the same */
    size_t name_count;
    const char *enumeration;
    enum presence presence;
    const char *help;
    const char *key; /* in JSON, if that is not the member's name */
    int64_t unset;
    bool streamed; /* a long list, whose items become JSON one at a time */
};

struct record {
    const char *name;
    size_t size;
    const struct field *fields;
    size_t count;
    const char *help;
    bool tuple; /* no object, but a list of its fields' values */
    bool bare;  /* no object, but the value of its first field that is set, or else of its last */
};

static inline const char *field_key(const struct field *field)
{
    return field->key ? field->key : field->member;
}

bool field_is_set(const struct field *row, const void *holder);

/* By its name in C, or NULL. */
record_table *record_find(const char *name);

/* Each of these takes a record's name, and checks that `value` points at such a struct. */
#define TYPED(name, value) name##_record(), _Generic(*(value), struct name : (value))

/* A struct with every field unset. One that starts as {0} has zeros for NAN and `unset`. */
#define BLANK(name) (*(struct name *)blank_record(name##_record(), &(struct name){0}))
/* One line of JSON. The caller frees it. */
#define record_dump(name, value) dump_record(TYPED(name, value))
/* Fills `value` from JSON text, or names the field that is missing or of the wrong type. Unknown
 * keys are passed over, since a later version may have written them. See codec.h for more. */
#define record_parse(name, value, text, arena, err)                                                \
    parse_record(TYPED(name, value), text, arena, err)
/* Replaces all that `value` points at with copies in the arena, except what is PLAIN. */
#define record_keep(name, value, arena) keep_record(TYPED(name, value), arena)

void *blank_record(const struct record *record, void *value) __attribute__((returns_nonnull));
char *dump_record(const struct record *record, const void *value) __attribute__((returns_nonnull));
int parse_record(const struct record *record, void *value, const char *text, struct arena *arena,
                 struct error *err);
void keep_record(const struct record *record, void *value, struct arena *arena);

/* clang-format off */
/* Each kind: its type in C, and its part of struct field. */
#define ROW_BOOL bool, .kind = KIND_BOOL
#define ROW_MAYBE enum maybe, .kind = KIND_MAYBE
#define ROW_INT int, .kind = KIND_INT
#define ROW_INT64 int64_t, .kind = KIND_INT64
#define ROW_NUMBER double, .kind = KIND_NUMBER
#define ROW_POSITIVE double, .kind = KIND_POSITIVE
#define ROW_TEXT const char *, .kind = KIND_TEXT
#define ROW_BYTES struct bytes, .kind = KIND_BYTES
#define ROW_JSON const char *, .kind = KIND_JSON
#define ROW_ENUM(x) enum x, .kind = KIND_ENUM, .enumeration = #x, .names = x##_names, \
    .name_count = COUNT_OF(x##_names)
#define ROW_RECORD(x) struct x, .kind = KIND_RECORD, .record = x##_record
#define ROW_INLINE(x) struct x, .kind = KIND_INLINE, .record = x##_record
#define ROW_POINTER(x) struct x *, .kind = KIND_POINTER, .record = x##_record
#define ROW_LIST(x) struct x##_list, .kind = KIND_LIST, .record = x##_record
#define ROW_MAP(x) struct x##_list, .kind = KIND_MAP, .record = x##_record
#define ROW_STREAM(x) struct item_stream, .kind = KIND_STREAM, .record = x##_record
#define ROW_TEXTS struct texts, .kind = KIND_LIST, .record = one_text_record
#define ROW_NUMBERS struct numbers, .kind = KIND_LIST, .record = one_number_record
#define ROW_INTEGERS struct integers, .kind = KIND_LIST, .record = one_integer_record
#define ROW_PLAIN(type) type, .kind = KIND_PLAIN

#define ROW_PART(part, ...) part(__VA_ARGS__)
#define ROW_TYPE(type, ...) type
#define ROW_REST(type, ...) __VA_ARGS__
#define ROW_AS_MEMBER(kind, name, ...) ROW_PART(ROW_TYPE, ROW_##kind) name;
#define ROW_AS_FIELD(kind, name, ...) {.member = #name, .offset = offsetof(self, name), \
    ROW_PART(ROW_REST, ROW_##kind), .presence = __VA_ARGS__},

#define RECORD_STRUCT(x, ROWS) struct x { ROWS(ROW_AS_MEMBER) }; record_table x##_record
/* For a record that one library keeps to itself: one of its sources has this too. */
#define RECORD_TABLE(x, ROWS, ...) \
    const struct record *x##_record(void) { \
        typedef struct x self; \
        static const struct field fields[] = {ROWS(ROW_AS_FIELD)}; \
        static const struct record record = {#x, sizeof(self), fields, .count = COUNT_OF(fields), \
                                             __VA_ARGS__}; \
        return &record; \
    }
#define RECORD_ENTRY(x) /* see catalogue.c */
#ifndef MODEL_TABLES
#define RECORD(x, ROWS, ...) RECORD_STRUCT(x, ROWS); RECORD_ENTRY(x) LIST_OF(x##_list, struct x)
/* How JSON and the database spell `enum x`, in its order: x_names. NULL is no name. */
#define ENUM_NAMES(x, count, ...) extern const char *const x##_names[count]
#else
#define RECORD(x, ROWS, ...) RECORD_STRUCT(x, ROWS); RECORD_TABLE(x, ROWS, __VA_ARGS__) \
    LIST_OF(x##_list, struct x)
#define ENUM_NAMES(x, count, ...) const char *const x##_names[count] = {__VA_ARGS__}; \
    _Static_assert(COUNT_OF(((const char *[]){__VA_ARGS__})) == (count), "a name for each " #x)
#endif
/* clang-format on */

LIST_OF(texts, const char *);
LIST_OF(numbers, double);
LIST_OF(integers, int64_t);
#define ONE_TEXT(F) F(TEXT, value, REQUIRED)
RECORD(one_text, ONE_TEXT, .bare = true);
#define ONE_NUMBER(F) F(NUMBER, value, NULLABLE)
RECORD(one_number, ONE_NUMBER, .bare = true);
#define ONE_INTEGER(F) F(INT64, value, REQUIRED)
RECORD(one_integer, ONE_INTEGER, .bare = true);
