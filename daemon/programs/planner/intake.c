#include "planner/intake.h"

#include "campaign/files.h"
#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/syntax/shell.h"
#include "formats/common/input.h"
#include "formats/import.h"
#include "formats/oneview/oneview.h"
#include "formats/yaml.h"
#include "planner/overrides.h"
#include "planner/presets.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE_MIB = 4, LARGEST_FILE = LARGEST_FILE_MIB << 20, MOST_PATH_MAPS = 64 };
#define OPTION "--set "

static int read_named_file(void *context, const char *path, struct text *contents,
                           struct error *err)
{
    const struct import *import = context;
    AUTO_FREE char *whole = path_join(import->directory, path);
    struct stat status;
    /* A pipe or a device might never end. */
    if (stat(whole, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE))
        return error_set(err, ERROR_INVALID, "%s is not a plain file of at most %d MiB", whole,
                         LARGEST_FILE_MIB);
    AUTO_TEXT struct text bytes = {0};
    if (file_read(whole, 0, LARGEST_FILE, &bytes, err) < 0)
        return -1;
    return encoding_decode(text_string(&bytes), bytes.length, path, import->warnings, contents,
                           err);
}

/* NEW becomes absolute, since the keys that it goes into start at different directories. */
static int add_path_map(struct strings *maps, const char *map, const char *directory,
                        const char *home, struct error *err)
{
    const char *equals = strchr(map, '=');
    if (!equals || equals == map || !equals[1])
        return error_set(err, ERROR_INVALID,
                         "--map-path %.200s: write OLD=NEW, such as /home/me/app=.", map);
    const char *target = equals + 1;
    AUTO_FREE char *whole = NULL;
    /* A shell leaves a ~ alone in this place. */
    if (home && (string_equals(target, "~") || string_starts(target, "~/")))
        whole = xformat("%s%s", home, target + 1);
    else
        whole = path_join(directory, target);
    strings_add_owned(maps, xformat("%.*s=%s", (int)(equals - map), map, whole));
    return 0;
}

static bool has_path(const char *text, const char *prefix, int length)
{
    AUTO_FREE char *map = xformat("%.*s=elsewhere", length, prefix);
    AUTO_FREE char *mapped =
        import_map_paths(&(struct import){.path_maps = {&map, 1, 0}}, text, false);
    return !string_equals(mapped, text);
}

/* Lua may put a path together, so the result is searched too. */
static void warn_of_idle_maps(const struct import *import, json_object *definition)
{
    for (size_t i = 0; i < import->path_maps.count; i++) {
        const char *map = import->path_maps.items[i];
        int length = (int)strcspn(map, "=");
        if (!has_path(import->bytes, map, length) &&
            !has_path(json_dump(definition), map + length + 1, -1))
            warning_add(import->warnings, "map-path", "--map-path: no path starts with %.*s",
                        length, map);
    }
}

static json_object *place_all(json_object *node, const char *place)
{
    for (struct branch each = {0}; document_next(node, &each);)
        place_all(each.node, place);
    return is_text(node) || is_list(node) || is_map(node) ? document_placed(node, place) : node;
}

/* It has nothing but texts, and those may hold bytes that YAML refuses. */
static json_object *read_stored(const char *definition, const char *file, struct error *err)
{
    return place_all(json_parse(definition, strlen(definition), err), file);
}

static json_object *read_source(const struct planner_question *question, struct import *import,
                                enum import_format *format, struct error *err)
{
    const struct submission *submission = &question->submission;
    const char *source = submission->source.data;
    AUTO_TEXT struct text text = {0};
    if (!source)
        text_append(&text, submission->definition ? submission->definition : "null");
    else if (encoding_decode(source, submission->source.length, import->file, import->warnings,
                             &text, err) < 0)
        return NULL;
    encoding_drop_fence(&text);
    import->bytes = text.data;
    import->length = text.length;
    json_object *definition = NULL;
    if (source) {
        definition = import_read(import, format, err);
    } else {
        AUTO_JSON json_object *document = submission->experiment || question->scheduler
                                              ? read_stored(text.data, import->file, err)
                                              : yaml_read_value(text.data, import->file, err);
        if (document && (definition = schema_normalize(document, err)))
            import_map_definition(import, definition);
    }
    if (definition)
        warn_of_idle_maps(import, definition);
    import->bytes = NULL;
    return definition;
}

/* Whether the message advises options, and all were given. */
static bool is_answered(const char *message, json_object *overrides)
{
    const char *advice = strstr(message, OPTION);
    for (const char *at = advice; at; at = strstr(at, OPTION)) {
        at += strlen(OPTION);
        AUTO_FREE char *key = xstrndup(at, strcspn(at, "= "));
        if (!import_sets(overrides, key))
            return false;
    }
    return advice != NULL;
}

int intake_read_file(const struct planner_question *question, struct intake *intake,
                     struct error *err)
{
    const struct submission *submission = &question->submission;
    int mode = submission->mode ? string_index(submission->mode, import_mode_names, MODE_COUNT)
                                : MODE_NONE;
    if (mode < 0)
        return error_set(err, ERROR_INVALID,
                         "--mode %.100s: the modes are stability, scalability, weak, compare and "
                         "profile",
                         submission->mode);
    AUTO_JSON json_object *warnings = json_object_new_array();
    AUTO_JSON json_object *overrides = json_object_new_array();
    FOR_EACH (assignment, submission->set)
        list_add(overrides, json_object_new_string(*assignment));
    const char *unnamed = submission->source.data ? "source" : "definition";
    struct import import = {
        .file = submission->file ? submission->file : unnamed,
        .directory = intake->current_directory,
        .mode = (enum import_mode)mode,
        .overrides = overrides,
        .program = submission->program,
        .warnings = warnings,
        .read_file = read_named_file,
        .context = &import,
    };
    if (submission->map_paths.count > MOST_PATH_MAPS)
        return error_set(err, ERROR_INVALID, "--map-path may be given at most %d times",
                         MOST_PATH_MAPS);
    if (assignments_check_keys(submission->map_paths, "--map-path", err) < 0)
        return -1;
    AUTO_STRINGS struct strings maps = {0};
    FOR_EACH (map, submission->map_paths)
        if (add_path_map(&maps, *map, import.directory, text_named(submission->environment, "HOME"),
                         err) < 0)
            return -1;
    import.path_maps = maps;
    intake->definition = read_source(question, &import, &intake->format, err);
    if (intake->definition && import.mode != MODE_NONE && intake->format != FORMAT_ONEVIEW)
        return error_set(err, ERROR_INVALID,
                         "--mode chooses among the experiments of a ONE View file, which %s is "
                         "not; leave it out",
                         import.file);
    for (size_t i = 0; i < list_length(warnings); i++)
        if (!is_answered(field_text(list_item(warnings, i), "message"), overrides))
            record_decode(warning, APPEND(intake->arena, &intake->warnings), list_item(warnings, i),
                          intake->arena, err);
    return intake->definition ? 0 : -1;
}

static void warn_if_hidden(struct intake *intake, const char *assignment)
{
    AUTO_FREE char *key = xstrndup(assignment, strcspn(assignment, "="));
    json_object *variants = field(intake->definition, "variants");
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < list_length(variants); i++)
        if (variant_has_own(list_item(variants, i), key) && !count++)
            first = field_text(list_item(variants, i), "name");
    if (!first)
        return;
    AUTO_FREE char *who = count == 1 ? xformat("the variant %.100s, which has its own", first)
                                     : xformat("%zu of the %zu variants, which have their own",
                                               count, list_length(variants));
    add_warning(intake->arena, &intake->warnings, "variant-wins",
                OPTION "%.200s does not reach %s; to change every variant, write " OPTION
                       "'variants.*.%.200s'",
                assignment, who, assignment);
}

/* But for those that the format's reader has taken. */
int intake_override(struct intake *intake, struct texts overrides, struct error *err)
{
    if (assignments_check_keys(overrides, "--set", err) < 0)
        return -1;
    struct texts applied = {0};
    FOR_EACH (assignment, overrides) {
        if (intake->format == FORMAT_ONEVIEW && oneview_takes_override(*assignment))
            continue;
        if (override_apply(&intake->definition, *assignment, err) < 0)
            return -1;
        *APPEND(intake->arena, &applied) = *assignment;
    }
    FOR_EACH (assignment, applied)
        warn_if_hidden(intake, *assignment);
    return overrides_check_kept(intake->definition, applied, err);
}

static char *default_name(json_object *command, const struct submission *submission)
{
    const char *file = submission->file;
    if (submission->source.data && file && !strchr("-<(", *file) && !string_starts(file, "/dev/"))
        return experiment_name_from(file);
    AUTO_STRINGS struct strings words = {0};
    shell_split(document_text(command), &words);
    return experiment_name_from(words.count ? words.items[0]
                                            : document_text(list_item(command, 0)));
}

static int read_names(struct intake *intake, struct error *err)
{
    intake->experiment = document_text(field(intake->definition, "name"));
    if (check_experiment_name(intake->experiment, err) < 0)
        return document_blame(field(intake->definition, "name"), "name", err);
    json_object *tags = field(intake->definition, "tags");
    for (size_t i = 0; i < list_length(tags); i++) {
        if (check_tag(list_text(tags, i), err) < 0)
            return document_blame(list_item(tags, i), "tags", err);
        *APPEND(intake->arena, &intake->tags) = list_text(tags, i);
    }
    return 0;
}

int intake_read(const struct planner_question *question, struct arena *arena, struct intake *intake,
                struct error *err)
{
    const struct submission *submission = &question->submission;
    const char *current = submission->current_directory;
    *intake =
        (struct intake){arena, .current_directory = current ? current : submission->directory};
    if (intake_read_file(question, intake, err) < 0)
        return -1;
    intake->written = arena_text(arena, json_dump(intake->definition));
    if (intake_override(intake, submission->set, err) < 0)
        return -1;
    intake->base =
        intake->format == FORMAT_CAMPAIGN ? submission->directory : intake->current_directory;
    json_object *definition = intake->definition;
    if (further_add(question, intake, err) < 0)
        return -1;
    if (!field(definition, "name")) {
        AUTO_FREE char *name = default_name(field(definition, "command"), submission);
        put_text(definition, "name", name);
    }
    if (submission->program && definition_swap_program(definition, submission->program, err) < 0)
        return -1;
    return read_names(intake, err) < 0 ? -1 : presets_apply(question, intake, err);
}

int intake_check_program(const struct intake *intake, struct error *err)
{
    if (intake->format != FORMAT_ITC || field(intake->definition, "command"))
        return 0;
    return error_set(err, ERROR_INVALID,
                     "this Trace Collector configuration names no program; give one with --program "
                     "PATH or --set command='PROGRAM ARGUMENTS'");
}
