/* error.h - the one error convention: return -1, and leave a sentence that a user can act on.
 * Callers add context in front; the outermost one reports it, once. */
#pragma once

#include "campaign/memory.h"

enum error_kind {
    ERROR_SYSTEM,      /* our fault or the machine's */
    ERROR_INVALID,     /* a wrong definition or request */
    ERROR_NOT_FOUND,   /* no such campaign, run or file */
    ERROR_CONFLICT,    /* not possible in the present state */
    ERROR_UNAVAILABLE, /* something that we depend on does not answer; worth trying again */
};

struct error {
    enum error_kind kind;
    char message[1024];
};

/* Each of these evaluates to -1, in a way that static analysis can see. */
#define error_set(...) (error_record(__VA_ARGS__), error_result())
/* Appends ": " and the text for errno. ENOENT gives ERROR_NOT_FOUND, all else ERROR_SYSTEM. */
#define error_errno(...) (error_record_errno(__VA_ARGS__), error_result())
/* Puts the text and ": " before the message. */
#define error_prefix(...) (error_record_prefix(__VA_ARGS__), error_result())

void error_record(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
void error_record_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_record_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline int error_result(void)
{
    return -1;
}

/* In place of `err`, where a failure is of no interest. */
#define IGNORED (&(struct error){0})
