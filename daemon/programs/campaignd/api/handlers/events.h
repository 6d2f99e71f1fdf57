/* events.h - streams of server-sent events: each client's way through the feed. */
#pragma once

#include <stdint.h>

/* As the store's watcher, whose listener is the server. */
void events_on_change(void *listener, int64_t campaign);
