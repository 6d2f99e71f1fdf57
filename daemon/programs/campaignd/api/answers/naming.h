/* naming.h - find campaigns, configurations and runs by what users call them. */
#pragma once

#include "api/http/request.h"
#include "store/runs.h"

/* A number, `last`, NAME, NAME@previous, NAME@AGE or NAME@TAG. */
int campaign_named(struct store *store, const char *name, int64_t *id, struct error *err);

/* Marks, by position, the configurations of the request's campaign that `name` stands for: a
 * name, a key or some terms of one. The caller frees `*chosen`, which is NULL without a name. */
int configurations_named(struct request *request, const char *name, bool **chosen,
                         struct error *err);
/* The same for any campaign. After a failure none is marked. */
int configurations_among(struct store *store, int64_t campaign, const char *name, bool **chosen,
                         struct error *err);

/* Checks that the campaign has this metric. NULL becomes its primary one. */
int metric_named(const struct campaign *campaign, const char **name, struct error *err);
/* The same, where a family will do too. */
int metric_or_family_named(const struct campaign *campaign, const char **name, struct error *err);

/* Reads it into the request's arena. */
int run_named(struct request *request, const char *name, struct run *run, struct error *err);
/* Fails if the files of this job of the request's campaign have been pruned. */
int check_unpruned(struct request *request, int job, struct error *err);
