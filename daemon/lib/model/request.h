/* request.h - what a job asks of its scheduler, and what there is to be had. */
#pragma once

#include "model/record.h"

/* A scheduler that allocates no nodes gets only the script, its sizes and `base`. An empty text
 * counts as none. Start one as BLANK(resource_request), since 0 is an amount of memory. */
#define RESOURCE_REQUEST(F)                                                                        \
    F(INT, nodes, OPTIONAL)                                                                        \
    F(INT, cpus_per_node, OPTIONAL, "Steps divide them into ranks and threads.")                   \
    F(BOOL, one_thread_per_core, OPTIONAL, "Whether cpus_per_node counts whole cores.")            \
    F(POSITIVE, time, OPTIONAL, "The time limit, in seconds.")                                     \
    F(INT64, gpus_per_node, OPTIONAL)                                                              \
    F(TEXT, partition, OPTIONAL)                                                                   \
    F(MAYBE, exclusive, OPTIONAL, "Whether the job takes whole nodes.")                            \
    F(TEXT, account, OPTIONAL)                                                                     \
    F(TEXT, qos, OPTIONAL)                                                                         \
    F(TEXT, constraint, OPTIONAL)                                                                  \
    F(TEXT, reservation, OPTIONAL)                                                                 \
    F(TEXT, exclude, OPTIONAL, "Nodes to avoid, joined with commas.")                              \
    F(INT64, memory, OPTIONAL, "MiB per node; 0 for all of it.", .unset = -1)                      \
    F(TEXTS, options, OPTIONAL, "Further options for the command that submits the job.")           \
    F(TEXT, base, OPTIONAL, "With options or a script, the directory in which the job starts.")    \
    F(TEXT, script, OPTIONAL, "The text of the user's job script.")                                \
    F(INT, ranks, OPTIONAL, "Only with a script, which sees it in the scheduler's variables.")     \
    F(INT, ranks_per_node, OPTIONAL, "Only with a script.")                                        \
    F(INT, threads, OPTIONAL, "Only with a script.")                                               \
    F(BOOL, working_nodes_only, INTERNAL) /* for a check: nodes that are down do not count */
RECORD(resource_request, RESOURCE_REQUEST, "What a job asks of the scheduler.");

#define SITE(F)                                                                                    \
    F(TEXT, partition, NULLABLE, "The one that was asked for, or the default; none locally.")      \
    F(INT, nodes, REQUIRED)                                                                        \
    F(INT, cores_per_node, REQUIRED)                                                               \
    F(INT, cpus_per_node, REQUIRED, "Hardware threads.")                                           \
    F(INT, gpus_per_node, REQUIRED)                                                                \
    F(NUMBER, max_time, NULLABLE, "Seconds; infinite without a limit.")
RECORD(site, SITE, "The nodes that a request may use. The sizes are those of the largest.");
