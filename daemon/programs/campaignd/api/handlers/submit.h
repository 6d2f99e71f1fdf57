/* submit.h - the parts of a submission that the doctor's routes share. */
#pragma once

#include "api/http/request.h"
#include "model/plan.h"

/* Takes a submission, which lasts as long as the request, on to its reply. */
int submit(struct request *request, const struct submission *submission, bool import,
           struct error *err);
/* Checks the environment of a body, or gives it the daemon's. */
int settle_environment(struct arena *arena, struct named_text_list *environment, struct error *err);
/* From the body and the query. If the body is the file itself, `source` points at it. */
int submission_read(struct request *request, struct submission *submission, struct error *err);
