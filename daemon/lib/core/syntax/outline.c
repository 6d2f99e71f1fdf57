#include "core/syntax/outline.h"

#include "campaign/text.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 32, MOST_OPEN_DOCUMENTS = 4 };

struct parsed_script {
    struct outline outline;
    struct function_definitions functions;
};

struct parser {
    struct arena *arena;
    struct parsed_script *parsed;
    struct token token;
    struct token documents[MOST_OPEN_DOCUMENTS]; /* whose bodies start on the next line */
    size_t document_count;
    int depth;
    bool in_condition;
    bool lost;
};

static void read_list(struct parser *parser);
static const char *read_command(struct parser *parser, struct pipe_member *member);

/* ---- Tokens ---- */

static void give_up(struct parser *parser)
{
    parser->lost = true;
    parser->token = (struct token){TOKEN_END, "", ""};
}

static void move_to(struct parser *parser, const char *at)
{
    if (parser->lost)
        return;
    struct token token = parser->token = token_next(at);
    const char *sign = token.start + strspn(token.start, "0123456789");
    if (token.kind != TOKEN_REDIRECTION || !string_starts(sign, "<<") || sign[2] == '<')
        return;
    if (parser->document_count == MOST_OPEN_DOCUMENTS)
        give_up(parser);
    else
        parser->documents[parser->document_count++] = (struct token){token.kind, sign, token.end};
}

static bool at_sign(const struct parser *parser, const char *sign)
{
    return parser->token.kind == TOKEN_SEPARATOR && string_starts(parser->token.start, sign);
}

/* Whether it is any of them. */
static bool is_word(struct token token, const char *words)
{
    return token.kind == TOKEN_WORD &&
           string_is_listed(token.start, (size_t)(token.end - token.start), words);
}

static void advance(struct parser *parser)
{
    const char *at = parser->token.end;
    if (at_sign(parser, "\n")) {
        for (size_t i = 0; i < parser->document_count; i++) {
            const char *body = at;
            if ((at = token_skip_document(parser->documents[i], body)) == body)
                give_up(parser);
        }
        parser->document_count = 0;
    }
    move_to(parser, at);
}

static bool take_sign(struct parser *parser, const char *sign)
{
    if (!at_sign(parser, sign))
        return false;
    parser->token.end = parser->token.start + strlen(sign);
    advance(parser);
    return true;
}

static bool take_word(struct parser *parser, const char *words)
{
    bool found = is_word(parser->token, words);
    if (found)
        advance(parser);
    return found;
}

static void skip_newlines(struct parser *parser)
{
    while (take_sign(parser, "\n"))
        continue;
}

/* Takes the word or sign that has to come next, and returns its end. */
static const char *expect(struct parser *parser, const char *closer)
{
    const char *end = parser->token.end;
    if (!take_word(parser, closer) && !take_sign(parser, closer))
        give_up(parser);
    return end;
}

static const char *skip_through(struct parser *parser, const char *closer)
{
    while (parser->token.kind != TOKEN_END && !is_word(parser->token, closer) &&
           !at_sign(parser, closer))
        advance(parser);
    return expect(parser, closer);
}

/* Reads each $(...) within the token at hand. */
static void read_substitutions(struct parser *parser)
{
    struct token token = parser->token;
    bool in_quotes = false;
    for (const char *at = token.start; at < token.end && !parser->lost; at++) {
        if (*at == '\\') {
            at++;
        } else if (*at == '"') {
            in_quotes = !in_quotes;
        } else if (*at == '`' || (*at == '\'' && !in_quotes)) {
            const char *closer = strchrnul(at + 1, *at);
            /* The tokens would be wrong after an escaped quote in $'...'. */
            if (at > token.start && at[-1] == '$' && closer[-1] == '\\')
                give_up(parser);
            at = closer;
        } else if (string_starts(at, "$(") && at[2] != '(') {
            struct parser inner = {.arena = parser->arena,
                                   .parsed = parser->parsed,
                                   .depth = parser->depth,
                                   .in_condition = parser->in_condition};
            move_to(&inner, at + 2);
            read_list(&inner);
            if (!at_sign(&inner, ")") || inner.token.end > token.end)
                give_up(parser);
            at = inner.token.start;
        }
    }
}

/* ---- Commands. Each reader returns where its command ends. ---- */

static const char *read_arithmetic(struct parser *parser)
{
    const char *at = parser->token.start;
    for (int open = 0; *at && (open += (*at == '(') - (*at == ')')) > 0;)
        at++;
    if (!*at || at[-1] != ')') {
        give_up(parser);
        return at;
    }
    move_to(parser, at + 1);
    return at + 1;
}

static const char *read_list_until(struct parser *parser, const char *closer)
{
    read_list(parser);
    return expect(parser, closer);
}

static void read_condition(struct parser *parser, const char *closer)
{
    bool before = parser->in_condition;
    parser->in_condition = true;
    read_list_until(parser, closer);
    parser->in_condition = before;
}

static const char *read_if(struct parser *parser)
{
    do {
        read_condition(parser, "then");
        read_list(parser);
    } while (take_word(parser, "elif"));
    if (take_word(parser, "else"))
        read_list(parser);
    return expect(parser, "fi");
}

static const char *read_for(struct parser *parser)
{
    if (at_sign(parser, "(("))
        read_arithmetic(parser);
    else
        advance(parser);
    if (take_word(parser, "in"))
        for (; parser->token.kind == TOKEN_WORD; advance(parser))
            read_substitutions(parser);
    take_sign(parser, ";");
    skip_newlines(parser);
    expect(parser, "do");
    return read_list_until(parser, "done");
}

static const char *read_case(struct parser *parser)
{
    skip_through(parser, "in");
    for (skip_newlines(parser); !parser->lost && !is_word(parser->token, "esac");
         skip_newlines(parser)) {
        skip_through(parser, ")");
        read_list(parser);
        if (!take_sign(parser, ";;&") && !take_sign(parser, ";;") && !take_sign(parser, ";&"))
            break;
    }
    return expect(parser, "esac");
}

/* From after its name. */
static const char *read_function(struct parser *parser, const char *start, struct token name)
{
    if (take_sign(parser, "("))
        expect(parser, ")");
    skip_newlines(parser);
    const char *end = read_command(parser, &(struct pipe_member){0});
    *APPEND(parser->arena, &parser->parsed->functions) =
        (struct function_definition){arena_keep(parser->arena, token_text(name)), start, end};
    return end;
}

/* NULL if no compound command starts here. */
static const char *read_compound(struct parser *parser)
{
    if (at_sign(parser, "(("))
        return read_arithmetic(parser);
    if (take_sign(parser, "("))
        return read_list_until(parser, ")");
    if (take_word(parser, "{"))
        return read_list_until(parser, "}");
    if (take_word(parser, "[["))
        return skip_through(parser, "]]");
    if (take_word(parser, "if"))
        return read_if(parser);
    if (take_word(parser, "for select"))
        return read_for(parser);
    if (take_word(parser, "case"))
        return read_case(parser);
    if (take_word(parser, "while until")) {
        read_condition(parser, "do");
        return read_list_until(parser, "done");
    }
    const char *start = parser->token.start;
    if (!take_word(parser, "function"))
        return NULL;
    struct token name = parser->token;
    advance(parser);
    return read_function(parser, start, name);
}

static void read_tokens(struct parser *parser, struct pipe_member *member, const char **end)
{
    bool named = false;
    while (parser->token.kind == TOKEN_WORD || parser->token.kind == TOKEN_REDIRECTION) {
        struct token token = parser->token;
        read_substitutions(parser);
        advance(parser);
        *end = token.end;
        if (*token.end == '(' && strchr("<>=", token.end[-1])) {
            advance(parser);
            *end = token.end[-1] == '=' ? skip_through(parser, ")") : read_list_until(parser, ")");
        } else if (named || !token_is_assignment(token)) {
            named = named || token.kind == TOKEN_WORD;
            *APPEND(parser->arena, member) = token;
        }
    }
}

static bool at_closer(const struct parser *parser)
{
    return is_word(parser->token, "then elif else fi do done esac }") ||
           parser->token.kind == TOKEN_END || at_sign(parser, ")") || at_sign(parser, ";;") ||
           at_sign(parser, ";&");
}

static const char *read_command(struct parser *parser, struct pipe_member *member)
{
    if (++parser->depth > DEEPEST_NESTING || is_word(parser->token, "coproc") || at_closer(parser))
        give_up(parser);
    const char *end = read_compound(parser);
    if (!end || parser->token.kind == TOKEN_REDIRECTION)
        read_tokens(parser, member, &end);
    if (member->count == 1 && at_sign(parser, "(")) {
        member->count = 0;
        end = read_function(parser, member->items[0].start, member->items[0]);
    }
    if (!end)
        give_up(parser);
    parser->depth--;
    return end;
}

/* ---- Lists ---- */

static bool take_pipe(struct parser *parser)
{
    if (at_sign(parser, "||") || (!take_sign(parser, "|&") && !take_sign(parser, "|")))
        return false;
    skip_newlines(parser);
    return true;
}

/* Lends the new pipeline, until the next is read. */
static struct pipeline *read_pipeline(struct parser *parser)
{
    struct pipeline pipeline = {.may_fail = parser->in_condition};
    while (take_word(parser, "! time"))
        take_word(parser, "-p");
    pipeline.start = parser->token.start;
    do
        pipeline.end = read_command(parser, APPEND(parser->arena, &pipeline.members));
    while (take_pipe(parser));
    struct pipeline *kept = APPEND(parser->arena, &parser->parsed->outline);
    *kept = pipeline;
    return kept;
}

static void read_list(struct parser *parser)
{
    for (skip_newlines(parser); !at_closer(parser); skip_newlines(parser)) {
        struct pipeline *pipeline = read_pipeline(parser);
        if (take_sign(parser, "||")) {
            skip_newlines(parser);
            pipeline->may_fail |= is_word(parser->token, "true :");
        } else if (!take_sign(parser, "&&")) {
            pipeline->in_background = take_sign(parser, "&");
            if (!pipeline->in_background && !at_closer(parser) && !take_sign(parser, "\n"))
                expect(parser, ";");
        }
    }
}

static struct parsed_script parse(struct arena *arena, const char *script)
{
    struct parsed_script parsed = {0};
    struct parser parser = {.arena = arena, .parsed = &parsed};
    move_to(&parser, script);
    read_list(&parser);
    return !parser.lost && parser.token.kind == TOKEN_END ? parsed : (struct parsed_script){0};
}

struct outline outline_read(struct arena *arena, const char *script)
{
    return parse(arena, script).outline;
}

struct function_definitions outline_functions(struct arena *arena, const char *script)
{
    return parse(arena, script).functions;
}

char *pipe_member_name(const struct pipe_member *member)
{
    for (size_t i = 0; i < member->count; i++)
        if (member->items[i].kind == TOKEN_WORD)
            return token_text(member->items[i]);
    return NULL;
}
