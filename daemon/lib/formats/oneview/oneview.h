/* oneview.h - read a MAQAO ONE View configuration: Lua, JSON, or a report's table. */
#pragma once

#include "formats/common/input.h"

enum source_form { FORM_NONE, FORM_LUA, FORM_JSON, FORM_MARKDOWN, FORM_TABBED, FORM_HTML };

/* For JSON and HTML, `start` is where the settings begin. */
enum source_form oneview_form(const char *text, const char **start);
/* By content. A damaged file is claimed too, so that the message can name its line. */
bool oneview_recognizes(const struct import *import);

/* Whether KEY=VALUE has a key of ONE View that a campaign lacks. oneview_read applies those. */
bool oneview_takes_override(const char *assignment);

/* The equal campaign, as a document (core/definition/document.h). What does not carry over is named
 * in `import->warnings`. NULL on failure. */
json_object *oneview_read(const struct import *import, struct error *err);
