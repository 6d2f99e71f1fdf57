/* itc.h - read the Intel Trace Collector's protocol (.prot) or configuration (VT_CONFIG). */
#pragma once

#include "formats/import.h"

bool itc_recognizes(const struct import *import);
/* The equal campaign, as a document, or NULL. It has no command if the file names no program. */
json_object *itc_read(const struct import *import, struct error *err);
