#include "loop/log.h"

#include "campaign/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The variable is inherited, so it counts only if it names our own standard error. */
static bool goes_to_journal(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) < 0)
        return false;
    AUTO_FREE char *ours =
        xformat("%llu:%llu", (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
    return string_equals(getenv("JOURNAL_STREAM"), ours);
}

void log_line(int priority, const char *format, ...)
{
    char message[2048];
    FORMAT_INTO(message, format);
    /* Users' text must not start a line, or a priority, of its own. */
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';

    if (goes_to_journal()) {
        fprintf(stderr, "<%d>%s\n", priority, message);
        return;
    }
    char moment[32];
    struct tm parts;
    strftime(moment, sizeof moment, "%Y-%m-%dT%H:%M:%S%z",
             localtime_r(&(time_t){time(NULL)}, &parts));
    const char *level = priority == LOG_ERR       ? "error: "
                        : priority == LOG_WARNING ? "warning: "
                                                  : "";
    fprintf(stderr, "%s %s%s\n", moment, level, message);
}
