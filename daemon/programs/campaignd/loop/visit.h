/* visit.h - one look at a submitted job's directory: update its control file, withdraw
 * it if asked, read its journal, and end it if it is over.
 * Its work is planned again only after its claim is taken or its agent is told to stop, and its
 * journal is never read after that. So each run counts once. */
#pragma once

#include "loop/driver.h"

void visit_begin(struct driver *driver);
