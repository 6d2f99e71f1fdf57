/* campaign-schema - print campaign.schema.json or, given openapi.yaml, openapi.json; or with a
 * further --queries, the table of its query parameters. It is a tool of the build, and not
 * installed. */
#include "campaign/files.h"
#include "formats/yaml.h"
#include "schema/schemas.h"

#include <err.h>
#include <stdio.h>

static json_object *describe_api(const char *path)
{
    struct error error;
    AUTO_TEXT struct text source = {0};
    AUTO_JSON json_object *prose = NULL;
    if (file_read(path, 0, SIZE_MAX, &source, &error) < 0 ||
        !(prose = yaml_read_settings(source.data, source.length, path, &error)))
        errx(1, "%s", error.message);
    return openapi_describe(prose);
}

int main(int count, char **arguments)
{
    AUTO_JSON json_object *schema =
        count > 1 ? describe_api(arguments[1]) : jsonschema_of_campaign();
    if (count > 2) {
        queries_print(schema);
        return fflush(stdout) != 0;
    }
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    return puts(json_object_to_json_string_ext(schema, style)) < 0 || fflush(stdout) != 0;
}
