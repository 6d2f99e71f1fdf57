#include "core/syntax/tokens.h"

#include "campaign/text.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NESTING = 32 };

static const char *skip_piece(const char *at, bool in_quotes, int depth);

/* Returns what follows `closer`. */
static const char *skip_until(const char *at, char closer, int depth)
{
    while (*at && *at != closer)
        at = *at == '(' && closer == ')' && depth < DEEPEST_NESTING
                 ? skip_until(at + 1, ')', depth + 1)
                 : skip_piece(at, closer == '"', depth);
    return at + (*at != '\0');
}

/* Skips one byte, or all of what that byte opens. */
static const char *skip_piece(const char *at, bool in_quotes, int depth)
{
    if (*at == '\\' && at[1])
        return at + 2;
    if (*at == '\'' && !in_quotes) {
        at = strchrnul(at + 1, '\'');
        return at + (*at != '\0');
    }
    if (depth >= DEEPEST_NESTING)
        return at + 1;
    if (*at == '"' || *at == '`')
        return skip_until(at + 1, *at, depth + 1);
    if (string_starts(at, "$(") || string_starts(at, "${") || string_starts(at, "{{"))
        return skip_until(at + 2, at[1] == '(' ? ')' : '}', depth + 1);
    return at + 1;
}

static const char *skip_word(const char *at)
{
    while (*at && !strchr(" \t\n;|&<>()", *at) && !string_starts(at, "\\\n"))
        at = skip_piece(at, false, 0);
    return at;
}

const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || string_starts(at, "\\\n"))
        at += *at == '\\' ? 2 : 1;
    return at;
}

struct token token_next(const char *at)
{
    at = skip_blanks(at);
    if (*at == '#')
        at = strchrnul(at, '\n');
    if (!*at)
        return (struct token){TOKEN_END, at, at};
    const char *sign = at + (*at == '&' ? 1 : strspn(at, "0123456789"));
    if (*sign == '<' || *sign == '>') {
        sign += strspn(sign, "<>");
        sign += *sign == '&' || *sign == '|' || *sign == '-';
        return (struct token){TOKEN_REDIRECTION, at, skip_word(skip_blanks(sign))};
    }
    if (strchr("\n;|&()", *at))
        return (struct token){TOKEN_SEPARATOR, at, at + 1};
    return (struct token){TOKEN_WORD, at, skip_word(at)};
}

char *token_text(struct token token)
{
    return xstrndup(token.start, (size_t)(token.end - token.start));
}

bool word_is_among(const char *word, const char *words)
{
    return string_is_listed(word, strlen(word), words);
}

bool token_is_assignment(struct token token)
{
    size_t length = strspn(token.start, NAME_BYTES);
    return token.kind == TOKEN_WORD && length && !isdigit((unsigned char)*token.start) &&
           token.start[length] == '=';
}

bool word_is_assignment(const char *word)
{
    return token_is_assignment((struct token){TOKEN_WORD, word, word + strlen(word)});
}

const char *token_skip_document(struct token redirection, const char *body)
{
    if (!string_starts(redirection.start, "<<") || redirection.start[2] == '<')
        return body;
    AUTO_TEXT struct text delimiter = {0};
    for (const char *at = redirection.start + strspn(redirection.start, "<- \t");
         at < redirection.end; at++)
        if (!strchr("'\"\\", *at))
            text_append_char(&delimiter, *at);
    for (const char *line = body; *line;) {
        const char *word = line + strspn(line, "\t");
        const char *end = strchrnul(word, '\n');
        line = end + (*end != '\0');
        if ((size_t)(end - word) == delimiter.length &&
            string_starts(word, text_string(&delimiter)))
            return line;
    }
    /* A shift in arithmetic looks the same, and has no end. */
    return body;
}
