/* words.h - split a line as Intel's tools do. */
#pragma once

#include "campaign/text.h"

/* Only double quotes count: a backslash is an ordinary character, as in Windows paths.
 * Returns false if a quote is never closed. */
bool words_split(const char *line, struct strings *words);
