/* remarks.h - what another program said on its standard error, made fit for a message. */
#pragma once

#include "campaign/error.h"

/* Appends the last few lines of `output`, as one line in parentheses, if there are any. */
void remarks_append(struct error *err, const char *output);
