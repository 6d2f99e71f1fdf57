/* import.h - read any tool's file as a campaign's document (core/definition/document.h). */
#pragma once

#include "formats/common/input.h"

/* Tells the format by the content, and returns the normalised definition with its paths mapped.
 * NULL on failure. */
json_object *import_read(const struct import *import, enum import_format *format,
                         struct error *err);
