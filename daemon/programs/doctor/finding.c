#include "doctor/checks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void finding_add(const struct examination *examination, const char *name, enum health health,
                 const char *remedy, const char *format, ...)
{
    static const char *const statuses[] = {"ok", "absent", "warning", "fault"};
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    json_object *finding = list_add(examination->findings, json_object_new_object());
    put_text(finding, "name", name);
    put_text(finding, "status", statuses[health]);
    put_text(finding, "message", message);
    put_text(finding, "remedy", remedy);
}

void finding_add_error(const struct examination *examination, const char *name, enum health health,
                       const char *remedy, const struct error *err)
{
    const char *split = strstr(err->message, "; ");
    finding_add(examination, name, health, split ? split + 2 : remedy, "%.*s",
                (int)(split ? (size_t)(split - err->message) : strlen(err->message)), err->message);
}
