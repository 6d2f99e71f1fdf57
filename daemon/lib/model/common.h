/* common.h - the small types that many others hold. */
#pragma once

#include "model/record.h"

/* The items of maps from names to texts, and to numbers. */
#define NAMED_TEXT(F)                                                                              \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, value, NULLABLE)
RECORD(named_text, NAMED_TEXT, .bare = true);
#define NAMED_NUMBER(F)                                                                            \
    F(TEXT, name, REQUIRED)                                                                        \
    F(NUMBER, value, NULLABLE)
RECORD(named_number, NAMED_NUMBER, .bare = true);

/* A map of texts that stands alone. */
#define NAMED_TEXTS(F) F(MAP(named_text), map, REQUIRED)
RECORD(named_texts, NAMED_TEXTS, .bare = true);

/* NULL or NAN if the name is not there. */
const char *text_named(struct named_text_list map, const char *name);
double number_named(struct named_number_list map, const char *name);
/* Adds or replaces. Neither text is copied. */
void set_text(struct arena *arena, struct named_text_list *map, const char *name,
              const char *value);
void set_number(struct arena *arena, struct named_number_list *map, const char *name, double value);

/* A view of the same texts. */
#define texts_of(strings)                                                                          \
    ((struct texts){(const char **)(strings)->items, .count = (strings)->count})

#define ESTIMATE(F)                                                                                \
    F(NUMBER, value, REQUIRED)                                                                     \
    F(NUMBER, low, NULLABLE)                                                                       \
    F(NUMBER, high, NULLABLE)
RECORD(estimate, ESTIMATE, "A figure with its 95% interval.");

#define WARNING(F)                                                                                 \
    F(TEXT, code, REQUIRED)                                                                        \
    F(TEXT, message, REQUIRED)                                                                     \
    F(TEXT, configuration, OPTIONAL)
RECORD(warning, WARNING);

/* Lends the new entry. */
struct warning *add_warning(struct arena *arena, struct warning_list *warnings, const char *code,
                            const char *format, ...) PRINTF_LIKE(4);

/* The last row of a reply that is one page of a list. */
#define NEXT_PAGE(F) F(TEXT, next, NULLABLE, "The cursor of the next page, or null on the last.")
