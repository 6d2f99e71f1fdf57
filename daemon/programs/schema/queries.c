/* queries.c - the parameters that each route's query may have, as rows for api/http/query.c. */
#include "schema/schemas.h"

#include "campaign/text.h"

#include <ctype.h>
#include <stdio.h>

static void print_names(json_object *description, json_object *operation, bool only_lists)
{
    json_object *shared = field(field(description, "components"), "parameters");
    AUTO_STRINGS struct strings names = {0};
    for (EACH_ITEM(written, field(operation, "parameters"))) {
        const char *reference = field_text(written, "$ref");
        json_object *parameter = reference ? field(shared, strrchr(reference, '/') + 1) : written;
        if (string_equals(field_text(parameter, "in"), "query") &&
            (!only_lists || string_equals(field_text(field(parameter, "schema"), "type"), "array")))
            strings_add(&names, field_text(parameter, "name"));
    }
    AUTO_FREE char *joined = strings_join(&names, " ");
    printf(", \"%s\"", joined);
}

void queries_print(json_object *description)
{
    json_object_object_foreach (field(description, "paths"), route, operations) {
        json_object_object_foreach (operations, method, operation) {
            printf("{\"");
            for (const char *letter = method; *letter; letter++)
                putchar(toupper(*letter));
            printf("\", \"%s\"", route);
            print_names(description, operation, false);
            print_names(description, operation, true);
            puts("},");
        }
    }
}
