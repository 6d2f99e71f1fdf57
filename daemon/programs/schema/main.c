/* campaign-schema - print docs/campaign.schema.json. It is a tool of the build, and not installed.
 */
#include "formats/jsonschema.h"

#include <stdio.h>

int main(void)
{
    AUTO_JSON json_object *schema = jsonschema_of_campaign();
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    return puts(json_object_to_json_string_ext(schema, style)) < 0 || fflush(stdout) != 0;
}
