/* observer.h - see which files are opened during a run, by inotify, at no cost to the run.
 * It cannot tell who opens them, and sees this node alone. */
#pragma once

#include "identity/dependencies.h"

/* Starts as {.fd = -1}. */
struct observer {
    int fd;
    struct string_lists paths; /* those that each of inotify's descriptors stands for */
};

/* Forgets what has been opened so far. */
void observer_begin(struct observer *observer);
/* Returns false if the file is there but cannot be observed. */
bool observer_add(struct observer *observer, const char *path);
/* Adds those that have been opened since observer_begin. */
void observer_end(struct observer *observer, struct text_set *opened);

/* Lends the user's programs, scripts and libraries below a directory, the nearest first. */
const struct strings *observer_candidates(struct finder *finder, const char *directory);
