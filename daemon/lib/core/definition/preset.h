/* preset.h - the metrics and checks of a known code, and how a definition takes them over. */
#pragma once

#include "campaign/json.h"
#include "core/syntax/invocation.h"
#include "model/presets.h"

/* Checks a preset's document and returns its normal form, or NULL. */
json_object *preset_normalize(json_object *document, struct error *err);

/* What `preset` names is a file, and no preset of the catalogue. */
bool preset_is_path(const char *name);

/* What a normalised definition, or any of its variants, starts. */
struct invocations definition_invocations(json_object *definition, struct arena *arena);

/* By its name or an alias, in any letter case. Of several, the one for a program that is mentioned
 * wins. NULL, with the known names in the message, if there is none. */
const struct preset *preset_find(const struct preset_catalogue *catalogue, const char *name,
                                 struct invocations invocations, struct error *err);
/* The one that knows a program that is started, or NULL. */
const struct preset *preset_suggest(const struct preset_catalogue *catalogue,
                                    struct invocations invocations);

/* A new definition that has the preset's keys wherever it has none of its own, and shares the nodes
 * of both. Each variant gets its own, since its command says where its output goes. */
json_object *definition_with_preset(json_object *definition, json_object *preset,
                                    struct error *err);
