/* detour.h - find a way for a configuration's runs to the copies of what has changed. */
#pragma once

#include "agent/identity/ledger.h"

/* Whether a file with this role in its pin, and that one in a run, is known to be no output. */
bool role_is_settled(enum role pinned, enum role in_run);
/* An argument that differs may yet prove to be an output, so it has not changed until then. */
bool dependency_has_changed(struct ledger *ledger, const struct dependency *dependency);

/* Finds the dependencies: in place if none with a copy has changed, else by way of the best
 * detour that there is, which it sets. Fails only if the mirror cannot be written. */
int detour_choose(struct ledger *ledger, const struct spec *spec, const struct launch *launch,
                  struct detour *detour, struct dependencies *found, struct error *err);
