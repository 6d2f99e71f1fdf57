/* slurm_call.h - one exchange with campaign-slurm, which lives for just that long.
 * The call goes to its standard input and the reply comes from its standard output, both as JSON.
 *
 *   "call"     with                                      reply
 *   hello                                                {}, once libslurm has started
 *   inventory  reservations (whether they are wanted)    see cluster.h
 *   test       request                                   {}
 *   submit     request, key, name, directory, agent,     id, blocked
 *              environment (a list)
 *   list                                                 jobs (see queue.h)
 *   kill       id                                        {}
 *
 * A failure is {"fault": NAME, "message": TEXT}. A call may hold secrets; a reply never does. */
#pragma once

#include "schedulers/fault.h"

/* Gives the caller a reply, or leaves a message. Never returns FAULT_LIMIT. */
enum fault slurm_call(json_object *call, json_object **reply, struct error *err);
