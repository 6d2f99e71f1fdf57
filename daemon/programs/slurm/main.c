/* campaign-slurm - the only program that links libslurm. It answers one call of
 * schedulers/slurm/protocol.h and exits, unless libslurm has exited for it. */
#include "slurm/calls.h"

#include "campaign/files.h"
#include "schedulers/slurm/conf.h"

#include <fcntl.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CALL_BYTES = 64 * 1024 * 1024 };

static slurm_answer *const answers[CALL_COUNT] = {
    [CALL_INVENTORY] = inventory_load, [CALL_TEST] = submit_test, [CALL_SUBMIT] = submit_job,
    [CALL_LIST] = jobs_list,           [CALL_KILL] = jobs_kill,
};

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

static enum fault answer(struct slurm_exchange *exchange, struct error *err)
{
    struct slurm_call *call = &exchange->call;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, MOST_CALL_BYTES, &input) < 0) {
        error_record_errno(err, "cannot read the call");
        return FAULT_REFUSED;
    }
    if (record_parse(slurm_call, call, input.data, exchange->arena, err) < 0 ||
        (!call->request && (call->call == CALL_TEST || call->call == CALL_SUBMIT))) {
        error_record(err, ERROR_INVALID,
                     "campaign-slurm " CAMPAIGN_VERSION
                     " does not know this call; restart campaignd");
        return FAULT_UNREACHABLE;
    }
    if (start_libslurm(err) < 0)
        return FAULT_UNREACHABLE;
    return call->call == CALL_HELLO ? FAULT_NONE : answers[call->call](exchange, err);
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
    AUTO_ARENA struct arena arena = {0};
    struct slurm_exchange exchange = {.arena = &arena};
    exchange.reply.fault = answer(&exchange, &err);
    exchange.reply.message = exchange.reply.fault ? err.message : NULL;
    AUTO_FREE char *line = record_dump(slurm_reply, &exchange.reply);
    return write_all(output, line, strlen(line)) < 0;
}
