/* further.c - read the values of `extend --set`: see intake.h. */
#include "planner/intake.h"

#include "core/definition/additions.h"
#include "core/definition/document.h"
#include "core/definition/ranges.h"
#include "core/definition/schema.h"
#include "formats/yaml.h"

static size_t commas_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

/* Beside 1,1,1 the text 2,2,2 is one value. Returns 1 if it is so, and 0 if commas part values. */
static int is_one_grid(json_object *earlier, const char *given, struct error *err)
{
    const char *grid = NULL;
    size_t commas = strpbrk(given, "\"'") ? 0 : commas_in(given);
    for (size_t i = 0; commas && i < list_length(earlier); i++) {
        if (commas_in(list_text(earlier, i)) == commas)
            return 1;
        grid = strchr(list_text(earlier, i), ',') ? list_text(earlier, i) : grid;
    }
    return grid ? error_set(err, ERROR_INVALID,
                            "its values have commas of their own; quote each in a list, as in "
                            "[\"%.200s\"]",
                            grid)
                : 0;
}

/* They are a list in YAML, whose brackets may be left out. Then they may have short ranges. */
static json_object *read_values(json_object *earlier, const char *given, const char *place,
                                struct error *err)
{
    if (*given == '[' || (*given == '{' && given[1] != '{'))
        return yaml_read_value(given, place, err);
    AUTO_STRINGS struct strings values = {0};
    int found = is_one_grid(earlier, given, err);
    if (found > 0)
        strings_add(&values, given);
    else if (found == 0)
        found = range_split_numbers(given, &values, err);
    if (found < 0) {
        error_prefix(err, "%s", place);
        return NULL;
    }
    if (!found) {
        AUTO_FREE char *list = xformat("[%s]", given);
        return yaml_read_value(list, place, err);
    }
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < values.count; i++)
        list_add(list, placed_text(values.items[i], place));
    return list;
}

static bool is_plain_text(const char *text)
{
    AUTO_TEXT struct text visible = {0};
    text_append_visible_block(&visible, text, strlen(text));
    return string_equals(text_string(&visible), text);
}

static int read_assignment(struct intake *intake, const char *assignment,
                           struct addition_list *additions, struct error *err)
{
    const char *name = arena_keep(intake->arena, xstrndup(assignment, strcspn(assignment, "=")));
    const char *given = assignment + strlen(name);
    name += string_starts(name, "parameters.") ? strlen("parameters.") : 0;
    AUTO_FREE char *place = xformat("--set %.200s", assignment);
    if (!*name || strlen(given) < 2)
        return error_set(err, ERROR_INVALID, "%s: write NAME=VALUE,..., such as ranks=8,16", place);
    if (!is_plain_text(assignment))
        return error_set(err, ERROR_INVALID,
                         "%s: it has control characters, or is not UTF-8; type it as plain text",
                         place);
    AUTO_JSON json_object *written =
        read_values(definition_values(intake->definition, name), given + 1, place, err);
    AUTO_JSON json_object *values = written ? schema_normalize_values(name, written, err) : NULL;
    for (size_t i = 0; i < list_length(values); i++) {
        const char *value = list_text(values, i);
        /* A value cannot be taken back, so a warning would come too late. */
        if (document_is_bare(list_item(values, i)) && range_has_dots(value))
            return error_set(
                err, ERROR_INVALID,
                "%s: '%.200s' is no range; %s; if one value is meant, quote it, as in [\"%.200s\"]",
                place, value, range_advice(value), value);
        *APPEND(intake->arena, additions) =
            (struct addition){name, arena_text(intake->arena, value)};
    }
    if (additions->count > MOST_VALUES_IN_RANGE)
        return error_set(err, ERROR_INVALID, "%s: that is more than the limit of %d values", place,
                         MOST_VALUES_IN_RANGE);
    return values ? 0 : -1;
}

int further_add(const struct planner_question *question, struct intake *intake, struct error *err)
{
    struct addition_list additions = {0};
    FOR_EACH (addition, question->additions)
        *APPEND(intake->arena, &additions) = *addition;
    FOR_EACH (assignment, question->further)
        if (read_assignment(intake, *assignment, &additions, err) < 0)
            return -1;
    return definition_add_values(intake->definition, additions, question->sizes, intake->arena,
                                 &intake->implied, err);
}
