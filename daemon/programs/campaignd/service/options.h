/* options.h - the daemon's command line and configuration file. */
#pragma once

#include "api/http/tcp.h"
#include "campaign/text.h"

/* The paths are absolute. */
struct options {
    char *state_directory, *work_directory, *socket;
    struct tcp_settings tcp; /* without an address, TCP is off */
    struct strings origins;
    char *backup; /* to restore, instead of serving */
    bool detach;
};

/* Returns 1 if it has answered --help or --version. Free the options even after a failure. */
int options_read(struct options *options, int argc, char **argv, struct error *err);
void options_free(struct options *options);
