/* sockets.h - bind the Unix socket, and TCP addresses. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>

/* Binds a private socket, replacing one that nobody listens on. Returns it, or -1. */
int unix_listen(const char *path, struct error *err);
/* The path of a listening socket, whoever opened it. The caller frees it. */
char *unix_path(int listener);

struct tcp_settings {
    const char *address;           /* HOST:PORT or [HOST]:PORT */
    const char *certificate, *key; /* paths; both or neither */
    bool allow_plain;              /* without TLS, even beyond loopback */
};

int tcp_check_address(const char *address, struct error *err);
/* Returns a listening socket, and a URL for the caller to free. Blocks if HOST is a name. */
int tcp_listen(const struct tcp_settings *settings, char **url, struct error *err);
