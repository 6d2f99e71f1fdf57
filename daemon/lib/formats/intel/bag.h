/* bag.h - the XML of Intel's tools, as one tree for both of its dialects.
 * An attribute becomes a child, and a name loses its prefix, which only gives the type. So
 * <a int:b="1"/> and <a><b type="s32_t">1</b></a> both have a child b with the text 1. */
#pragma once

#include "formats/intel/draft.h"

struct bag {
    const char *name;
    LIST_OF(, char) text;
    size_t line;
    struct bag *first, *last, *next, *parent;
};

/* Where the XML starts, below whatever a title or a web page has put above it; or NULL. */
const char *bag_start(const char *text);

/* The outermost element, in the draft's arena; or NULL. Mends a copy from a web page, with a
 * warning. */
struct bag *bag_parse(struct draft *draft, const char *text, const char *file, struct error *err);

/* These accept NULL, and give it for what is not there. A path has slashes between its names. */
const struct bag *bag_at(const struct bag *bag, const char *path);
const char *bag_text(const struct bag *bag, const char *path);
/* The first of that name, at any depth. */
const struct bag *bag_search(const struct bag *bag, const char *name);
/* Among the contextValue children, the value of the one with this id. */
const char *bag_setting(const struct bag *bag, const char *id);
