#include "core/decisions/remedy.h"

#include "campaign/table.h"
#include "core/definition/definition.h"
#include "core/definition/metric.h"
#include "core/syntax/shell.h"

char *remedy_key(const char *definition, const char *variant, const char *key)
{
    AUTO_JSON json_object *parsed =
        definition && variant ? json_parse(definition, strlen(definition), IGNORED) : NULL;
    for (EACH_ITEM(item, field(parsed, "variants")))
        if (string_equals(field_text(item, "name"), variant) && variant_has_own(item, key))
            return xformat("variants.%s.%s", variant, key);
    return xstrdup(key);
}

static json_object *keys_of(const struct metric_definition *metric)
{
    AUTO_FREE char *text = metric ? record_dump(metric_definition, metric) : xstrdup("{}");
    return json_parse(text, strlen(text), IGNORED);
}

/* Without a value, it removes the key. */
static void add_assignment(struct text *line, const char *metric, const char *key,
                           json_object *value)
{
    const char *text = value ? json_object_get_string(value) : "";
    AUTO_FREE char *assignment = xformat("%s.%s=%s", metric, key, text);
    text_append(line, " --set ");
    shell_quote(line, assignment);
}

struct imitation {
    struct text *line;
    const char *definition;
    const struct spec *spec, *model;
    struct text_set *seen;
};

static void imitate(const struct imitation *self, const struct metric_definition *metric)
{
    if (!metric || !set_add(self->seen, metric->name))
        return;
    AUTO_FREE char *general = xformat("metrics.%s", metric->name);
    AUTO_FREE char *place = remedy_key(self->definition, self->spec->variant, general);
    AUTO_JSON json_object *was = keys_of(FIND(self->spec->metrics, metric->name));
    AUTO_JSON json_object *is = keys_of(metric);
    FOR_EACH_PART (key, "pattern path expression from take skip unit better total", " ")
        if (!json_object_equal(field(was, key), field(is, key)))
            add_assignment(self->line, place, key, field(is, key));
    FOR_EACH (used, self->model->metrics)
        if (metric->expression && strstr(metric->expression, used->name))
            imitate(self, used);
}

void remedy_read_like(struct text *line, const char *definition, const struct spec *spec,
                      const struct spec *model, const char *metric)
{
    AUTO_TABLE struct text_set seen = {0};
    imitate(&(struct imitation){line, definition, spec, model, &seen},
            metric_giving(model, metric));
}
