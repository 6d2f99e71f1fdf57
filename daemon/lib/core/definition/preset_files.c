#include "core/definition/preset_files.h"

#include "campaign/files.h"
#include "campaign/table.h"
#include "core/definition/document.h"
#include "core/definition/preset.h"
#include "core/syntax/pattern.h"
#include "core/syntax/wildcard.h"

/* ---- Rules ---- */

static bool starts_program(json_object *preset, const struct invocation *invocation)
{
    for (struct branch each = {0}; document_next(field(preset, "programs"), &each);)
        if (invocation_starts(invocation, document_text(each.node)))
            return true;
    return false;
}

/* Those that start a program of the preset's, or else the only one, or an empty one. */
static struct invocations steps_among(struct invocations all, json_object *preset,
                                      struct arena *arena)
{
    struct invocations steps = {0};
    FOR_EACH (invocation, all)
        if (starts_program(preset, invocation))
            *APPEND(arena, &steps) = *invocation;
    if (!steps.count)
        *APPEND(arena, &steps) = all.count == 1 ? all.items[0] : (struct invocation){0};
    return steps;
}

/* What the rules search. A blank within a word becomes the wildcard for it. */
static char *spell(const struct invocation *invocation)
{
    struct text line = {0};
    FOR_EACH (word, invocation->words) {
        if (line.length)
            text_append_char(&line, ' ');
        bool in_placeholder = false;
        for (const char *at = *word; *at; at++) {
            in_placeholder = string_starts(at, "{{") || (in_placeholder && *at != '}');
            if (*at != ' ' || !in_placeholder)
                text_append_char(&line, (char)(*at == ' ' ? '?' : *at));
        }
    }
    if (invocation->output)
        text_printf(&line, " > %s", invocation->output);
    return text_take(&line);
}

/* NULL if the rule does not apply. */
static char *apply_rule(json_object *rule, const char *line)
{
    const char *from = field_text(rule, "from");
    if (!field(rule, "when"))
        return xstrdup(from);
    struct pattern *pattern = pattern_compile(field_text(rule, "when"), IGNORED);
    struct pattern_match match;
    bool applies =
        pattern && pattern_next(pattern, line, strlen(line), &(size_t){0}, &match, IGNORED) > 0;
    pattern_destroy(pattern);
    if (!applies)
        return NULL;
    const char *mark = strstr(from, "$1");
    return mark ? xformat("%.*s%.*s%s", (int)(mark - from), from, (int)match.length, match.text,
                          mark + strlen("$1"))
                : xstrdup(from);
}

/* What the first rule gives that applies, or NULL. */
static const char *apply_rules(json_object *rules, const struct invocation *step,
                               struct arena *arena)
{
    AUTO_FREE char *line = spell(step);
    const char *file = NULL;
    for (struct branch rule = {0}; !file && document_next(rules, &rule);)
        file = arena_keep(arena, apply_rule(rule.node, line));
    return file;
}

static bool is_stream(const char *file)
{
    return string_equals(file, "stdout") || string_equals(file, "stderr");
}

static const char *seen_from_above(const char *directory, const char *file, struct arena *arena)
{
    return directory && file && !is_stream(file) && !string_starts(file, "{{run_dir}}")
               ? arena_keep(arena, path_join(directory, file))
               : file;
}

/* The file that the rules under `key` give, from where the command starts; or NULL. */
static const char *file_of(const struct invocation *step, json_object *preset, const char *key,
                           struct arena *arena)
{
    const char *file = apply_rules(document_at(preset, key), step, arena);
    file = seen_from_above(apply_rules(field(preset, "within"), step, arena), file, arena);
    return seen_from_above(step->directory, file, arena);
}

static bool are_one_file(const char *one, const char *other)
{
    return one && other && string_equals(path_without_dot(one), path_without_dot(other));
}

/* ---- The output ---- */

struct outlet {
    const char *file;
    bool keeps_earlier; /* what another step has written there */
};

static struct outlet outlet_of(const struct invocation *step, json_object *preset,
                               struct arena *arena)
{
    struct outlet outlet = {.file = file_of(step, preset, "output", arena)};
    if (!outlet.file || string_equals(outlet.file, "stdout"))
        outlet =
            (struct outlet){seen_from_above(step->directory, step->output, arena), step->appends};
    if (!outlet.file || path_is_within(outlet.file, "/dev"))
        outlet.file = "stdout";
    outlet.keeps_earlier |= is_stream(outlet.file);
    return outlet;
}

/* A step whose output is thrown away is not meant to count. */
static int check_steps(struct invocations steps, json_object *preset, json_object *command,
                       struct arena *arena, struct error *err)
{
    struct outlet earlier = {0};
    FOR_EACH (step, steps) {
        if (step + 1 < steps.items + steps.count && string_equals(step->output, "/dev/null"))
            continue;
        struct outlet outlet = outlet_of(step, preset, arena);
        if (earlier.file && !(are_one_file(earlier.file, outlet.file) && outlet.keeps_earlier))
            return document_fault(
                command, err,
                "command: one step writes to %.100s and the next %s %.100s, but the preset reads "
                "one "
                "place. To count both, let them print, with `| tee FILE` in place of `> FILE`. To "
                "count one, name its file as `preset.from`, as in --set preset.from=%.100s",
                earlier.file, are_one_file(earlier.file, outlet.file) ? "overwrites" : "to",
                outlet.file, outlet.file);
        earlier = outlet;
    }
    return 0;
}

int preset_locate_output(json_object *definition, json_object *preset, bool combines,
                         json_object **from, struct error *err)
{
    if ((*from = json_object_get(document_at(definition, "preset.from"))))
        return 0;
    AUTO_ARENA struct arena arena = {0};
    json_object *command = field(definition, "command");
    struct invocations steps =
        steps_among(definition_invocations(definition, &arena), preset, &arena);
    if (combines && check_steps(steps, preset, command, &arena, err) < 0)
        return -1;
    const char *file = outlet_of(&steps.items[steps.count - 1], preset, &arena).file;
    const char *name = path_basename(file);
    if (!name[strspn(name, "*")])
        return document_fault(command, err,
                              "command: only the shell knows the name of the file that the preset "
                              "has to read; give the variable under `environment`, or name the "
                              "file as `preset.from`, as in --set preset.from=run.out");
    if (!string_equals(file, "stdout"))
        *from = placed_text(file, document_place(field(definition, "preset")));
    return 0;
}

/* ---- The checkpoint ---- */

/* Whether a helper, such as cp or rm, is given the file. */
static bool is_tended(const char *file, struct invocations all, json_object *preset)
{
    FOR_EACH (invocation, all) {
        if (starts_program(preset, invocation))
            continue;
        FOR_EACH (word, invocation->words)
            if (wildcard_matches(path_basename(*word), path_basename(file)))
                return true;
    }
    return false;
}

json_object *preset_locate_checkpoint(json_object *definition, json_object *preset)
{
    AUTO_ARENA struct arena arena = {0};
    struct invocations all = definition_invocations(definition, &arena);
    struct invocations steps = steps_among(all, preset, &arena);
    struct invocations afterwards = invocations_read(
        &arena, document_text(field(definition, "after_each")), (struct named_text_list){0});
    AUTO_TABLE struct text_set written = {0};
    AUTO_TABLE struct text_set inherited = {0};
    FOR_EACH (step, steps) {
        const char *source = file_of(step, preset, "checkpoint.read", &arena);
        const char *target = file_of(step, preset, "checkpoint.written", &arena);
        if (source && !TABLE_GET(written, path_without_dot(source)))
            set_add(&inherited, path_without_dot(source));
        if (target)
            set_add(&written, path_without_dot(target));
    }
    FOR_EACH_KEY (file, inherited)
        if (TABLE_GET(written, file) && !(all.count > 1 && is_tended(file, all, preset)) &&
            !is_tended(file, afterwards, preset))
            return placed_text(file, document_place(field(definition, "preset")));
    return NULL;
}
