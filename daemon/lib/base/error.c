#include "campaign/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause)
{
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %.*s",
             (int)(sizeof err->message - used), cause);
}

void error_record(struct error *err, enum error_kind kind, const char *format, ...)
{
    FORMAT_INTO(err->message, format);
    err->kind = kind;
}

void error_record_errno(struct error *err, const char *format, ...)
{
    int number = errno;
    char buffer[128];
    FORMAT_INTO(err->message, format);
    append_cause(err, strerror_r(number, buffer, sizeof buffer));
    err->kind = number == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM;
}

void error_record_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    FORMAT_INTO(err->message, format);
    append_cause(err, cause.message);
}
