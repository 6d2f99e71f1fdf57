/* local.h - jobs on this machine. Each is a detached agent or job script, and its id is that
 * process's identity, so a restarted daemon finds it again and never mistakes another process for
 * it. */
#pragma once

#include "schedulers/backend.h"

extern const struct backend local_backend;
