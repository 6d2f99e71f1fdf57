#include "planner/intake.h"

#include "campaign/files.h"
#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/syntax/shell.h"
#include "formats/common/encoding.h"
#include "formats/yaml.h"
#include "planner/overrides.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE_MIB = 4, LARGEST_FILE = LARGEST_FILE_MIB << 20, MOST_PATH_MAPS = 64 };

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

static int read_mode(const char *name, enum import_mode *mode, struct error *err)
{
    int index = name ? string_index(name, import_mode_names, MODE_COUNT) : MODE_NONE;
    if (index < 0)
        return error_set(err, ERROR_INVALID,
                         "--mode %.100s: the modes are stability, scalability, weak, compare and "
                         "profile",
                         name);
    *mode = (enum import_mode)index;
    return 0;
}

/* NEW becomes absolute, since the keys that it goes into start at different directories. */
static int add_path_map(struct import *import, const char *map, const char *home, struct error *err)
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
        whole = path_join(import->directory, target);
    strings_add_owned(&import->path_maps, xformat("%.*s=%s", (int)(equals - map), map, whole));
    return 0;
}

static bool has_path(const char *text, const char *prefix, int length)
{
    AUTO_FREE char *map = xformat("%.*s=elsewhere", length, prefix);
    AUTO_FREE char *mapped = import_map_paths(&(struct import){.path_maps = {&map, 1, 0}}, text);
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

static json_object *read_source(json_object *submission, struct import *import,
                                enum import_format *format, struct error *err)
{
    json_object *source = field(submission, "source");
    AUTO_TEXT struct text text = {0};
    if (!source)
        text_append(&text, json_dump(field(submission, "definition")));
    else if (encoding_decode(document_text(source), (size_t)json_object_get_string_len(source),
                             import->file, import->warnings, &text, err) < 0)
        return NULL;
    encoding_drop_fence(&text);
    import->bytes = text.data;
    import->length = text.length;
    json_object *definition = NULL;
    if (source) {
        definition = import_read(import, format, err);
    } else {
        AUTO_JSON json_object *document = yaml_read_value(text.data, import->file, err);
        if (document && (definition = schema_normalize(document, err)))
            import_map_definition(import, definition);
    }
    if (definition)
        warn_of_idle_maps(import, definition);
    import->bytes = NULL;
    return definition;
}

static int read_definition(json_object *submission, json_object *warnings, struct intake *intake,
                           struct error *err)
{
    const char *file = field_text(submission, "file");
    struct import import = {
        .file = file                          ? file
                : field(submission, "source") ? "source"
                                              : "definition",
        .directory = intake->current_directory,
        .overrides = field(submission, "set"),
        .program = field_text(submission, "program"),
        .warnings = warnings,
        .read_file = read_named_file,
        .context = &import,
    };
    int status = read_mode(field_text(submission, "mode"), &import.mode, err);
    json_object *maps = field(submission, "map_paths");
    if (list_length(maps) > MOST_PATH_MAPS)
        return error_set(err, ERROR_INVALID, "--map-path may be given at most %d times",
                         MOST_PATH_MAPS);
    for (size_t i = 0; status == 0 && i < list_length(maps); i++)
        status = add_path_map(&import, document_text(list_item(maps, i)),
                              field_text(field(submission, "environment"), "HOME"), err);
    if (status == 0)
        intake->definition = read_source(submission, &import, &intake->format, err);
    strings_free(&import.path_maps);
    if (intake->definition && import.mode != MODE_NONE && intake->format != FORMAT_ONEVIEW)
        return error_set(err, ERROR_INVALID,
                         "--mode chooses among the experiments of a ONE View file, which %s is "
                         "not; leave it out",
                         import.file);
    return intake->definition ? 0 : -1;
}

static char *default_name(json_object *definition, json_object *submission)
{
    const char *file = field_text(submission, "file");
    json_object *command = field(definition, "command");
    if (field(submission, "source") && file && !strchr("-<(", *file) &&
        !string_starts(file, "/dev/"))
        return experiment_name_from(file);
    AUTO_STRINGS struct strings words = {0};
    shell_split(document_text(command), &words);
    return experiment_name_from(words.count ? words.items[0]
                                            : document_text(list_item(command, 0)));
}

static int check_names(json_object *definition, struct error *err)
{
    json_object *name = field(definition, "name");
    if (check_experiment_name(document_text(name), err) < 0)
        return document_blame(name, "name", err);
    json_object *tags = field(definition, "tags");
    for (size_t i = 0; i < list_length(tags); i++)
        if (check_tag(list_text(tags, i), err) < 0)
            return document_blame(list_item(tags, i), "tags", err);
    return 0;
}

int intake_read(json_object *submission, json_object *warnings, struct intake *intake,
                struct error *err)
{
    const char *directory = field_text(submission, "directory");
    const char *current = field_text(submission, "current_directory");
    *intake = (struct intake){.current_directory = current ? current : directory};
    if (read_definition(submission, warnings, intake, err) < 0)
        return -1;
    intake->base = intake->format == FORMAT_CAMPAIGN ? directory : intake->current_directory;

    if (overrides_apply(field(submission, "set"), intake->format, &intake->definition, warnings,
                        err) < 0)
        return -1;
    json_object *definition = intake->definition;
    if (!field(definition, "name")) {
        AUTO_FREE char *name = default_name(definition, submission);
        put_text(definition, "name", name);
    }
    const char *program = field_text(submission, "program");
    if (program && definition_swap_program(definition, program, err) < 0)
        return -1;
    return check_names(definition, err);
}

int intake_check_program(const struct intake *intake, struct error *err)
{
    if (intake->format != FORMAT_ITC || field(intake->definition, "command"))
        return 0;
    return error_set(err, ERROR_INVALID,
                     "this Trace Collector configuration names no program; give one with --program "
                     "PATH or --set command='PROGRAM ARGUMENTS'");
}

void intake_free(struct intake *intake)
{
    json_object_put(intake->definition);
}
