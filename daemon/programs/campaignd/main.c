/* campaignd - open the state, serve until told to stop, and leave the jobs running. */
#include "api/api.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/places.h"
#include "loop/log.h"
#include "loop/startup.h"
#include "service/heap.h"
#include "service/options.h"
#include "service/state.h"
#include "service/supervisor.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

/* Work under way may finish, to spare the next start a look-up. None of it has to. */
enum { DRAIN_SECONDS = 3, DRAIN_CHECK_MILLISECONDS = 5 };

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct service {
    struct options options;
    int lock;
    bool owns_socket;
    struct engine engine;
    struct server server;
    struct heap heap;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_timer_t drain;
    double drain_deadline;
};

static void release(struct service *service)
{
    if (service->owns_socket)
        unlink(service->options.socket);
    store_close(service->engine.store);
    lock_release(service->lock);
}

static void check_drained(uv_timer_t *timer)
{
    struct service *service = timer->data;
    if (service->engine.workers.busy && clock_monotonic() < service->drain_deadline)
        return;
    if (service->engine.workers.busy) {
        release(service);
        _exit(EXIT_SUCCESS);
    }
    api_close(&service->server);
    engine_close(&service->engine);
    heap_close(&service->heap);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&service->signals[i], NULL);
    uv_close((uv_handle_t *)timer, NULL);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct service *service = handle->data;
    if (service->engine.stopping)
        return;
    log_line(LOG_INFO, "stopping; jobs go on, and are taken up at the next start");
    supervisor_stopping();
    engine_stop(&service->engine);
    server_stop(&service->server);
    service->drain_deadline = clock_monotonic() + DRAIN_SECONDS;
    uv_timer_start(&service->drain, check_drained, 0, DRAIN_CHECK_MILLISECONDS);
}

static void watch_signals(struct service *service)
{
    /* Under nohup a hang-up is meant to pass us by. */
    bool keeps_hang_ups = signal(SIGHUP, SIG_IGN) != SIG_IGN;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    uv_timer_init(service->engine.loop, &service->drain);
    service->drain.data = service;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(service->engine.loop, &service->signals[i]);
        service->signals[i].data = service;
        if (stop_signals[i] != SIGHUP || keeps_hang_ups)
            uv_signal_start(&service->signals[i], on_signal, stop_signals[i]);
    }
}

static int open_state(struct service *service, struct error *err)
{
    const struct options *options = &service->options;
    const char *agent = arena_keep(&service->options.arena, helper_path("campaign-agent"));
    const char *planner = arena_keep(&service->options.arena, helper_path("campaign-plan"));
    if (!agent || !planner)
        return error_set(err, ERROR_SYSTEM, "%s is missing; install campaignd again",
                         agent ? "campaign-plan" : "campaign-agent");
    service->lock = lock_take(options->state_directory, err);
    if (service->lock < 0 || directory_claim(options->work_directory, err) < 0)
        return -1;
    AUTO_FREE char *database = path_join(options->state_directory, STORE_FILE);
    service->engine = (struct engine){
        .platform = &system_platform,
        .loop = uv_default_loop(),
        .store = store_open(database, err),
        .work_directory = options->work_directory,
        .agent = agent,
        .planner = planner,
    };
    return service->engine.store ? 0 : -1;
}

static int start(struct service *service, struct error *err)
{
    const struct options *options = &service->options;
    int listener = supervisor_socket();
    if ((options->detach && supervisor_detach(err) < 0) || open_state(service, err) < 0)
        return -1;
    if (listener < 0) {
        listener = unix_listen(options->socket, err);
        service->owns_socket = listener >= 0;
    }
    if (listener < 0)
        return -1;
    service->engine.socket = arena_keep(&service->options.arena, unix_path(listener));
    watch_signals(service);
    heap_watch(&service->heap, service->engine.loop);
    service->server = (struct server){.engine = &service->engine,
                                      .state_directory = options->state_directory,
                                      .origins = &options->origins};
    if (api_start(&service->server, listener, err) < 0 ||
        (options->tcp.address && !server_listen(&service->server, &options->tcp, err)) ||
        engine_start(&service->engine, err) < 0)
        return -1;
    log_line(LOG_INFO, "campaignd %s is ready as process %d on %s, with its state in %s",
             CAMPAIGN_VERSION, getpid(),
             service->owns_socket ? options->socket : "the socket from systemd",
             options->state_directory);
    AUTO_FREE char *log = path_join(options->state_directory, "campaignd.log");
    return supervisor_ready(log, err);
}

static int serve(struct service *service, struct error *err)
{
    if (start(service, err) < 0)
        return -1;
    uv_run(service->engine.loop, UV_RUN_DEFAULT);
    uv_loop_close(service->engine.loop);
    return 0;
}

static int restore(struct service *service, struct error *err)
{
    const struct options *options = &service->options;
    service->lock = lock_take(options->state_directory, err);
    if (service->lock < 0 || restore_backup(options->backup, options->state_directory, err) < 0)
        return error_prefix(err, "cannot restore %s", options->backup);
    return 0;
}

int main(int argc, char **argv)
{
    static struct service service = {.lock = -1};
    struct error err;
    int status = EXIT_SUCCESS;
    int parsed = options_read(&service.options, argc, argv, &err);
    if (parsed < 0) {
        fprintf(stderr, "campaignd: %s\n", err.message);
        status = EXIT_USAGE;
    } else if (parsed == 0 && (service.options.backup ? restore : serve)(&service, &err) < 0) {
        log_line(LOG_ERR, "%s", err.message);
        status = EXIT_FAILURE;
    }
    release(&service);
    strings_free(&service.options.origins);
    arena_free(&service.options.arena);
    return status;
}
