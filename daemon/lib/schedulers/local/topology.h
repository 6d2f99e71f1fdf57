/* topology.h - the processors of this machine that we may use. */
#pragma once

#include "campaign/error.h"

struct topology {
    int cores;
    int cpus; /* hardware threads */
};

#define TOPOLOGY_DIRECTORY "/sys/devices/system/cpu"

/* Counts within our affinity mask. A CPU that `directory` does not describe is a whole core. */
int topology_read(const char *directory, struct topology *topology, struct error *err);
