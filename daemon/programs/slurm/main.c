/* campaign-slurm - the only program that links libslurm. It answers one call of
 * backends/slurm_call.h and exits, unless libslurm has exited for it. */
#include "slurm/inventory.h"
#include "slurm/jobs.h"
#include "slurm/submit.h"
#include "schedulers/slurm_conf.h"
#include "campaign/files.h"

#include <fcntl.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CALL_BYTES = 64 * 1024 * 1024 };

static enum fault greet(json_object *call, json_object *reply, struct error *err)
{
    (void)call;
    (void)reply;
    (void)err;
    return FAULT_NONE;
}

static const struct {
    const char *name;
    enum fault (*answer)(json_object *call, json_object *reply, struct error *err);
} calls[] = {
    {"hello", greet},       {"inventory", inventory_load}, {"test", submit_test},
    {"submit", submit_job}, {"list", jobs_list},           {"kill", jobs_kill},
};

static json_object *read_call(struct error *err)
{
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, MOST_CALL_BYTES, &input) < 0) {
        error_record_errno(err, "cannot read the call");
        return NULL;
    }
    return json_parse(input.data, input.length, err);
}

static int start_libslurm(struct error *err)
{
    AUTO_FREE char *conf = xstrdup(slurm_conf_find(err));
    if (!conf)
        return -1;
    /* Plugins look for their own files beside the one that the variable names. */
    setenv("SLURM_CONF", conf, 1);
    slurm_init(conf);
    return 0;
}

static enum fault answer(json_object *reply, struct error *err)
{
    AUTO_JSON json_object *call = read_call(err);
    if (!call)
        return FAULT_REFUSED;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (string_equals(field_text(call, "call"), calls[i].name))
            return start_libslurm(err) < 0 ? FAULT_UNREACHABLE : calls[i].answer(call, reply, err);
    error_record(err, ERROR_INVALID,
                 "campaign-slurm " CAMPAIGN_VERSION " does not know this call; restart campaignd");
    return FAULT_UNREACHABLE;
}

static int print_version(void)
{
    printf("campaign-slurm %s, built for Slurm %d.%02d\n", CAMPAIGN_VERSION,
           SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER), SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER));
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return print_version();
    if (argc > 1 || isatty(STDIN_FILENO)) {
        fputs("campaign-slurm is run by campaignd, which sends it a call as JSON.\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    /* Whatever libslurm or a site's plugin prints must not mix with the reply. */
    AUTO_CLOSE int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    struct error err;
    AUTO_JSON json_object *reply = json_object_new_object();
    enum fault fault = answer(reply, &err);
    if (fault != FAULT_NONE) {
        put_text(reply, "fault", fault_names[fault]);
        put_text(reply, "message", err.message);
    }
    const char *line = json_dump(reply);
    return write_all(output, line, strlen(line)) < 0;
}
