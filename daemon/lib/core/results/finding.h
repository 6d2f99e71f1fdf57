/* finding.h - a reply's answer, in one or two plain sentences. Each function reads the reply as
 * docs/openapi.json describes it, and the caller frees the text. */
#pragma once

#include "campaign/json.h"

char *finding_of_results(json_object *results);
char *finding_of_comparison(json_object *comparison);
char *finding_of_history(json_object *history);
