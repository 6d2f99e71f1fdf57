/* etag.h - entity tags. Each is a hash of the reply, so it holds across restarts and restores. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { ETAG_DIGITS = 32 };

struct etag {
    char text[ETAG_DIGITS + sizeof "\"\""];
};

struct etag etag_of(const char *bytes, size_t length);
/* `header` is an If-None-Match, or NULL. */
bool etag_matches(const struct etag *etag, const char *header);
