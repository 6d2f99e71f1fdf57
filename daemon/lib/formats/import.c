#include "formats/import.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "formats/intel/intel.h"
#include "formats/oneview/oneview.h"
#include "formats/yaml.h"

#include <string.h>
#include <strings.h>

static const struct format_reader {
    enum import_format format;
    bool (*recognizes)(const struct import *import);
    json_object *(*read)(const struct import *import, struct error *err);
} readers[] = {
    {FORMAT_VTUNE, vtune_recognizes, vtune_read},
    {FORMAT_ITC, itc_recognizes, itc_read},
    {FORMAT_ONEVIEW, oneview_recognizes, oneview_read},
};

/* A campaign file may quote any other format in its scripts, so it is looked for first. */
static bool has_command_line(const char *text)
{
    for (const char *line = text; *line; line = line_after(line))
        if (strncasecmp(line, "command:", 8) == 0 || strncasecmp(line, "variants:", 9) == 0)
            return true;
    return false;
}

/* Whether a line, or an entry in braces, starts with one of our keys, or the first nearly does. */
static bool has_campaign_key(const char *text)
{
    AUTO_STRINGS struct strings keys = {0};
    for (const struct schema *key = campaign_schema.members; key->name; key++)
        strings_add(&keys, key->name);
    const char *separators = text[strspn(text, " \t\n")] == '{' ? "\n," : "\n";
    bool first = true;
    for (const char *at = text; *(at += strspn(at, " \t\n\"'{[,-"));
         at += strcspn(at, separators)) {
        size_t length = strcspn(at, " \t\n\"',:");
        if (at[length + strspn(at + length, " \"'")] != ':')
            continue;
        AUTO_FREE char *word = xstrndup(at, length);
        if (schema_member(&campaign_schema, word) || (first && strings_nearest(&keys, word)))
            return true;
        first = false;
    }
    return false;
}

static json_object *read_campaign(const struct import *import, struct error *err)
{
    AUTO_JSON json_object *document =
        yaml_read_file(import->bytes, import->length, import->file, import->warnings, err);
    json_object *definition = document ? schema_normalize(document, err) : NULL;
    const char *odd_space = strstr(import->bytes, ":\xc2\xa0");
    if (!definition && odd_space)
        refuse_line(err, import->file, line_number(import->bytes, odd_space),
                    "a no-break space follows the colon; type a plain space");
    else if (!definition && string_starts(import->bytes, "#!") && !has_command_line(import->bytes))
        refuse_line(err, import->file, 1,
                    "this is a script, not a campaign file. To measure the program in a job "
                    "script, submit a file with the line slurm: {script: %s}",
                    import->file);
    else if (!definition && !has_campaign_key(import->bytes))
        refuse_line(err, import->file,
                    line_number(import->bytes, import->bytes + strspn(import->bytes, " \t\n")),
                    "the file is of no known format, or cut short; " IMPORT_FORMATS
                    ". A campaign file needs a line such as command: ./app");
    return definition;
}

json_object *import_read(const struct import *import, enum import_format *format, struct error *err)
{
    if (!import->bytes[strspn(import->bytes, " \t\n")]) {
        refuse_line(err, import->file, 1,
                    "command is missing, as the file is empty; add a line such as: command: ./app");
        return NULL;
    }
    const struct format_reader *reader = NULL;
    bool ours = has_command_line(import->bytes);
    for (size_t i = 0; i < COUNT_OF(readers) && !ours && !reader; i++)
        if (readers[i].recognizes(import))
            reader = &readers[i];
    *format = reader ? reader->format : FORMAT_CAMPAIGN;

    AUTO_JSON json_object *document = reader ? reader->read(import, err) : NULL;
    json_object *definition = !reader    ? read_campaign(import, err)
                              : document ? schema_normalize(document, err)
                                         : NULL;
    /* ONE View's reader has mapped its own, since it reads the files that they name. */
    if (definition && *format != FORMAT_ONEVIEW)
        import_map_definition(import, definition);
    return definition;
}
