#include "launch/functions.h"

#include "core/syntax/outline.h"
#include "core/syntax/shell.h"
#include "launch/spec.h"

#include <stdlib.h>
#include <sys/param.h>

#define END_OF_FUNCTIONS "\n# The end of the functions from setup.\n"
#define FUNCTION_NAME_BYTES NAME_BYTES "-.:/+"

enum { LARGEST_SOURCED_FILE = 256 * 1024 };
/* Linux takes 128 KiB for one variable, and at least as much again for all. */
enum { LARGEST_PIECE = 64 * 1024, MOST_UNNAMED = 512 * 1024 };

const char *functions_end(const char *script)
{
    const char *end = strstr(script, END_OF_FUNCTIONS);
    return end ? end + strlen(END_OF_FUNCTIONS) : script;
}

/* ---- Binding ---- */

struct binder {
    struct arena *arena;
    struct spec *spec;
    struct shell_names names;
    struct placeholders placeholders;
    bool has_run; /* `setup` has, so the names are all that it defined */
};

/* Of two definitions the later stands. */
static const struct shell_name *look_up(struct shell_names names, const char *name,
                                        bool is_function)
{
    for (size_t i = names.count; i--;)
        if ((names.items[i].kind == SHELL_FUNCTION) == is_function &&
            names.items[i].kind != SHELL_OPTION && string_equals(names.items[i].name, name))
            return &names.items[i];
    return NULL;
}

static bool may_call(const char *script, struct shell_names names)
{
    AUTO_ARENA struct arena arena = {0};
    struct outline outline = outline_read(&arena, script);
    bool calls = !outline.count || strchr(script, '`');
    FOR_EACH (pipeline, outline)
        FOR_EACH (member, pipeline->members) {
            AUTO_FREE char *word = pipe_member_name(member);
            AUTO_STRINGS struct strings plain = {0};
            if (word && shell_split(word, &plain) && plain.count)
                calls |= look_up(names, plain.items[0], true) != NULL;
            calls |= path_is_named(word, "eval trap");
        }
    return calls;
}

LIST_OF(needed_names, const struct shell_name *);

/* A function may be called by way of an argument, so any mention counts. */
static void add_mentioned(const struct binder *binder, const char *text, bool functions,
                          struct needed_names *needed)
{
    const char *bytes = functions ? FUNCTION_NAME_BYTES : NAME_BYTES;
    for (size_t length; (length = strspn(text += strcspn(text, bytes), bytes)); text += length) {
        AUTO_FREE char *word = xstrndup(text, length);
        const struct shell_name *name = look_up(binder->names, word, functions);
        FOR_EACH (known, *needed)
            name = *known == name ? NULL : name;
        if (name)
            *APPEND(binder->arena, needed) = name;
    }
}

static bool is_overridden(const struct spec *original, const struct shell_name *name)
{
    return name->kind != SHELL_FUNCTION &&
           (FIND(original->environment, name->name) || FIND(original->unset, name->name));
}

/* By way of the environment, as it may hold a secret. */
static void pass_value(const struct binder *binder, const char *name, const char *value)
{
    set_text(binder->arena, &binder->spec->environment, name,
             arena_keep(binder->arena, placeholder_escape(value)));
}

static void pass_unnamed(const struct binder *binder, const struct spec *original,
                         struct needed_names needed, struct text *definitions)
{
    AUTO_TEXT struct text all = {0};
    bool lacks_some = false;
    FOR_EACH (name, binder->names) {
        if (name->kind == SHELL_OPTION || is_overridden(original, name) ||
            all.length + strlen(name->text) > MOST_UNNAMED)
            continue;
        bool is_needed = false;
        FOR_EACH (known, needed)
            is_needed |= *known == name;
        lacks_some |= !is_needed;
        /* One that a text names is in the environment already. */
        if (name->kind == SHELL_VARIABLE) {
            text_printf(&all, "[ \"${%s+set}\" ] || %s=", name->name, name->name);
            shell_quote(&all, name->text);
            text_printf(&all, "; export -n %s", name->name);
        } else {
            text_append(&all, name->text);
        }
        text_append(&all, "\n");
    }
    if (!lacks_some)
        return;
    text_append(definitions, "eval \"");
    for (size_t at = 0; at < all.length; at += LARGEST_PIECE) {
        const char *name =
            arena_format(binder->arena, UNNAMED_DEFINITIONS "%zu", at / LARGEST_PIECE);
        AUTO_FREE char *piece = xstrndup(all.data + at, MIN(all.length - at, LARGEST_PIECE));
        pass_value(binder, name, piece);
        text_printf(definitions, "${%s-}", name);
    }
    text_append(definitions, "\nunset \\${!" UNNAMED_DEFINITIONS "*}\"\n");
}

static const char *bind_text(const struct binder *binder, const struct spec *original,
                             const char *source)
{
    AUTO_FREE char *script = spec_text(source, TEXT_SHELL, &binder->placeholders);
    struct needed_names needed = {0};
    if (script && may_call(script, binder->names))
        add_mentioned(binder, script, true, &needed);
    if (!needed.count)
        return source;
    for (size_t i = 0; i < needed.count; i++) {
        const struct shell_name *name = needed.items[i];
        add_mentioned(binder, name->text, true, &needed);
        if (name->kind == SHELL_FUNCTION)
            add_mentioned(binder, name->text, false, &needed);
    }
    AUTO_TEXT struct text definitions = {0};
    FOR_EACH (name, binder->names)
        if (name->kind == SHELL_OPTION)
            text_printf(&definitions, "%s\n", name->text);
    /* First, as what follows may be edited to lead to the copies of its files. */
    if (binder->has_run)
        pass_unnamed(binder, original, needed, &definitions);
    FOR_EACH (each, needed) {
        const struct shell_name *name = *each;
        if (is_overridden(original, name))
            continue;
        if (name->kind == SHELL_VARIABLE) {
            pass_value(binder, name->name, name->text);
            text_printf(&definitions, "export -n %s\n", name->name);
        } else {
            text_printf(&definitions, "%s\n", name->text);
        }
    }
    AUTO_FREE char *escaped = placeholder_escape(text_string(&definitions));
    return arena_format(binder->arena, "%s" END_OF_FUNCTIONS "%s", escaped,
                        source + strspn(source, " \t\n"));
}

static struct command_source bind_command(const struct binder *binder, const struct spec *original,
                                          struct command_source source)
{
    if (!source.words.count) {
        source.text = bind_text(binder, original, source.text);
        return source;
    }
    AUTO_FREE char *first = spec_text(source.words.items[0], TEXT_PLAIN, &binder->placeholders);
    if (!look_up(binder->names, first, true))
        return source;
    AUTO_TEXT struct text line = {0};
    FOR_EACH (word, source.words) {
        text_append(&line, line.length ? " " : "");
        shell_quote(&line, *word);
    }
    return (struct command_source){
        .text = bind_text(binder, original, arena_text(binder->arena, line.data))};
}

static const struct spec *bind_all(const struct spec *spec, struct shell_names names, bool has_run,
                                   struct arena *arena)
{
    bool has_functions = false;
    FOR_EACH (name, names)
        has_functions |= name->kind == SHELL_FUNCTION;
    if (!has_functions)
        return spec;
    struct spec *bound = arena_new(arena, struct spec);
    *bound = *spec;
    bound->environment = (struct named_text_list){0};
    FOR_EACH (variable, spec->environment)
        *APPEND(arena, &bound->environment) = *variable;
    const struct binder binder = {arena, bound, names, spec_placeholders(spec, "1", "/"), has_run};
    bound->command = bind_command(&binder, spec, spec->command);
    bound->wrapper = bind_command(&binder, spec, spec->wrapper);
    const char **texts[] = {&bound->before_each, &bound->after_each, &bound->build.text};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = bind_text(&binder, spec, *texts[i]);
    return bound;
}

const struct spec *functions_bind(const struct spec *spec, struct shell_names names,
                                  struct arena *arena)
{
    return bind_all(spec, names, true, arena);
}

/* ---- Before `setup` has run ---- */

static void add_definitions(const char *script, struct shell_names *names, struct arena *arena)
{
    AUTO_ARENA struct arena scratch = {0};
    struct function_definitions definitions = outline_functions(&scratch, script);
    FOR_EACH (each, definitions)
        *APPEND(arena, names) = (struct shell_name){
            arena_text(arena, each->name), SHELL_FUNCTION,
            arena_keep(arena, xstrndup(each->start, (size_t)(each->end - each->start)))};
}

static struct shell_names defined_in(struct sourced_files *files, const char *path)
{
    if (TABLE_GET(files->functions, path))
        return *TABLE_GET(files->functions, path);
    struct shell_names *names = TABLE_PUT(&files->functions, path);
    AUTO_TEXT struct text text = {0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= LARGEST_SOURCED_FILE &&
        file_read(path, 0, LARGEST_SOURCED_FILE, &text, IGNORED) == 0)
        add_definitions(text_string(&text), names, &files->arena);
    return *names;
}

/* NULL unless it sources a file whose name is plain. The caller frees it. */
static char *sourced_by(const struct pipe_member *member)
{
    AUTO_FREE char *name = pipe_member_name(member);
    if (member->count < 2 || !path_is_named(name, "source ."))
        return NULL;
    AUTO_FREE char *word = token_text(member->items[1]);
    AUTO_STRINGS struct strings plain = {0};
    return shell_split(word, &plain) && plain.count ? xstrdup(plain.items[0]) : NULL;
}

const struct spec *functions_foresee(const struct spec *spec, struct sourced_files *files,
                                     struct arena *arena)
{
    const char *setup = arena_keep(
        arena, spec_text(spec->setup, TEXT_SHELL, &(struct placeholders){.values = spec->values}));
    AUTO_FREE char *home = setup ? spec_home(spec, IGNORED) : NULL;
    if (!home)
        return spec;
    struct shell_names names = {0};
    struct outline outline = outline_read(arena, setup);
    FOR_EACH (pipeline, outline) {
        AUTO_FREE char *name = sourced_by(pipeline->members.items);
        if (!name)
            continue;
        struct shell_names defined = defined_in(files, arena_keep(arena, path_join(home, name)));
        FOR_EACH (function, defined)
            *APPEND(arena, &names) = *function;
    }
    add_definitions(setup, &names, arena);
    return bind_all(spec, names, false, arena);
}

void sourced_files_free(struct sourced_files *files)
{
    table_free(&files->functions);
    arena_free(&files->arena);
}

/* ---- What `setup` only defines ---- */

void functions_list_bound(const struct spec *spec, struct text_set *names)
{
    const char *texts[] = {spec->command.text, spec->wrapper.text, spec->before_each,
                           spec->after_each};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!texts[i] || functions_end(texts[i]) == texts[i])
            continue;
        AUTO_ARENA struct arena arena = {0};
        AUTO_FREE char *own = xstrndup(texts[i], (size_t)(functions_end(texts[i]) - texts[i]));
        struct function_definitions definitions = outline_functions(&arena, own);
        FOR_EACH (each, definitions)
            set_add(names, each->name);
    }
}

static char *without_definitions(const char *script, struct text_set names)
{
    AUTO_ARENA struct arena arena = {0};
    char *rest = xstrdup(script);
    struct function_definitions definitions = outline_functions(&arena, script);
    FOR_EACH (each, definitions) {
        if (!TABLE_GET(names, each->name))
            continue;
        memset(rest + (each->start - script), ' ', (size_t)(each->end - each->start));
        rest[each->start - script] = ':';
    }
    return rest;
}

char *functions_strip(const char *script, struct text_set *names)
{
    for (;;) {
        AUTO_ARENA struct arena arena = {0};
        char *rest = without_definitions(script, *names);
        size_t count = TABLE_COUNT(*names);
        struct outline outline = outline_read(&arena, rest);
        FOR_EACH (pipeline, outline)
            FOR_EACH (member, pipeline->members) {
                const char *name = arena_keep(&arena, pipe_member_name(member));
                if (TABLE_GET(*names, name))
                    TABLE_REMOVE(names, name);
            }
        if (TABLE_COUNT(*names) == count)
            return rest;
        free(rest);
    }
}
