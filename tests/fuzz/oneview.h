/* oneview.h - the body of a target for some forms of ONE View's files. */
#pragma once

#include "fuzz_import.h"

#include "formats/oneview/oneview.h"

/* Input of another form is turned down, so that each target keeps to its reader. */
static inline int fuzz_oneview(const uint8_t *data, size_t size, enum source_form first,
                               enum source_form last)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    const char *start = NULL;
    enum source_form form = oneview_form(text, &start);
    return form >= first && form <= last ? fuzz_import(data, size, oneview_read) : -1;
}
