/* options.h - the daemon's command line and configuration file. */
#pragma once

#include "api/http/sockets.h"
#include "campaign/arena.h"
#include "campaign/text.h"

/* The paths are absolute. */
struct options {
    struct arena arena; /* holds the texts */
    const char *state_directory, *work_directory, *socket;
    struct tcp_settings tcp; /* without an address, TCP is off */
    struct strings origins;
    const char *backup; /* to restore, instead of serving */
    bool detach;
};

/* Returns 1 if it has answered --help or --version. Free the arena and the origins in any case. */
int options_read(struct options *options, int argc, char **argv, struct error *err);
