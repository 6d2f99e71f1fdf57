/* site_script.c - take what `slurm.options` and `slurm.script` say into a variant's definition. */
#include "core/plan/steps.h"

#include "campaign/units.h"
#include "core/plan/launch_line.h"
#include "core/syntax/tokens.h"

struct adoption {
    json_object *definition;
    const struct launch_line *line;
    const char *place;    /* of the launch line */
    struct text *carried; /* what the definition has taken of it */
};

bool site_script_wanted(json_object *definition)
{
    for (struct branch each = {0}; document_next(field(definition, "variants"), &each);)
        if (site_script_wanted(each.node))
            return true;
    return list_length(document_at(definition, "slurm.options")) ||
           document_at(definition, "slurm.script");
}

/* ---- Directives: the planner has to know the partition, the time and the sizes ---- */

/* `lifted` gathers keys of a request, and those sizes that are plain numbers. */
static void lift(json_object *lifted, const char *key, const char *text, const char *place)
{
    if (!size_name(key) || (text && parse_integer(text, &(int64_t){0})))
        put(lifted, key, placed_text(text, place));
}

/* A script for 2 nodes of 4 ranks still means 4 ranks on each when the campaign sweeps nodes. */
static void adopt_lifted(json_object *definition, json_object *lifted, bool replace)
{
    bool nodes = gives_size(definition, "nodes");
    bool ranks = gives_size(definition, "ranks");
    bool per_node = gives_size(definition, "ranks_per_node");
    bool has_both = field(lifted, "nodes") && field(lifted, "ranks") && !nodes && !ranks;
    const bool wanted[SIZE_COUNT] = {
        [SIZE_NODES] = !nodes && !ranks,
        [SIZE_RANKS] = !nodes && !ranks && !per_node,
        [SIZE_RANKS_PER_NODE] = !per_node && !(nodes && ranks) && !has_both,
        [SIZE_THREADS] = !gives_size(definition, "threads") &&
                         !field(field(definition, "environment"), "OMP_NUM_THREADS"),
        [SIZE_GPUS_PER_RANK] =
            !gives_size(definition, "gpus_per_rank") && !field(definition, "gpus_per_rank"),
    };
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        json_object *size = field(lifted, size_names[i]);
        if (!size || !wanted[i])
            continue;
        json_object *values = document_like(size);
        list_add(values, json_object_get(size));
        put(document_own(definition, "parameters"), size_names[i], values);
    }
    json_object *request = field(definition, "slurm");
    json_object_object_foreach (lifted, key, node)
        if (!size_name(key) && (replace || !field(request, key)))
            put(request, key, json_object_get(node));
}

/* Leaves those in `slurm.options` that no key can say. */
static int adopt_options(const struct plan *plan, json_object *definition, struct error *err)
{
    json_object *options = document_at(definition, "slurm.options");
    const char *place = document_place(options);
    struct texts words = {0};
    for (size_t i = 0; i < list_length(options); i++)
        *APPEND(plan->arena, &words) = document_text(list_item(options, i));
    if (!words.count || !plan->scheduler->planner->read_directives)
        return 0;
    if (*words.items[0] != '-')
        return document_fault(
            options, err, "slurm.options: '%.100s' is no option; write it like --mail-type=FAIL",
            words.items[0]);
    AUTO_JSON json_object *lifted = json_object_new_object();
    AUTO_JSON json_object *rest = json_object_new_array();
    struct directive_list asked =
        plan->scheduler->planner->read_directives(NULL, words, plan->arena);
    FOR_EACH (directive, asked) {
        if (directive->refusal)
            return error_set(err, ERROR_INVALID, "%s: %s", place, directive->refusal);
        if (directive->key)
            lift(lifted, directive->key, directive->value, place);
        else
            list_add(rest, placed_text(directive->value, place));
    }
    put(field(definition, "slurm"), "options", json_object_get(rest));
    adopt_lifted(definition, lifted, true);
    return 0;
}

static int lift_header(const struct plan *plan, const char *script, const char *file,
                       json_object *lifted, struct error *err)
{
    if (!plan->scheduler->planner->read_directives)
        return 0;
    struct directive_list asked =
        plan->scheduler->planner->read_directives(script, (struct texts){0}, plan->arena);
    int line = 1;
    size_t counted = 0;
    FOR_EACH (directive, asked) {
        line += line_number(script + counted, script + directive->start) - 1;
        counted = directive->start;
        if (directive->refusal)
            return error_set(err, ERROR_INVALID, "%s:%d: %s", file, line, directive->refusal);
        if (directive->key)
            lift(lifted, directive->key, directive->value,
                 arena_format(plan->arena, "%s:%d", file, line));
    }
    return 0;
}

/* ---- The launch line ---- */

static json_object *carry(struct adoption *adoption, const char *text)
{
    text_printf(adoption->carried, "%s ", text);
    return placed_text(text, adoption->place);
}

/* Arguments that need a shell make it a launcher of text. */
static json_object *launcher_of(struct adoption *adoption)
{
    const struct launcher_line *launcher = &adoption->line->launcher;
    AUTO_FREE char *before = strings_join(&launcher->before, " ");
    AUTO_FREE char *arguments = strings_join(&launcher->args, " ");
    if (strpbrk(arguments, "$`'\"\\*?~")) {
        AUTO_FREE char *text = xformat("%s%s%s -n {{ranks}} %s", before, *before ? " " : "",
                                       launcher->kind, arguments);
        return carry(adoption, text);
    }
    json_object *record = document_placed(json_object_new_object(), adoption->place);
    const char *const texts[][2] = {{"kind", launcher->kind},
                                    {"map_by", launcher->map_by},
                                    {"bind_to", launcher->bind_to},
                                    {"prefix", before}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1] && *texts[i][1])
            put(record, texts[i][0], carry(adoption, texts[i][1]));
    json_object *list = put(record, "args", json_object_new_array());
    for (size_t i = 0; i < launcher->args.count; i++)
        list_add(list, carry(adoption, launcher->args.items[i]));
    return record;
}

static void adopt_launcher(struct adoption *adoption)
{
    const struct launch_line *line = adoption->line;
    json_object *definition = adoption->definition;
    size_t program = line->has_launcher ? line->launcher.program : 0;
    AUTO_FREE char *between =
        launch_line_words(line, program, line->marker < 0 ? 0 : (size_t)line->marker);
    const char *key = line->has_launcher ? "wrapper" : "launcher";
    if (*between && !field(definition, key))
        put(definition, key, carry(adoption, between));
    if (field(definition, "launcher"))
        return;
    if (line->has_launcher)
        put(definition, "launcher", launcher_of(adoption));
    else if (line->marker < 0 && !gives_size(definition, "ranks") &&
             !gives_size(definition, "nodes"))
        put(definition, "launcher", carry(adoption, "none"));
}

static int adopt_command(struct adoption *adoption, struct error *err)
{
    const struct launch_line *line = adoption->line;
    if (line->marker >= 0 && ((size_t)line->marker + 1 < line->words.count || line->input))
        return error_set(err, ERROR_INVALID,
                         "%s: the runs take the place of this whole line; move what follows "
                         "{{command}} into the campaign's command",
                         adoption->place);
    if (line->marker < 0 && !field(adoption->definition, "command")) {
        AUTO_FREE char *words = launch_line_words(line, line->launcher.program, line->words.count);
        AUTO_FREE char *command =
            xformat("%s%s%s", words, line->input ? " " : "", line->input ? line->input : "");
        put(adoption->definition, "command", carry(adoption, command));
    }
    const char *carried = text_string(adoption->carried);
    if (strstr(carried, "[@]}") || strstr(carried, "[*]}"))
        return error_set(err, ERROR_INVALID,
                         "%s: a shell's array cannot reach the runs; use a plain variable, or set "
                         "command and launcher in the campaign file",
                         adoption->place);
    return 0;
}

static int adopt_script(const struct plan *plan, json_object *definition, const char *script,
                        const char *file, struct error *err)
{
    json_object *command = field(definition, "command");
    AUTO_FREE char *program = is_text(command) ? token_text(token_next(document_text(command)))
                                               : xstrdup(list_text(command, 0));
    AUTO_JSON json_object *lifted = json_object_new_object();
    AUTO_LAUNCH_LINE struct launch_line line = {0};
    if (lift_header(plan, script, file, lifted, err) < 0 ||
        launch_line_find(script, file, program, &line, err) < 0)
        return -1;
    AUTO_FREE char *place = xformat("%s:%d", file, line_number(script, line.start));
    const char *const sizes[] = {line.launcher.nodes, line.launcher.ranks,
                                 line.launcher.ranks_per_node, line.launcher.threads};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        lift(lifted, size_names[i], sizes[i], place);
    AUTO_TEXT struct text carried = {0};
    struct adoption adoption = {definition, &line, place, &carried};
    adopt_launcher(&adoption);
    if (strstr(script, "OMP_NUM_THREADS") && !gives_size(definition, "threads"))
        put_bool(field(definition, "slurm"), "sets_threads", true);
    adopt_lifted(definition, lifted, false);
    if (adopt_command(&adoption, err) < 0)
        return -1;
    AUTO_FREE char *replaced = launch_line_replace(script, &line, text_string(&carried));
    put(field(definition, "slurm"), "script", placed_text(replaced, file));
    if (line.redirects_output)
        plan_warn_once(plan, "script-output",
                       "%s: the runs' output is kept with each run, and does not go where this "
                       "line sends it; see campaignctl logs",
                       place);
    return 0;
}

static int read_and_adopt(const struct plan *plan, json_object *definition, struct error *err)
{
    struct surroundings *surroundings = plan->surroundings;
    AUTO_JSON json_object *node = json_object_get(document_at(definition, "slurm.script"));
    if (strchr(document_text(node), '\n'))
        return adopt_script(plan, definition, document_text(node), "slurm.script", err) < 0
                   ? document_blame(node, NULL, err)
                   : 0;
    struct named_text variant = {"variant", field_text(definition, "name")};
    AUTO_FREE char *path =
        placeholder_expand(document_text(node), TEXT_PLAIN,
                           &(struct placeholders){.values = {&variant, .count = 1}}, err);
    if (!path)
        return document_fault(node, err,
                              "slurm.script: its path may hold no placeholder but {{variant}}; the "
                              "script itself may hold any");
    const char *script = surroundings->read_file(surroundings->context, path, err);
    if (script)
        return adopt_script(plan, definition, script, path, err) < 0
                   ? document_blame(node, "slurm.script", err)
                   : 0;
    json_object_object_del(field(definition, "slurm"), "script");
    document_blame(node, "slurm.script", err);
    return field(definition, "command") ? surroundings_lack(surroundings, err) : -1;
}

int site_script_adopt(const struct plan *plan, json_object *definition, struct error *err)
{
    if (!site_script_wanted(definition))
        return 0;
    json_object *request = document_own(definition, "slurm");
    if (adopt_options(plan, definition, err) < 0)
        return -1;
    return field(request, "script") ? read_and_adopt(plan, definition, err) : 0;
}
