#include "agent/job/setup.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "agent/job/script.h"
#include "agent/process/keeper.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/process.h"
#include "launch/checks.h"
#include "launch/spec.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A report is a struct limits, then the environment as it lies in memory. */
int setup_report(const char *path)
{
    struct limits limits = limits_current();
    AUTO_TEXT struct text report = {0};
    text_append_bytes(&report, (const char *)&limits, sizeof limits);
    for (char **entry = environ; *entry; entry++)
        text_append_bytes(&report, *entry, strlen(*entry) + 1);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (fd >= 0 && write_all(fd, report.data, report.length) == 0)
        return 0;
    perror("campaign-agent: cannot hand over the environment");
    return 1;
}

static void adopt_limits(struct setup *setup, const char *report)
{
    struct limits own = limits_current();
    memcpy(&setup->limits, report, sizeof setup->limits);
    for (int i = 0; i < RLIM_NLIMITS; i++)
        if (own.resources[i].rlim_cur != setup->limits.resources[i].rlim_cur ||
            own.resources[i].rlim_max != setup->limits.resources[i].rlim_max)
            setup->limits.changed |= 1U << i;
}

static void adopt_variable(struct setup *setup, const char *entry)
{
    static const char *const shell_owned[] = {"_", "PWD", "OLDPWD", "SHLVL"};
    AUTO_FREE char *name = xstrndup(entry, strcspn(entry, "="));
    if (!entry[strlen(name)] || string_index(name, shell_owned, COUNT_OF(shell_owned)) >= 0)
        return;
    strings_add(&setup->environment, entry);
    if (!string_equals(getenv(name), entry + strlen(name) + 1) &&
        !string_starts(name, "BASH_FUNC_"))
        strings_add(&setup->changed, name);
}

static bool adopt_report(struct setup *setup, int fd)
{
    AUTO_TEXT struct text report = {0};
    if (read_all(fd, SIZE_MAX, &report) < 0 || report.length < sizeof setup->limits)
        return false;
    adopt_limits(setup, report.data);
    for (size_t at = sizeof setup->limits; at < report.length; at += strlen(report.data + at) + 1)
        adopt_variable(setup, report.data + at);
    return true;
}

static char *explain(const struct ending *ending)
{
    if (ending->kind == ENDED_UNSTARTED || ending->kind == ENDED_FLOOD || ending->fatal)
        return xformat("`setup` could not run: %s", ending->cause.message);
    if (ending->kind != ENDED_BY_ITSELF)
        return xformat("`setup` was cut short");
    if (ending->status == 0)
        return xformat("`setup` ended without handing over its environment; take `exec` out of it");
    AUTO_FREE char *status = process_describe_status(ending->status);
    return xformat("`setup` failed with %s", status);
}

static void perform(struct job *job, struct setup *setup)
{
    /* The environment holds secrets, so it comes back through memory and not through a file. */
    AUTO_CLOSE int report = memfd_create("report", MFD_CLOEXEC);
    AUTO_FREE char *path = xformat("/proc/%d/fd/%d", (int)getpid(), report);
    AUTO_FREE char *script =
        script_for_setup(setup->text, (char *[]){job->executable, "report", path, NULL});
    struct log *log = &job->journal.messages;
    struct task task = {.spawn = {.path = SHELL_PATH,
                                  .argv = (char *[]){SHELL_PATH, "-c", script, "setup", NULL},
                                  .environment = environ,
                                  .directory = setup->directory,
                                  .limits = &job->limits},
                        .output = log,
                        .errors = log};
    journal_sync_before(&job->journal, 0);
    log_refresh(log);
    int64_t offset = log->size;
    struct ending ending;
    keeper_run(&job->supervisor, &task, log, &ending);
    setup->ending = ending.kind;
    if (ending.fatal)
        job_fail(job, &ending.cause);
    else if (ending.kind == ENDED_BY_ITSELF && ending.status == 0 && adopt_report(setup, report))
        return;
    if (job_was_signalled(job, &ending))
        setup->ending = ENDED_SIGNAL;
    setup->failure = explain(&ending);
    setup->output = excerpt_tail(log_since(log, offset));
}

static const struct setup *obtain(struct job *job, const char *text, const char *directory)
{
    for (const struct setup *known = job->setups; known; known = known->next)
        if (string_equals(known->text, text) &&
            (!text || string_equals(known->directory, directory)))
            return known;
    struct setup *setup = xcalloc(1, sizeof *setup);
    *setup = (struct setup){.next = job->setups,
                            .text = xstrdup(text),
                            .directory = xstrdup(directory),
                            .limits = job->limits};
    job->setups = setup;
    if (!text) {
        strings_add_all(&setup->environment, environ);
        return setup;
    }
    setup->began = clock_now();
    perform(job, setup);
    setup->ended = clock_now();
    return setup;
}

char *setup_directory(json_object *spec, struct error *err)
{
    return spec_home(VIEW(spec, spec), err);
}

const struct setup *setup_obtain(struct job *job, json_object *spec, struct error *err)
{
    const char *source = field_text(spec, "setup");
    if (!source)
        return obtain(job, NULL, NULL);
    struct bindings bindings = {.values = field(spec, "values")};
    AUTO_FREE char *text = placeholder_expand(source, TEXT_SHELL, &bindings, err);
    AUTO_FREE char *directory = setup_directory(spec, err);
    if (!text || !directory || check_directory(directory, err) < 0)
        return NULL;
    return obtain(job, text, directory);
}

bool setup_was_cut(const struct setup *setup)
{
    return setup->ending != ENDED_BY_ITSELF && setup->ending != ENDED_UNSTARTED &&
           setup->ending != ENDED_FLOOD;
}

void setup_destroy_all(struct setup *first)
{
    while (first) {
        struct setup *setup = first;
        first = setup->next;
        free(setup->text);
        free(setup->directory);
        strings_free(&setup->environment);
        strings_free(&setup->changed);
        free(setup->failure);
        free(setup->output);
        free(setup);
    }
}
