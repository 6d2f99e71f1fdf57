#include "planner/reread.h"

#include "campaign/jobfiles.h"
#include "core/definition/amendment.h"
#include "core/plan/reread.h"
#include "planner/intake.h"
#include "planner/presets.h"
#include "planner/survey.h"

static json_object *parse(const char *text, struct error *err)
{
    return text ? json_parse(text, strlen(text), err) : NULL;
}

/* Whether the campaign's metric of that name, or a variant's, has the key. */
static bool metric_has(json_object *definition, const char *name, const char *key)
{
    bool has = field(field(field(definition, "metrics"), name), key);
    for (EACH_ITEM(variant, field(definition, "variants")))
        has = has || metric_has(variant, name, key);
    return has;
}

/* `metrics.NAME=TEXT` is its pattern, also in place of a path or an expression. That leaves its
 * unit, its `from` and the rest alone. */
static void spell_out(const char *assignment, json_object *definition, struct texts *overrides,
                      struct arena *arena)
{
    const char *value = assignment + strcspn(assignment, "=");
    const char *key = arena_keep(arena, xstrndup(assignment, (size_t)(value - assignment)));
    const char *name = strstr(key, "metrics.");
    if (!*value || !value[1] || (value[1] == '{' && value[2] != '{') || !name ||
        (name != key && !string_starts(key, "variants."))) {
        *APPEND(arena, overrides) = assignment;
        return;
    }
    name += strlen("metrics.");
    bool is_metric = !strchr(name, '.') || metric_has(definition, name, "pattern");
    *APPEND(arena, overrides) =
        is_metric ? arena_format(arena, "%s.pattern%s", key, value) : assignment;
    FOR_EACH_PART (other, "path expression", " ")
        if (is_metric && metric_has(definition, name, other))
            *APPEND(arena, overrides) = arena_format(arena, "%s.%s=", key, other);
}

static int amend(const struct planner_question *question, struct amendment origin,
                 struct intake *intake, struct error *err)
{
    const struct submission *submission = &question->submission;
    if (submission->source.data && intake_read_file(question, intake, err) < 0)
        return -1;
    AUTO_JSON json_object *file = intake->definition;
    AUTO_JSON json_object *before =
        file ? amendment_apply(origin, file, err) : document_copy(origin.stored);
    if (!before)
        return -1;
    intake->definition = document_copy(before);
    struct texts overrides = {0};
    FOR_EACH (assignment, submission->set)
        spell_out(*assignment, before, &overrides, intake->arena);
    if (intake_override(intake, overrides, err) < 0)
        return -1;
    if (amendment_check(before, intake->definition, err) < 0)
        return -1;
    /* A preset is read afresh only by what names it. */
    struct planner_question about_preset = *question;
    if (!field(file, "preset"))
        about_preset.submission.source = (struct bytes){0};
    return presets_apply(&about_preset, intake, err);
}

/* A preset's text may have changed under the same name. */
static void take_preset(const struct intake *intake, struct planned_reread *answer)
{
    FOR_EACH (preset, intake->files) {
        const char *earlier = text_named(answer->files, preset->name);
        if (earlier && !string_equals(earlier, preset->value))
            *APPEND(intake->arena, &answer->changes) =
                (struct reading_change){"preset", "its earlier text", "its present text"};
        set_text(intake->arena, &answer->files, preset->name, preset->value);
    }
}

static int add_lines(const struct spec *before, const struct spec *after, int position,
                     struct text *lines, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = arena_keep(&arena, record_dump(spec, after));
    /* As an agent will find it. */
    struct spec stored;
    if (record_parse(spec, &stored, text, &arena, err) < 0)
        return -1;
    struct reading_plan reading = reading_compare(before, after, &arena);
    reading.configuration = position;
    reading.metrics_hash = arena_keep(&arena, identity_hash_metrics(stored.metrics_text));
    AUTO_FREE char *line = record_dump(reading_plan, &reading);
    text_printf(lines, "%s\n%s\n", line, text);
    return 0;
}

static int plan_lines(const struct planner_question *question, struct intake *intake,
                      struct planned_reread *answer, struct text *lines, struct error *err)
{
    struct arena *arena = intake->arena;
    struct keyed_spec_list stored = {.count = question->specs.count};
    stored.items = arena_zeroed(arena, stored.count, sizeof *stored.items);
    for (size_t i = 0; i < stored.count; i++)
        if (record_parse(spec, &stored.items[i].spec, question->specs.items[i].spec, arena, err) <
            0)
            return -1;
    static struct survey survey;
    static struct surroundings surroundings;
    static struct plan plan;
    survey = (struct survey){.base = intake->base, .arena = arena};
    surroundings = survey_surroundings(&survey, false);
    plan = (struct plan){arena, &intake->warnings, .surroundings = &surroundings};
    if (plan_reread(&plan, intake->effective, stored, err) < 0)
        return -1;
    for (size_t i = 0; i < stored.count; i++)
        if (add_lines(&stored.items[i].spec, &plan.configurations.items[i].spec, (int)i, lines,
                      err) < 0)
            return -1;
    answer->primary = plan.settings.primary;
    answer->scaling = plan.settings.scaling;
    answer->metrics = plan.settings.metrics;
    answer->warnings = intake->warnings;
    return 0;
}

/* What is static here is never freed, as in main.c. */
char *reread_answer(const struct planner_question *question, struct arena *arena,
                    struct text *lines, struct error *err)
{
    static struct intake intake;
    const struct submission *submission = &question->submission;
    const char *directory =
        submission->current_directory ? submission->current_directory : submission->directory;
    intake = (struct intake){arena, .base = directory, .current_directory = directory};
    AUTO_JSON json_object *stored = parse(question->reread->definition, err);
    AUTO_JSON json_object *written = parse(question->reread->written, err);
    struct amendment origin = {stored, written};
    struct planned_reread answer = {.files = question->files};
    if (!stored || amend(question, origin, &intake, err) < 0 ||
        plan_lines(question, &intake, &answer, lines, err) < 0)
        return NULL;
    AUTO_JSON json_object *rewritten = amendment_as_written(origin, intake.definition);
    answer.definition = json_dump(intake.definition);
    answer.written = rewritten ? json_dump(rewritten) : NULL;
    answer.changes = amendment_changes(stored, intake.definition, arena);
    take_preset(&intake, &answer);
    return record_dump(planned_reread, &answer);
}
