#include "formats/intel/bag.h"

#include <expat.h>
#include <string.h>

/* The definition of an analysis, with its style sheets, is a third as deep. */
enum { DEEPEST_NESTING = 64 };

struct bag_builder {
    XML_Parser parser;
    struct arena *arena;
    struct bag *root, *open;
    int depth;
    const char *refusal;
    size_t end; /* the offset after the outermost element, once that has closed */
};

static void append_text(struct bag_builder *builder, struct bag *bag, const char *bytes,
                        size_t length)
{
    for (size_t i = 0; i < length; i++)
        *APPEND(builder->arena, &bag->text) = bytes[i];
}

static struct bag *add_child(struct bag_builder *builder, const char *name)
{
    struct bag *bag = arena_new(builder->arena, struct bag);
    const char *colon = strchr(name, ':');
    bag->name = arena_text(builder->arena, colon ? colon + 1 : name);
    bag->line = XML_GetCurrentLineNumber(builder->parser);
    bag->parent = builder->open;
    if (!bag->parent)
        return builder->root = bag;
    *(bag->parent->last ? &bag->parent->last->next : &bag->parent->first) = bag;
    return bag->parent->last = bag;
}

static void refuse(struct bag_builder *builder, const char *reason)
{
    builder->refusal = reason;
    XML_StopParser(builder->parser, XML_FALSE);
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct bag_builder *builder = context;
    builder->open = add_child(builder, name);
    for (; *attributes; attributes += 2)
        if (!string_equals(attributes[0], "type") && !string_starts(attributes[0], "xmlns"))
            append_text(builder, add_child(builder, attributes[0]), attributes[1],
                        strlen(attributes[1]));
    if (++builder->depth > DEEPEST_NESTING)
        refuse(builder, "it is nested more than 64 deep, which no file of VTune's is");
}

static void close_element(void *context, const char *name)
{
    (void)name;
    struct bag_builder *builder = context;
    builder->open = builder->open->parent;
    if (--builder->depth)
        return;
    builder->end = (size_t)XML_GetCurrentByteIndex(builder->parser) +
                   (size_t)XML_GetCurrentByteCount(builder->parser);
    XML_StopParser(builder->parser, XML_FALSE);
}

static void add_text(void *context, const char *bytes, int length)
{
    append_text(context, ((struct bag_builder *)context)->open, bytes, (size_t)length);
}

/* Entities could name files, or grow without bounds. */
static void refuse_doctype(void *context, const char *name, const char *system, const char *public,
                           int internal)
{
    (void)name, (void)system, (void)public, (void)internal;
    refuse(context, "it has a DOCTYPE, which no file of VTune's has");
}

static struct bag *parse(struct draft *draft, const struct text *source, const char *file,
                         struct error *err)
{
    /* The namespace-aware parser would refuse the prefix `pointer`, which VTune never declares. */
    struct bag_builder builder = {XML_ParserCreate("UTF-8"), .arena = draft->arena};
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, open_element, close_element);
    XML_SetCharacterDataHandler(builder.parser, add_text);
    XML_SetStartDoctypeDeclHandler(builder.parser, refuse_doctype);
    XML_Parse(builder.parser, source->data, (int)source->length, XML_TRUE);
    enum XML_Error fault = XML_GetErrorCode(builder.parser);
    size_t line = XML_GetCurrentLineNumber(builder.parser);
    XML_ParserFree(builder.parser);

    if (builder.end) {
        const char *rest = source->data + builder.end;
        rest += strspn(rest, " \t\n|");
        if (*rest)
            warning_add(draft->import->warnings, "ignored",
                        "%s:%d: the text after the XML is ignored", file,
                        line_number(source->data, rest));
        return builder.root;
    }
    if (fault == XML_ERROR_NO_ELEMENTS || fault == XML_ERROR_UNCLOSED_TOKEN)
        refuse_line(err, file, line, "the file is cut short; copy all of it");
    else
        refuse_line(err, file, line, "the XML cannot be read: %s",
                    builder.refusal ? builder.refusal : XML_ErrorString(fault));
    return NULL;
}

const char *bag_start(const char *text)
{
    for (const char *line = text; *line; line = line_after(line)) {
        const char *at = line + strspn(line, " \t");
        if (string_starts(at, "<?xml") || string_starts(at, "<bag") || string_starts(at, "<root"))
            return at;
    }
    return NULL;
}

/* Whether this quote is followed by another attribute of a workload, or by the end of its tag. */
static bool ends_arguments(const char *quote)
{
    static const char *const starts[] = {"launch", "result_directory.", "use_app_dir", "vs",
                                         "int:",   "boolean:",          "targetName"};
    const char *next = quote + 1 + strspn(quote + 1, " \t");
    if (string_starts(next, ">") || string_starts(next, "/>"))
        return strchr("\n<", next[1 + strspn(next + 1, "> \t")]);
    for (size_t i = 0; i < COUNT_OF(starts) && next > quote + 1; i++)
        if (string_starts(next, starts[i]))
            return string_starts(next + strcspn(next, "= \t\n\""), "=\"");
    return false;
}

/* A web page shows the arguments' entities as the characters themselves. */
static bool escape_arguments(const struct text *source, struct text *mended)
{
    static const char opening[] = "launch_app.app_parameters=\"";
    const char *at = strstr(source->data, opening);
    if (!at)
        return false;
    at += strlen(opening);
    text_append_bytes(mended, source->data, (size_t)(at - source->data));
    for (; *at != '"' || !ends_arguments(at); at++) {
        if (!*at || *at == '\n' || string_starts(at, "&quot;"))
            return false;
        if (strchr("\"&<", *at))
            text_printf(mended, "&#%d;", *at);
        else
            text_append_char(mended, *at);
    }
    text_append(mended, at);
    return true;
}

struct bag *bag_parse(struct draft *draft, const char *text, const char *file, struct error *err)
{
    const char *start = bag_start(text);
    start = start ? start : text;
    if (text + strspn(text, " \t\n") < start)
        warning_add(draft->import->warnings, "title", "%s:%d: the text above the XML is ignored",
                    file, line_number(text, start));
    /* The declaration must come first, so it goes as well; lines keep their numbers. */
    if (string_starts(start, "<?xml") && strstr(start, "?>"))
        start = strstr(start, "?>") + 2;
    AUTO_TEXT struct text source = {0};
    for (int i = line_number(text, start); i > 1; i--)
        text_append_char(&source, '\n');
    text_append(&source, start);
    /* The borders of a web page's table */
    for (char *at = source.data; (at = strstr(at, "\n|")); at++)
        if (strchr("\n", at[2 + strspn(at + 2, " \t")]))
            at[1] = ' ';

    struct bag *root = parse(draft, &source, file, err);
    AUTO_TEXT struct text mended = {0};
    return root || !escape_arguments(&source, &mended) ? root : parse(draft, &mended, file, err);
}

const struct bag *bag_at(const struct bag *bag, const char *path)
{
    while (bag && *path) {
        size_t length = strcspn(path, "/");
        bag = bag->first;
        while (bag && (strncmp(bag->name, path, length) != 0 || bag->name[length]))
            bag = bag->next;
        path += length + (path[length] == '/');
    }
    return bag;
}

const char *bag_text(const struct bag *bag, const char *path)
{
    bag = bag_at(bag, path);
    return !bag ? NULL : bag->text.count ? bag->text.items : "";
}

const struct bag *bag_search(const struct bag *bag, const char *name)
{
    for (bag = bag ? bag->first : NULL; bag; bag = bag->next) {
        const struct bag *found = string_equals(bag->name, name) ? bag : bag_search(bag, name);
        if (found)
            return found;
    }
    return NULL;
}

const char *bag_setting(const struct bag *bag, const char *id)
{
    for (bag = bag ? bag->first : NULL; bag; bag = bag->next)
        if (string_equals(bag_text(bag, "id"), id))
            return bag_text(bag, "value");
    return NULL;
}
