/* walk_source.c - follow scripts in other languages than the shell's: Python's imports, and in any
 * language the programs and scripts that quoted texts name. */
#include "identity/walk.h"

#include "campaign/process.h"

#include <stdlib.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"
#define DOTTED_NAME_BYTES NAME_BYTES "."

/* A larger package is known by its __init__.py, as each file is looked at twice in every run. */
enum { MOST_FILES_OF_OWN_PACKAGE = 5000, MOST_FILES_OF_INSTALLED_PACKAGE = 400 };
enum { LONGEST_LITERAL = 512, INTERPRETER_DEADLINE = 20 };

/* Prints where each module of its arguments lies. It imports none of them. */
static const char find_modules[] = "import sys\n"
                                   "sys.path[:] = [entry for entry in sys.path if entry]\n"
                                   "from importlib.util import find_spec\n"
                                   "for name in sys.argv[1:]:\n"
                                   "    spec = name not in sys.modules and find_spec(name)\n"
                                   "    if spec and spec.has_location: print(spec.origin)\n";

/* Appends the quoted texts that end on their own line. */
static void list_literals(const char *text, struct strings *literals)
{
    for (const char *at = text; (at = strpbrk(at, "\"'#")); at++) {
        size_t length = strcspn(at + 1, *at == '"' ? "\"\n" : *at == '\'' ? "'\n" : "\n");
        if (*at != '#' && at[length + 1] == *at && length && length <= LONGEST_LITERAL)
            strings_add_owned(literals, xstrndup(at + 1, length));
        at += length + (at[length + 1] != '\0');
    }
}

static void follow_name(struct walk *walk, const struct shell_scope *scope, const char *script,
                        const char *name)
{
    AUTO_FREE char *beside = script ? path_directory(script) : NULL;
    const char *directories[] = {beside, scope->directory};
    const char *extension = script ? strrchr(path_basename(script), '.') : NULL;
    /* As in Lua's require("solver"). */
    AUTO_FREE char *completed =
        extension && !string_equals(extension, ".py") ? xformat("%s%s", name, extension) : NULL;
    const char *names[] = {name, completed};
    for (size_t i = 0; i < COUNT_OF(directories) * COUNT_OF(names); i++) {
        if (!directories[i % 2] || !names[i / 2])
            continue;
        struct sighting sighting = walk_sight(walk, directories[i % 2], names[i / 2]);
        if (sighting.exists && !sighting.file->system && role_is_code(walk_role(walk, &sighting)) &&
            !string_equals(sighting.seen, script)) {
            walk_code(walk, scope, &sighting, true);
            return;
        }
    }
}

/* The files that the quoted texts name. */
static void walk_literals(struct walk *walk, const struct shell_scope *scope, const char *script,
                          const char *text)
{
    AUTO_STRINGS struct strings literals = {0};
    list_literals(text, &literals);
    /* Prose has many words, and the name of a file seldom lacks both a dot and a slash. */
    FOR_EACH (literal, literals)
        FOR_EACH_PART (name, *literal, " ")
            if (strpbrk(name, "./") || string_equals(name, *literal))
                follow_name(walk, scope, script, name);
}

/* ---- Python ---- */

struct root {
    const char *directory;
    bool guessed;
};
LIST_OF(root_list, struct root);

struct importer {
    struct walk *walk;
    const struct shell_scope *scope;
    struct root_list roots;   /* sys.path, without what is installed */
    struct text_set asked;    /* the names of modules so far */
    struct strings elsewhere; /* those that no root has */
    struct strings unread;    /* the files whose own imports are yet to follow */
};

static void add_root(struct importer *importer, const char *base, const char *name, bool guessed)
{
    *APPEND(&importer->walk->found->arena, &importer->roots) =
        (struct root){walk_keep(importer->walk, path_tidy(base, name)), guessed};
}

/* Returns whether there is such a file. */
static bool add_module(struct importer *importer, struct root root, const char *name, bool partial)
{
    struct walk *walk = importer->walk;
    struct sighting module = walk_sight(walk, root.directory, name);
    if (!module.exists)
        return false;
    bool is_extension = path_has_extension(name, "so");
    struct dependency *dependency =
        walk_add(walk, &module, is_extension ? ROLE_LIBRARY : ROLE_SCRIPT, root.guessed);
    if (dependency && !dependency->search_variable) {
        dependency->search_variable = "PYTHONPATH";
        dependency->search_directory = walk_sight(walk, root.directory, ".").path;
        dependency->partial = partial;
    }
    if (is_extension && !partial)
        walk_add_libraries(walk, importer->scope, &module, root.guessed);
    else if (!partial && !TABLE_GET(walk->visited, module.path))
        strings_add(&importer->unread, module.seen);
    map_set(&walk->visited, module.path, NULL);
    return true;
}

static bool is_installed(const char *path)
{
    return strstr(path, "/site-packages") || strstr(path, "/dist-packages");
}

/* All of it counts, since packages load their parts in many ways. */
static bool add_package(struct importer *importer, struct root root, const char *name)
{
    AUTO_FREE char *start = xformat("%s/__init__.py", name);
    struct sighting first = walk_sight(importer->walk, root.directory, start);
    if (!first.exists)
        return false;
    AUTO_FREE char *directory = path_directory(first.path);
    AUTO_STRINGS struct strings paths = {0};
    size_t most =
        is_installed(directory) ? MOST_FILES_OF_INSTALLED_PACKAGE : MOST_FILES_OF_OWN_PACKAGE;
    bool foreign = first.file->kind != FILE_MISSING && !first.file->own;
    if (foreign || !walk_list(importer->walk, directory, most, &paths))
        return add_module(importer, root, start, true);
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *part = xformat("%s%s", name, paths.items[i] + strlen(directory));
        if (path_has_extension(part, "py so"))
            add_module(importer, root, part, false);
    }
    return true;
}

/* The name of a compiled one holds the interpreter's version: solver.cpython-311-x86_64.so. */
static bool add_extension(struct importer *importer, struct root root, const char *name)
{
    struct finder *finder = importer->walk->finder;
    struct sighting wanted = walk_sight(importer->walk, root.directory, name);
    if (!wanted.path)
        return false;
    AUTO_FREE char *directory = path_directory(wanted.path);
    struct strings *extensions;
    if (!finder_recall(finder, &extensions, "extensions %s", directory)) {
        AUTO_STRINGS struct strings names = {0};
        directory_list(directory, &names, IGNORED);
        pins_below(finder->pins, directory, &names);
        FOR_EACH (path, names)
            if (path_has_extension(*path, "so"))
                strings_add(extensions, path_basename(*path));
    }
    const char *module = path_basename(name);
    const char *suffix = NULL;
    FOR_EACH (other, *extensions)
        if (string_starts(*other, module) && strcspn(*other, ".") == strlen(module))
            suffix = *other + strlen(module);
    AUTO_FREE char *file = suffix ? xformat("%s%s", name, suffix) : NULL;
    return file && add_module(importer, root, file, false);
}

/* `name` has slashes for its dots. A directory without __init__.py is only a part of the name. */
static bool import_from(struct importer *importer, struct root root, const char *name)
{
    for (const char *end = name; *end; end += *end == '/') {
        end = strchrnul(end, '/');
        AUTO_FREE char *part = xstrndup(name, (size_t)(end - name));
        AUTO_FREE char *source = xformat("%s.py", part);
        if (add_package(importer, root, part) || add_extension(importer, root, part) ||
            add_module(importer, root, source, false))
            return true;
    }
    return false;
}

static void import(struct importer *importer, const char *dotted, bool only_nearby)
{
    if (!*dotted || *dotted == '.' || !set_add(&importer->asked, dotted))
        return;
    AUTO_FREE char *name = xstrdup(dotted);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    for (size_t i = 0; i < importer->roots.count; i++)
        if (import_from(importer, importer->roots.items[i], name))
            return;
    name[strcspn(name, "/")] = '\0';
    if (!only_nearby && !strings_contain(&importer->elsewhere, name))
        strings_add(&importer->elsewhere, name);
}

/* "import a.b as c, d", or "from a import b, c", where b may be a module too. */
static void read_statement(struct importer *importer, const char *statement)
{
    AUTO_STRINGS struct strings words = {0};
    FOR_EACH_PART (word, statement, " \t\r,()")
        if (*word)
            strings_add(&words, word);
    bool from = words.count > 2 && string_equals(words.items[0], "from") &&
                string_equals(words.items[2], "import");
    if (from)
        import(importer, words.items[1], false);
    else if (!words.count || !string_equals(words.items[0], "import"))
        return;
    for (size_t i = from ? 3 : 1; i < words.count; i++) {
        const char *word = words.items[i];
        AUTO_FREE char *name = from ? xformat("%s.%s", words.items[1], word) : xstrdup(word);
        if (string_equals(word, "as"))
            i++;
        else if (!name[strspn(name, DOTTED_NAME_BYTES)])
            import(importer, name, from);
    }
}

static void read_search_path(struct importer *importer, const char *script, const char *line)
{
    AUTO_STRINGS struct strings literals = {0};
    list_literals(line, &literals);
    AUTO_FREE char *joined = strings_join(&literals, "/");
    AUTO_FREE char *beside = script ? path_directory(script) : NULL;
    /* The script's directory, or the one above, may come from a variable. */
    if (beside && *joined != '/') {
        AUTO_FREE char *above = path_directory(beside);
        add_root(importer, beside, joined, true);
        add_root(importer, above, joined, true);
    }
    add_root(importer, importer->scope->directory, joined, true);
}

/* Without its comment. A backslash, or the open bracket of an import, joins the next line to it. */
static char *next_logical_line(const char **rest)
{
    struct text joined = {0};
    for (bool bracketed = false, continues = true; continues && **rest;) {
        AUTO_FREE char *line = string_next_line(rest);
        size_t length = strcspn(line, "#\r");
        line[length] = '\0';
        bool escaped = length && line[length - 1] == '\\';
        bracketed = (bracketed || strstr(line, " import (")) && !strchr(line, ')');
        continues = escaped || bracketed;
        text_printf(&joined, "%.*s ", (int)(length - escaped), line);
    }
    return text_take(&joined);
}

static void read_source(struct importer *importer, const char *script, const char *text)
{
    if (script && is_installed(script))
        return;
    for (const char *rest = text + (string_starts(text, BOM) ? strlen(BOM) : 0); *rest;) {
        AUTO_FREE char *line = next_logical_line(&rest);
        if (strstr(line, "sys.path"))
            read_search_path(importer, script, line);
        FOR_EACH_PART (statement, strstr(line, "import") ? line : NULL, ";:")
            read_statement(importer, statement);
    }
    AUTO_STRINGS struct strings literals = {0};
    if (strstr(text, "import_module") || strstr(text, "__import__"))
        list_literals(text, &literals);
    for (size_t i = 0; i < literals.count; i++)
        if (!literals.items[i][strspn(literals.items[i], DOTTED_NAME_BYTES)])
            import(importer, literals.items[i], true);
    walk_literals(importer->walk, importer->scope, script, text);
}

/* Only the interpreter knows its virtual environment, and what is installed there as editable. */
static const char *ask_interpreter(struct importer *importer, const char *interpreter)
{
    struct walk *walk = importer->walk;
    struct sighting program = walk_search(walk, importer->scope, interpreter);
    AUTO_FREE char *names = strings_join(&importer->elsewhere, " ");
    struct strings *answer = NULL;
    if (program.exists &&
        !finder_recall(walk->finder, &answer, "modules %s %s", program.seen, names)) {
        AUTO_STRINGS struct strings argv = {0};
        strings_add_all(&argv,
                        (char *[]){(char *)program.seen, "-B", "-c", (char *)find_modules, NULL});
        strings_add_all(&argv, importer->elsewhere.items);
        struct process_request request = {
            .argv = argv.items, .environment = walk->environment, .deadline = INTERPRETER_DEADLINE};
        AUTO_RESULT struct process_result result = {0};
        process_run(&request, &result, IGNORED);
        strings_add(answer, text_string(&result.output));
    }
    strings_free(&importer->elsewhere);
    return answer ? answer->items[0] : "";
}

static void import_installed(struct importer *importer, const char *interpreter)
{
    FOR_EACH_PART (origin, ask_interpreter(importer, interpreter), "\n") {
        bool is_package = string_equals(path_basename(origin), "__init__.py");
        AUTO_FREE char *module = is_package ? path_directory(origin) : xstrdup(origin);
        AUTO_FREE char *directory = path_directory(module);
        struct root root = {directory, false};
        /* The standard library comes with the interpreter. */
        if (*origin != '/' || (!is_installed(origin) && strstr(origin, "/python3.")))
            continue;
        if (is_package)
            add_package(importer, root, path_basename(module));
        else
            add_module(importer, root, path_basename(module), false);
    }
}

static void follow_python(struct walk *walk, const struct shell_scope *scope,
                          const char *interpreter, const char *script, const char *text)
{
    struct importer importer = {.walk = walk, .scope = scope};
    const char *real = script ? file_find(walk->finder->files, script)->real : NULL;
    const char *first_root =
        script ? walk_keep(walk, path_directory(real ? real : script)) : scope->directory;
    add_root(&importer, "/", first_root, scope->lost && !script);
    const char *search = scope_get(walk, scope, "PYTHONPATH");
    bool doubtful = search && strpbrk(search, MARK_UNKNOWN MARK_DOUBT);
    FOR_EACH_PART (entry, search && *search ? search : NULL, ":")
        add_root(&importer, scope->directory, entry + strspn(entry, MARK_DOUBT), doubtful);
    read_source(&importer, script, text);
    for (size_t next = 0; next < importer.unread.count || importer.elsewhere.count;) {
        if (next == importer.unread.count) {
            import_installed(&importer, interpreter);
            continue;
        }
        struct sighting module = walk_sight(walk, "/", importer.unread.items[next++]);
        read_source(&importer, module.seen, walk_read(walk, module.file));
    }
    table_free(&importer.asked);
    strings_free(&importer.unread);
}

void walk_source(struct walk *walk, const struct shell_scope *scope, const char *interpreter,
                 const char *script, const char *text)
{
    if (language_of(interpreter) != LANGUAGE_PYTHON) {
        walk_literals(walk, scope, script, text);
        return;
    }
    if (walk->part != PART_COMMAND && walk->part != PART_HOOK)
        return;
    if (walk->detour || walk->observes || !script) {
        follow_python(walk, scope, interpreter, script, text);
        return;
    }
    /* Most configurations run the same script, whose imports may be thousands of lines to read. */
    const char *modules = scope_get(walk, scope, "PYTHONPATH");
    const char *libraries = scope_get(walk, scope, "LD_LIBRARY_PATH");
    AUTO_FREE char *key =
        xformat("python %d %d %s %s %s %s %s", walk->part, scope->lost, interpreter, script,
                scope->directory, modules ? modules : "", libraries ? libraries : "");
    struct dependencies *imports = TABLE_GET(walk->finder->imports, key);
    if (!imports) {
        struct dependencies found = {0};
        struct walk own = *walk;
        own.found = &found;
        own.visited = (struct text_map){0};
        map_set(&own.visited, script, NULL);
        follow_python(&own, scope, interpreter, script, text);
        table_free(&own.visited);
        /* Scripts that start each other have put something there meanwhile. */
        dependencies_free(imports = TABLE_PUT(&walk->finder->imports, key));
        *imports = found;
    }
    FOR_EACH_VALUE (module, imports->files)
        dependencies_put(walk->found, *module)->guessed |= module->guessed;
    strings_add_all(&walk->found->directories, imports->directories.items);
}
