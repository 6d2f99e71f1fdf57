/* tcp.h - bind a TCP address. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>

struct tcp_settings {
    char *address;           /* HOST:PORT or [HOST]:PORT */
    char *certificate, *key; /* paths; both or neither */
    bool allow_plain;        /* without TLS, even beyond loopback */
};

int tcp_check_address(const char *address, struct error *err);
/* Returns a listening socket, and a URL for the caller to free. Blocks if HOST is a name. */
int tcp_listen(const struct tcp_settings *settings, char **url, struct error *err);
