#include "planner/presets.h"

#include "campaign/files.h"
#include "campaign/places.h"
#include "core/definition/preset.h"
#include "formats/common/input.h"
#include "formats/yaml.h"

#include <strings.h>

enum { LARGEST_PRESET_MIB = 1, LARGEST_PRESET = LARGEST_PRESET_MIB << 20 };

static const char *read_text(const char *path, struct arena *arena, struct error *err)
{
    struct stat status;
    /* A pipe or a device might never end. */
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_PRESET)) {
        error_record(err, ERROR_INVALID, "%s is not a plain file of at most %d MiB", path,
                     LARGEST_PRESET_MIB);
        return NULL;
    }
    AUTO_TEXT struct text bytes = {0};
    AUTO_TEXT struct text text = {0};
    AUTO_JSON json_object *warnings = json_object_new_array();
    if (file_read(path, 0, LARGEST_PRESET, &bytes, err) < 0 ||
        encoding_decode(text_string(&bytes), bytes.length, path, warnings, &text, err) < 0)
        return NULL;
    return arena_keep(arena, text_take(&text));
}

static json_object *parse(const char *text, const char *file, struct error *err)
{
    AUTO_JSON json_object *document = yaml_read_settings(text, strlen(text), file, err);
    return document ? preset_normalize(document, err) : NULL;
}

static struct texts texts_in(json_object *list, struct arena *arena)
{
    struct texts texts = {0};
    for (size_t i = 0; i < list_length(list); i++)
        *APPEND(arena, &texts) = arena_text(arena, list_text(list, i));
    return texts;
}

static void describe(struct preset *preset, struct arena *arena)
{
    struct error err;
    preset->text = read_text(preset->file, arena, &err);
    AUTO_JSON json_object *keys = preset->text ? parse(preset->text, preset->file, &err) : NULL;
    preset->error = keys ? NULL : arena_text(arena, err.message);
    preset->description = arena_text(arena, field_text(keys, "description"));
    preset->aliases = texts_in(field(keys, "aliases"), arena);
    preset->programs = texts_in(field(keys, "programs"), arena);
    preset->primary = arena_text(arena, field_text(keys, "primary"));
}

static void add_directory(struct preset_list *presets, const char *directory, struct arena *arena)
{
    AUTO_STRINGS struct strings files = {0};
    if (!directory || directory_list(directory, &files, IGNORED) < 0)
        return;
    strings_sort(&files);
    FOR_EACH (file, files) {
        if (**file == '.' || !preset_is_path(*file))
            continue;
        char *name = arena_keep(arena, xstrndup(*file, (size_t)(strrchr(*file, '.') - *file)));
        if (FIND(*presets, name))
            continue;
        struct preset *preset = APPEND(arena, presets);
        *preset =
            (struct preset){.name = name, .file = arena_keep(arena, path_join(directory, *file))};
        describe(preset, arena);
    }
}

struct preset_catalogue presets_list(struct arena *arena)
{
    struct preset_catalogue catalogue = {.directory = arena_keep(arena, own_presets_directory())};
    add_directory(&catalogue.presets, catalogue.directory, arena);
    add_directory(&catalogue.presets, arena_keep(arena, data_path("presets/")), arena);
    return catalogue;
}

static bool is_named_anew(const struct submission *submission)
{
    FOR_EACH (assignment, submission->set)
        if (strncasecmp(*assignment, "preset=", strlen("preset=")) == 0 ||
            strncasecmp(*assignment, "preset.name=", strlen("preset.name=")) == 0)
            return true;
    return submission->source.data;
}

/* Sets the file and the text. */
static int fetch(struct preset *preset, const struct intake *intake, struct error *err)
{
    struct arena *arena = intake->arena;
    if (preset_is_path(preset->name)) {
        preset->file = arena_keep(arena, path_join(intake->base, preset->name));
    } else {
        struct preset_catalogue catalogue = presets_list(arena);
        const struct preset *found = preset_find(
            &catalogue, preset->name, definition_invocations(intake->definition, arena), err);
        if (!found)
            return -1;
        preset->file = found->file;
    }
    preset->text = read_text(preset->file, arena, err);
    return preset->text ? 0 : -1;
}

int presets_apply(const struct planner_question *question, struct intake *intake, struct error *err)
{
    intake->effective = intake->definition;
    json_object *named = document_at(intake->definition, "preset.name");
    if (!named)
        return 0;
    const char *key = arena_format(intake->arena, "preset:%s", document_text(named));
    struct preset preset = {.name = document_text(named), .file = key};
    if (!is_named_anew(&question->submission))
        preset.text = text_named(question->files, key);
    if (!preset.text && fetch(&preset, intake, err) < 0) {
        err->kind = ERROR_INVALID;
        return document_blame(named, "preset", err);
    }
    set_text(intake->arena, &intake->files, key, preset.text);
    AUTO_JSON json_object *keys = parse(preset.text, preset.file, err);
    intake->effective = keys ? definition_with_preset(intake->definition, keys, err) : NULL;
    return intake->effective ? 0 : -1;
}

void presets_suggest(struct intake *intake)
{
    json_object *definition = intake->definition;
    bool reads =
        field(definition, "preset") || field(definition, "metrics") || field(definition, "primary");
    for (struct branch each = {0}; document_next(field(definition, "variants"), &each);)
        reads = reads || field(each.node, "metrics");
    if (reads)
        return;
    struct preset_catalogue catalogue = presets_list(intake->arena);
    const struct preset *preset =
        preset_suggest(&catalogue, definition_invocations(definition, intake->arena));
    if (preset)
        add_warning(intake->arena, &intake->warnings, "preset",
                    "this looks like %s, whose own figures and check of success go unread; add "
                    "`preset: %s` to the file, or --preset %s to the command line",
                    preset->description ? preset->description : preset->name, preset->name,
                    preset->name);
}
