#include "api/answers/replay.h"

#include "campaign/units.h"
#include "core/definition/definition.h"
#include "formats/yaml.h"
#include "store/configurations.h"

#include <math.h>
#include <string.h>

/* The files may have changed since, and the revision has them as they were. */
static void embed(json_object *node, struct named_text_list files)
{
    const char *text = is_text(node) ? text_named(files, json_object_get_string(node)) : NULL;
    if (text && strchr(text, '\n'))
        json_object_set_string(node, text);
}

static void embed_files(json_object *definition, struct named_text_list files)
{
    embed(field(field(definition, "slurm"), "script"), files);
    json_object *templates = field(field(definition, "stage"), "template");
    if (is_map(templates)) {
        json_object_object_foreach (templates, name, node) {
            (void)name;
            embed(node, files);
        }
    }
    json_object *variants = field(definition, "variants");
    for (size_t i = 0; i < list_length(variants); i++)
        embed_files(list_item(variants, i), files);
}

/* `extend` may have changed it. A file can say so only if that was for all configurations. */
static void put_rule(json_object *definition, struct request *request)
{
    struct rule rule = {0};
    if (request->campaign.settings.goal.kind ||
        !store_common_rule(request->store, request->campaign.id, &rule))
        return;
    json_object *variants = field(definition, "variants");
    for (size_t i = 0; i < list_length(variants); i++)
        json_object_object_del(list_item(variants, i), "repetitions");
    put_text(definition, "repetitions", format_number(rule.runs).text);
    if (!(rule.precision > 0))
        return;
    json_object *adaptive = put(definition, "repetitions", json_object_new_object());
    AUTO_FREE char *precision = xformat("%.12g%%", rule.precision * 100);
    put_text(adaptive, "precision", precision);
    put_text(adaptive, "max", format_number(rule.runs).text);
}

char *replay_file(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    const struct revision *revision =
        store_revision_of(request->store, &request->arena, campaign->id);
    AUTO_JSON json_object *definition =
        revision && revision->definition
            ? json_parse(revision->definition, strlen(revision->definition), err)
            : NULL;
    if (!definition) {
        error_set(err, ERROR_SYSTEM, "the campaign's definition is missing from the database");
        return NULL;
    }
    struct warning_list warnings = {0};
    embed_files(definition, revision->files);
    definition_anchor(definition, revision->directory, &request->arena, &warnings);
    put_text(definition, "scheduler", campaign->scheduler);
    put_rule(definition, request);
    double budget = campaign->settings.budget;
    if (!isnan(budget) && field(definition, "budget"))
        put_text(field(definition, "budget"), "core_hours", format_number(budget).text);
    AUTO_FREE char *yaml = yaml_write_definition(definition, err);
    if (!yaml)
        return NULL;

    struct text file = {0};
    text_printf(&file, "# Repeats campaign %lld", (long long)campaign->id);
    if (campaign->settings.against)
        text_printf(&file, ", if it is submitted with --against %lld",
                    (long long)campaign->settings.against);
    text_append(&file, ".\n");
    FOR_EACH (warning, warnings) {
        const char *message = warning->message;
        message += strspn(message, ": ");
        text_append(&file, "# Check: ");
        text_append_visible(&file, message, strlen(message));
        text_append_char(&file, '\n');
    }
    text_append(&file, yaml);
    return text_take(&file);
}
