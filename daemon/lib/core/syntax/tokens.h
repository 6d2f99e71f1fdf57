/* tokens.h - walk over shell text without interpreting it, to find and replace parts of it. */
#pragma once

#include <stdbool.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,        /* with its quotes and expansions */
    TOKEN_REDIRECTION, /* with its target */
    TOKEN_SEPARATOR,   /* ends a simple command */
};

struct token {
    enum token_kind kind;
    const char *start, *end;
};

/* The first token at or after `at`, past blanks and comments. */
struct token token_next(const char *at);
/* The caller frees it. */
char *token_text(struct token token);
bool word_is_assignment(const char *word);
bool word_is_among(const char *word, const char *words);
/* Also past escaped newlines. */
const char *skip_blanks(const char *at);
bool token_is_assignment(struct token token);

/* Where the script goes on after the here-document that `redirection` opens and whose body starts
 * at `body`; `body` itself for any other redirection. */
const char *token_skip_document(struct token redirection, const char *body);
