#include "core/syntax/shell.h"

#include "core/syntax/tokens.h"

static bool is_inert(const char *value)
{
    return *value && !value[strspn(value, NAME_BYTES "@%+=:,./-")];
}

static void append_escaped(struct text *line, const char *value, const char *special)
{
    for (; *value; value++) {
        if (strchr(special, *value))
            text_append_char(line, '\\');
        text_append_char(line, *value);
    }
}

static void append_in_single_quotes(struct text *line, const char *value)
{
    for (; *value; value++) {
        if (*value == '\'')
            text_append(line, "'\\''");
        else
            text_append_char(line, *value);
    }
}

void shell_quote(struct text *line, const char *value)
{
    const char *quote = is_inert(value) ? "" : "'";
    text_append(line, quote);
    append_in_single_quotes(line, value);
    text_append(line, quote);
}

char *shell_join(char *const *words)
{
    struct text line = {0};
    for (size_t i = 0; words && words[i]; i++) {
        text_append(&line, i ? " " : "");
        shell_quote(&line, words[i]);
    }
    return text_take(&line);
}

/* ---- Splitting ---- */

bool shell_only_has(const char *command)
{
    return word_is_among(command,
                         "! . : alias builtin case cd command coproc declare eval exec exit export "
                         "for function if let local ml module popd pushd read select set shopt "
                         "source time trap type ulimit umask unset until wait while");
}

/* Takes what follows an opening double quote. NULL if a shell would expand any of it. */
static const char *take_double_quoted(const char *at, struct text *word)
{
    for (; *at != '"'; at++) {
        if (!*at || *at == '$' || *at == '`')
            return NULL;
        if (*at == '\\' && at[1] && strchr("$`\"\\\n", at[1]) && *++at == '\n')
            continue;
        text_append_char(word, *at);
    }
    return at + 1;
}

/* Returns the end of the word, or NULL at shell syntax. */
static const char *take_word(const char *at, struct text *word)
{
    if (*at == '#')
        return NULL;
    while (at && *at && !strchr(" \t\n;|&<>", *at)) {
        if (*at == '\'') {
            const char *end = strchr(at + 1, '\'');
            if (!end)
                return NULL;
            text_append_bytes(word, at + 1, (size_t)(end - at - 1));
            at = end + 1;
        } else if (*at == '"') {
            at = take_double_quoted(at + 1, word);
        } else if (*at == '\\' && at[1]) {
            text_append_bytes(word, at + 1, at[1] != '\n');
            at += 2;
        } else if (strchr("()$`*?[]{}~\\", *at)) {
            return NULL;
        } else {
            text_append_char(word, *at++);
        }
    }
    return at;
}

bool shell_split(const char *line, struct strings *words)
{
    const char *at = line + strspn(line, " \t\n");
    size_t name_length = strspn(at, NAME_BYTES);
    if (name_length && at[name_length] == '=')
        return false;
    for (bool first = true; at[strspn(at, " \t\n")]; first = false) {
        AUTO_TEXT struct text word = {0};
        const char *end = take_word(at, &word);
        if (!end || end == at || (first && shell_only_has(text_string(&word))))
            return false;
        strings_add(words, text_string(&word));
        at = skip_blanks(end);
    }
    return true;
}

/* ---- Inserting ---- */

enum context {
    IN_CODE,
    IN_BACKTICKS,
    IN_ARITHMETIC,
    IN_SINGLE_QUOTES,
    IN_ESCAPING_QUOTES, /* $'...' */
    IN_DOUBLE_QUOTES,
    IN_COMMENT,
    IN_DOCUMENT,
    IN_LITERAL_DOCUMENT,
};

static const struct {
    char closer;
    const char *special; /* what needs a backslash there; NULL where none would help */
    const char *nothing; /* ends the name of a variable, and adds no text */
} contexts[] = {
    [IN_SINGLE_QUOTES] = {'\'', NULL, ""},        [IN_ESCAPING_QUOTES] = {'\'', "\\'", ""},
    [IN_DOUBLE_QUOTES] = {'"', "$`\"\\", "\"\""}, [IN_COMMENT] = {'\n', NULL, ""},
    [IN_DOCUMENT] = {0, "$`\\", "$()"},           [IN_LITERAL_DOCUMENT] = {0, "", ""},
};

enum { DEEPEST_NESTING = 32 };

struct scanner {
    const char *start;
    enum context stack[DEEPEST_NESTING];
    int depth;
    struct text delimiter; /* of the here-document that is open, or starts on the next line */
    enum context coming;   /* that document's kind until then; else IN_CODE */
};

static void enter(struct scanner *scanner, enum context context)
{
    if (scanner->depth + 1 < DEEPEST_NESTING)
        scanner->stack[++scanner->depth] = context;
}

static void leave(struct scanner *scanner)
{
    scanner->depth -= scanner->depth > 0;
}

/* Each scan_ function consumes at least one byte, and returns where it stopped. */

static const char *scan_delimiter(struct scanner *scanner, const char *at)
{
    at = skip_blanks(at + (*at == '-'));
    text_truncate(&scanner->delimiter, 0);
    scanner->coming = IN_DOCUMENT;
    for (; *at && !strchr(" \t\n;|&<>()", *at); at++) {
        if (strchr("'\"\\", *at))
            scanner->coming = IN_LITERAL_DOCUMENT;
        else
            text_append_char(&scanner->delimiter, *at);
    }
    return at;
}

static const char *scan_expansion(struct scanner *scanner, const char *at)
{
    if (*at == '\\' && at[1])
        return at + 2;
    if (string_starts(at, "$(")) {
        enter(scanner, at[2] == '(' ? IN_ARITHMETIC : IN_CODE);
        return at + 2;
    }
    if (*at == '`')
        enter(scanner, IN_BACKTICKS);
    return at + 1;
}

static const char *scan_code(struct scanner *scanner, const char *at)
{
    enum context context = scanner->stack[scanner->depth];
    bool starts_word = at == scanner->start || strchr(" \t\n;|&(", at[-1]);
    if (string_starts(at, "<<<"))
        return at + 3;
    if (string_starts(at, "<<") && context != IN_ARITHMETIC)
        return scan_delimiter(scanner, at + 2);
    if (string_starts(at, "$'")) {
        enter(scanner, IN_ESCAPING_QUOTES);
        return at + 2;
    }
    if (*at == '\'' || *at == '"') {
        enter(scanner, *at == '"' ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES);
    } else if (*at == '(') {
        enter(scanner, context == IN_ARITHMETIC || at[1] == '(' ? IN_ARITHMETIC : IN_CODE);
    } else if (*at == (context == IN_BACKTICKS ? '`' : ')')) {
        leave(scanner);
    } else if (*at == '#' && starts_word) {
        enter(scanner, IN_COMMENT);
    } else if (*at == '\n' && scanner->coming != IN_CODE) {
        enter(scanner, scanner->coming);
        scanner->coming = IN_CODE;
    } else {
        return scan_expansion(scanner, at);
    }
    return at + 1;
}

static const char *scan_document(struct scanner *scanner, const char *at)
{
    if (at[-1] == '\n') {
        const char *word = at + strspn(at, "\t");
        if (string_starts(word, text_string(&scanner->delimiter)) &&
            word[scanner->delimiter.length] == '\n') {
            leave(scanner);
            return word + scanner->delimiter.length + 1;
        }
    }
    return scanner->stack[scanner->depth] == IN_DOCUMENT ? scan_expansion(scanner, at) : at + 1;
}

static const char *scan_step(struct scanner *scanner, const char *at)
{
    enum context context = scanner->stack[scanner->depth];
    if (context == IN_DOCUMENT || context == IN_LITERAL_DOCUMENT)
        return scan_document(scanner, at);
    if (!contexts[context].closer)
        return scan_code(scanner, at);
    if (*at == contexts[context].closer) {
        leave(scanner);
        return context == IN_COMMENT ? scan_code(scanner, at) : at + 1;
    }
    if (context == IN_DOUBLE_QUOTES)
        return scan_expansion(scanner, at);
    return at + (context == IN_ESCAPING_QUOTES && *at == '\\' && at[1] ? 2 : 1);
}

/* Whether the script ends in $NAME, or in a $ alone, which the value would lengthen. */
static bool ends_in_variable(const struct text *script)
{
    size_t at = script->length;
    while (at > 0 && strchr(NAME_BYTES, script->data[at - 1]))
        at--;
    return at > 0 && script->data[at - 1] == '$';
}

void shell_insert(struct text *script, const char *value)
{
    bool after_variable = ends_in_variable(script);
    if (is_inert(value) && !after_variable) {
        text_append(script, value);
        return;
    }
    struct scanner scanner = {.start = text_string(script)};
    for (const char *at = scanner.start; *at;)
        at = scan_step(&scanner, at);
    text_free(&scanner.delimiter);

    AUTO_TEXT struct text quoted = {0};
    enum context context = scanner.stack[scanner.depth];
    if (after_variable)
        text_append(&quoted, contexts[context].nothing ? contexts[context].nothing : "''");
    if (contexts[context].special)
        append_escaped(&quoted, value, contexts[context].special);
    else if (context == IN_SINGLE_QUOTES)
        append_in_single_quotes(&quoted, value);
    else if (context == IN_COMMENT)
        text_append_bytes(&quoted, value, strcspn(value, "\n"));
    else
        shell_quote(&quoted, value);
    /* Each pair of backticks strips one layer of backslashes. */
    for (int depth = scanner.depth; depth > 0; depth--) {
        if (scanner.stack[depth] == IN_BACKTICKS) {
            AUTO_FREE char *inner = text_take(&quoted);
            append_escaped(&quoted, inner, "`\\");
        }
    }
    text_append(script, text_string(&quoted));
}
