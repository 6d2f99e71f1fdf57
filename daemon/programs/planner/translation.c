#include "planner/translation.h"

#include "core/definition/anchor.h"
#include "formats/yaml_writer.h"

json_object *answer_for_import(struct intake *intake, json_object *warnings, struct error *err)
{
    json_object *definition = intake->definition;
    if (!string_equals(intake->base, intake->current_directory))
        anchor_definition(definition, intake->base, warnings);
    AUTO_FREE char *yaml = yaml_write_definition(definition, err);
    if (!yaml)
        return NULL;
    json_object *answer = json_object_new_object();
    put_text(answer, "format", import_format_names[intake->format]);
    put_text(answer, "yaml", yaml);
    put(answer, "definition", json_object_get(definition));
    put(answer, "warnings", json_object_get(warnings));
    return answer;
}
