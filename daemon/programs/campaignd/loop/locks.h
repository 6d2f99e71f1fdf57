/* locks.h - keep apart the jobs that would share a result file (launch/result_files.h).
 * A job holds its files from the moment that it is planned to its end. A campaign that has to wait
 * reserves the files that it waits for against younger ones, so its turn comes. All this follows
 * from the database, and is put together again after a restart. */
#pragma once

#include "launch/result_files.h"
#include "store/campaigns.h"

TABLE_OF(lock_holders, struct campaign_locks);
TABLE_OF(file_locks, struct file_lock);

/* Starts as {0}. */
struct locks {
    struct lock_holders campaigns; /* by id */
    struct file_locks files;       /* by path */
    struct text_set wildcards;     /* those among them */
    int waiting;                   /* campaigns */
    bool freed;                    /* something that one of them may wait for */
};

void locks_close(struct locks *locks);

/* Within a transaction, before the calls below: reads the campaign's files, unless they are known.
 */
void locks_load(struct locks *locks, struct store *store, const struct campaign *campaign);
/* Has them read again, since it has gained configurations. */
void locks_outdate(struct locks *locks, int64_t campaign);
/* Forgets them, unless the campaign holds or reserves any. */
void locks_unload(struct locks *locks, int64_t campaign);

/* Whether a job of this group has to wait. The first group that does becomes the campaign's wait.
 */
bool locks_hold_back(struct locks *locks, int64_t campaign, int group);
bool locks_is_waiting(const struct locks *locks, int64_t campaign);
void locks_stop_waiting(struct locks *locks, int64_t campaign);

void locks_take(struct locks *locks, int64_t campaign, int job, int group);
void locks_release(struct locks *locks, int64_t campaign, int job);

/* Why the campaign's next job waits, or NULL. The caller frees it. */
char *locks_describe_wait(const struct locks *locks, int64_t campaign);
/* The same for a new campaign with these files. */
char *locks_describe_clash(const struct locks *locks, struct result_file_list files);
