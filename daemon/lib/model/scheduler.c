#include "model/scheduler.h"

#include <assert.h>
#include <string.h>

enum { MOST_SCHEDULERS = 16 };

const struct scheduler *schedulers[MOST_SCHEDULERS + 1];
const char *scheduler_names[MOST_SCHEDULERS + 2] = {"auto"};

void scheduler_register(const struct scheduler *scheduler)
{
    static size_t count;
    assert(count < MOST_SCHEDULERS && !scheduler_find(scheduler->name));
    size_t at = count++;
    for (; at > 0 && schedulers[at - 1]->order > scheduler->order; at--)
        schedulers[at] = schedulers[at - 1];
    schedulers[at] = scheduler;
    for (; at < count; at++)
        scheduler_names[at + 1] = schedulers[at]->name;
}

const struct scheduler *scheduler_find(const char *name)
{
    FOR_EACH_SCHEDULER (each)
        if (string_equals(name, (*each)->name))
            return *each;
    return NULL;
}

bool scheduler_allocates(const char *name)
{
    const struct scheduler *scheduler = scheduler_find(name);
    return scheduler && scheduler->allocates;
}

const struct scheduler *scheduler_first(bool allocates)
{
    FOR_EACH_SCHEDULER (each)
        if ((*each)->allocates == allocates)
            return *each;
    return NULL;
}

struct scheduler_choice scheduler_choose(void)
{
    struct scheduler_choice choice = {0};
    FOR_EACH_SCHEDULER (each)
        if ((*each)->detect && !choice.scheduler)
            (*each)->detect(*each, &choice);
    if (!choice.scheduler)
        choice.scheduler = scheduler_first(false);
    return choice;
}

static const char *value_of(const struct scheduler *scheduler, char *const *environment,
                            enum job_variable variable)
{
    const char *name = scheduler->agent ? scheduler->agent->variables[variable] : NULL;
    return name ? environment_get(environment, name) : NULL;
}

const struct scheduler *scheduler_around(char *const *environment)
{
    FOR_EACH_SCHEDULER (each)
        if (value_of(*each, environment, VARIABLE_JOB))
            return *each;
    return NULL;
}

const char *scheduler_variable(char *const *environment, enum job_variable variable)
{
    FOR_EACH_SCHEDULER (each)
        if (value_of(*each, environment, variable))
            return value_of(*each, environment, variable);
    return NULL;
}

const struct mishap *scheduler_mishap(const struct scheduler *scheduler, const char *state,
                                      const char *log)
{
    const struct mishap *first = scheduler ? scheduler->daemon->mishaps : NULL;
    for (const struct mishap *each = first; each && each->state; each++)
        if (string_equals(state, each->state) || (log && each->log && strstr(log, each->log)))
            return each;
    return NULL;
}
