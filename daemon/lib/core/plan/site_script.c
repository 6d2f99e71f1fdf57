#include "core/plan/site_script.h"

#include "core/definition/document.h"
#include "core/definition/placeholder.h"
#include "core/plan/launch_line.h"
#include "core/plan/lifting.h"
#include "core/plan/point.h"
#include "core/syntax/tokens.h"

#include <stdlib.h>
#include <string.h>

struct adoption {
    json_object *definition;
    struct launch_line line;
    char *place;         /* of the launch line */
    struct text carried; /* what the definition has taken of it */
};

bool site_script_wanted(json_object *definition)
{
    json_object *variants = field(definition, "variants");
    for (size_t i = 0; i < list_length(variants); i++)
        if (site_script_wanted(list_item(variants, i)))
            return true;
    json_object *slurm = field(definition, "slurm");
    return list_length(field(slurm, "options")) || field(slurm, "script");
}

static void merge(json_object *target, json_object *source, bool replace)
{
    json_object_object_foreach (source, key, node)
        if (replace || !field(target, key))
            put(target, key, json_object_get(node));
}

static json_object *carry(struct adoption *adoption, const char *text)
{
    text_printf(&adoption->carried, "%s ", text);
    return document_placed(json_object_new_string(text), adoption->place);
}

static char *join_words(const struct strings *words, size_t from, size_t to)
{
    struct text line = {0};
    for (size_t i = from; i < to; i++)
        text_printf(&line, "%s%s", i > from ? " " : "", words->items[i]);
    return text_take(&line);
}

/* Arguments that need a shell make it a launcher of text. */
static json_object *launcher_of(struct adoption *adoption)
{
    const struct launcher_line *launcher = &adoption->line.launcher;
    AUTO_FREE char *before = join_words(&launcher->before, 0, launcher->before.count);
    AUTO_FREE char *arguments = join_words(&launcher->args, 0, launcher->args.count);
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
    const struct launch_line *line = &adoption->line;
    json_object *definition = adoption->definition;
    size_t program = line->has_launcher ? line->launcher.program : 0;
    AUTO_FREE char *between =
        join_words(&line->words, program, line->marker < 0 ? 0 : (size_t)line->marker);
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
    const struct launch_line *line = &adoption->line;
    if (line->marker >= 0 && ((size_t)line->marker + 1 < line->words.count || line->input))
        return error_set(err, ERROR_INVALID,
                         "%s: the runs take the place of this whole line; move what follows "
                         "{{command}} into the campaign's command",
                         adoption->place);
    if (line->marker < 0 && !field(adoption->definition, "command")) {
        AUTO_FREE char *words = join_words(&line->words, line->launcher.program, line->words.count);
        AUTO_FREE char *command =
            xformat("%s%s%s", words, line->input ? " " : "", line->input ? line->input : "");
        put(adoption->definition, "command", carry(adoption, command));
    }
    const char *carried = text_string(&adoption->carried);
    if (strstr(carried, "[@]}") || strstr(carried, "[*]}"))
        return error_set(err, ERROR_INVALID,
                         "%s: a shell's array cannot reach the runs; use a plain variable, or set "
                         "command and launcher in the campaign file",
                         adoption->place);
    return 0;
}

static char *program_of(json_object *command)
{
    if (!is_text(command))
        return xstrdup(list_text(command, 0));
    return token_text(token_next(document_text(command)));
}

static int adopt_script(const struct plan *plan, json_object *definition, const char *script,
                        const char *file, struct error *err)
{
    AUTO_LIFTED struct lifted options = lifted_create();
    AUTO_FREE char *program = program_of(field(definition, "command"));
    struct adoption adoption = {.definition = definition};
    const struct launcher_line *launcher = &adoption.line.launcher;
    int outcome = -1;
    if (lift_script(&options, script, file, err) == 0 &&
        launch_line_find(script, file, program, &adoption.line, err) == 0) {
        adoption.place = xformat("%s:%d", file, line_number(script, adoption.line.start));
        const char *const sizes[] = {launcher->nodes, launcher->ranks, launcher->ranks_per_node,
                                     launcher->threads};
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            lift_size(&options, size_names[i], sizes[i], adoption.place);
        adopt_launcher(&adoption);
        if (strstr(script, "OMP_NUM_THREADS") && !gives_size(definition, "threads"))
            put_bool(field(definition, "slurm"), "sets_threads", true);
        lifted_sizes_apply(options.sizes, definition);
        outcome = adopt_command(&adoption, err);
    }
    if (outcome == 0) {
        json_object *slurm = field(definition, "slurm");
        AUTO_FREE char *replaced =
            launch_line_replace(script, &adoption.line, text_string(&adoption.carried));
        merge(slurm, options.slurm, false);
        put(slurm, "script", document_placed(json_object_new_string(replaced), file));
        if (adoption.line.redirects_output)
            plan_warn_once(plan, "script-output",
                           "%s: the runs' output is kept with each run, and does not go where this "
                           "line sends it; see campaignctl logs",
                           adoption.place);
    }
    launch_line_free(&adoption.line);
    text_free(&adoption.carried);
    free(adoption.place);
    return outcome;
}

static int read_and_adopt(const struct plan *plan, json_object *definition, struct error *err)
{
    struct surroundings *surroundings = plan->surroundings;
    AUTO_JSON json_object *node = json_object_get(field(field(definition, "slurm"), "script"));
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
    json_object *slurm = document_own(definition, "slurm");
    AUTO_LIFTED struct lifted options = lifted_create();
    if (lift_options(&options, field(slurm, "options"), err) < 0)
        return -1;
    merge(slurm, options.slurm, true);
    put(slurm, "options", json_object_get(options.rest));
    lifted_sizes_apply(options.sizes, definition);
    return field(slurm, "script") ? read_and_adopt(plan, definition, err) : 0;
}
