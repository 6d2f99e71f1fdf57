/* axes.h - how parameters advance: each alone, or together with those zipped to it. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

struct axis {
    struct strings names;
    size_t length;
};

struct axes {
    json_object *parameters; /* lent by the definition */
    struct axis *items;      /* the first changes slowest */
    size_t count;
    double combinations;
};

/* The axes must be freed even after a failure. */
int axes_read(struct axes *axes, json_object *definition, struct error *err);
void axes_free(struct axes *axes);
/* A new map of each parameter's text in the combination with this number. */
json_object *axes_combination(const struct axes *axes, size_t number);
