/* log.h - the daemon's messages: one line each on standard error, with a syslog priority for
 * journald and a time for anyone else. */
#pragma once

#include "campaign/memory.h"

#include <syslog.h>

/* `priority` is LOG_ERR, LOG_WARNING or LOG_INFO. */
void log_line(int priority, const char *format, ...) PRINTF_LIKE(2);
