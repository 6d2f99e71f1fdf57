/* hostfile.h - count the machines in an MPI hostfile. */
#pragma once

#include "campaign/error.h"
#include "model/request.h"

/* Reads "HOST slots=N", "HOST:N" and repeated lines. Sets the number of nodes, and their size
 * where the file gives one. */
int hostfile_read(const char *text, struct site *site, struct error *err);
