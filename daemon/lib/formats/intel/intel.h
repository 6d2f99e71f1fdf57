/* intel.h - read the files of Intel's tools. Each gives the equal campaign as a document, or NULL.
 */
#pragma once

#include "formats/common/input.h"

/* VTune's workload (collection.cfg), project or result. A damaged file is claimed too, as are those
 * of Advisor and Inspector, for a message. Of a result directory, the other files are read too. */
bool vtune_recognizes(const struct import *import);
json_object *vtune_read(const struct import *import, struct error *err);

/* The Trace Collector's protocol (.prot) or configuration (VT_CONFIG), which may name no program.
 */
bool itc_recognizes(const struct import *import);
json_object *itc_read(const struct import *import, struct error *err);
