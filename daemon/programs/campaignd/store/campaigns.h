/* campaigns.h - campaigns, with their tags and warnings. */
#pragma once

#include "core/decisions/states.h"
#include "model/stored.h"
#include "store/experiments.h"

#define AUTO_CAMPAIGN __attribute__((cleanup(campaign_clear)))
void campaign_clear(struct campaign *campaign);

/* Reads scheduler, directory, seed, created and settings, and returns the new id. */
int64_t store_add_campaign(struct store *store, const struct campaign *campaign,
                           struct revision_key revision, const char *idempotency_key,
                           const struct inheritance *inheritance);
bool store_campaign(struct store *store, int64_t id, struct campaign *campaign);
/* Writes state, reason, started and ended, and moves the generation on. */
void store_save_campaign(struct store *store, struct campaign *campaign);
/* Moves the generation on, after a change to one of its parts. */
void store_touch_campaign(struct store *store, int64_t id);
void store_save_settings(struct store *store, const struct campaign *campaign);
/* Its campaign file before --set and further values, as JSON; NULL if that is not known. */
void store_set_written(struct store *store, int64_t id, const char *written);
char *store_written(struct store *store, int64_t id);
/* The oldest campaign whose end `notify` has yet to tell of, and whose jobs are gone. */
int64_t store_next_notice(struct store *store);
/* Of the end at this moment: the campaign may have been reopened since. */
void store_notice_given(struct store *store, int64_t id, double ended);
void store_delete_campaign(struct store *store, int64_t id);
struct inheritance store_inheritance(struct store *store, struct arena *arena, int64_t id);

/* Fields that are NULL or 0 match every campaign. */
struct campaign_filter {
    const char *experiment, *state, *tag;
    const char *search; /* its number, or in any case a part of its experiment's name or a tag */
    double created_since, created_by;
    int64_t before;
};

/* The newest that matches, or 0. */
int64_t store_find_campaign(struct store *store, const struct campaign_filter *filter);
int64_t store_campaign_with_key(struct store *store, const char *idempotency_key);
/* The first after `after` that was submitted --against this baseline, or 0. */
int64_t store_next_rematch(struct store *store, int64_t baseline, int64_t after);
/* The oldest queued or running campaign with an id above `after`, or 0. */
int64_t store_next_going_campaign(struct store *store, int64_t after);

void store_set_tag(struct store *store, int64_t campaign, const char *tag, bool present);
struct texts store_tags(struct store *store, struct arena *arena, int64_t campaign);

enum { WHOLE_CAMPAIGN = -1, EVERY_CONFIGURATION = -2 };

/* A configuration keeps only its first warning with each code. */
void store_add_warning(struct store *store, int64_t campaign, int configuration, const char *code,
                       const char *message);
void store_drop_warnings(struct store *store, int64_t campaign, const char *code);
void store_drop_configuration_warnings(struct store *store, int64_t campaign, int configuration);
/* Those of one position, of the WHOLE_CAMPAIGN, or all of them for EVERY_CONFIGURATION. */
struct warning_list store_warnings(struct store *store, struct arena *arena, int64_t campaign,
                                   int configuration);

/* The next campaign after `after` that ended by that moment and whose jobs are gone, or 0. */
int64_t store_next_ended_campaign(struct store *store, int64_t after, double ended_by);
/* The files of the campaign's jobs up to this one are pruned. */
void store_set_pruned_job(struct store *store, int64_t campaign, int job);
int store_pruned_job(struct store *store, int64_t campaign);
