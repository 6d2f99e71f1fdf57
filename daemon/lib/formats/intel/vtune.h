/* vtune.h - read a VTune workload (collection.cfg), project or result. */
#pragma once

#include "formats/import.h"

/* A damaged file is claimed too, as are those of Advisor and Inspector, for a message. */
bool vtune_recognizes(const struct import *import);
/* The equal campaign, as a document, or NULL. For a file in a result directory, it also reads the
 * others there. */
json_object *vtune_read(const struct import *import, struct error *err);
