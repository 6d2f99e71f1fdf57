#include "unit.h"

#include "campaign/files.h"
#include "cluster.h"
#include "machine.h"
#include "store/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_EVENTS = 1024, ENDLESS_SECONDS = 20000, ENDLESS_STEPS = 2000000 };

struct machine machine;

enum owner { WORLD, TIMER, TASK };

static struct event {
    double due;
    enum owner owner;
    void (*act)(void *data);
    void *data;
} events[MOST_EVENTS];
static size_t event_count;

static uint64_t first_seed, random_state;
static double lasts_until[FAULT_COUNT];
static bool daemon_is_up;

struct image {
    unsigned char *bytes;
    sqlite3_int64 size;
};

static struct store *database;
static struct image blank, synced;
static enum durability present_durability;
static int changes_before;

void machine_fail(const char *condition, const char *file, int line)
{
    fail_msg("%s:%d: not so at %.3f s: %s\nFor its trace, set CAMPAIGN_SCHEDULE=%llu", file, line,
             machine.now, condition, (unsigned long long)first_seed);
    abort();
}

/* ---- Chance ---- */

double random_real(double limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (double)(random_state >> 32) / 4294967296.0 * limit;
}

int random_int(int limit)
{
    return (int)random_real(limit);
}

bool strikes(enum fault fault, double probability)
{
    if (!machine.enabled[fault] || machine.now > STORM_SECONDS || random_real(1) >= probability)
        return false;
    machine.struck[fault]++;
    if (machine.traces)
        printf("%9.3f fault %d\n", machine.now, fault);
    return true;
}

bool prevails(enum fault fault, double probability)
{
    if (machine.now >= lasts_until[fault] && strikes(fault, probability))
        lasts_until[fault] = machine.now + random_real(random_int(2) ? 2 : 50);
    return machine.now < lasts_until[fault];
}

/* ---- Time ---- */

static void plan(enum owner owner, double seconds, void (*act)(void *data), void *data)
{
    require(event_count < MOST_EVENTS);
    events[event_count++] = (struct event){machine.now + seconds, owner, act, data};
}

void machine_plan(double seconds, void (*act)(void *data), void *data)
{
    plan(WORLD, seconds, act, data);
}

static struct event take(struct event *event)
{
    struct event taken = *event;
    memmove(event, event + 1, (size_t)(events + --event_count - event) * sizeof *event);
    return taken;
}

/* Of one owner, or of any for -1. */
static struct event *earliest(int owner)
{
    struct event *first = NULL;
    for (struct event *event = events; event < events + event_count; event++)
        if ((owner < 0 || (int)event->owner == owner) && (!first || event->due < first->due))
            first = event;
    return first;
}

static void carry_out(struct event *next)
{
    struct event event = take(next);
    event.act(event.data);
}

static double monotonic(void)
{
    return 1000 + machine.now;
}

static double now(void)
{
    return machine.now;
}

PRINTF_LIKE(2) static void trace(int priority, const char *format, ...)
{
    (void)priority;
    if (!machine.traces || machine.dead)
        return;
    va_list arguments;
    va_start(arguments, format);
    printf("%9.3f ", machine.now);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

/* A timer is the event that it plans, and its address is the event's data. */
static void fire(void *data)
{
    const struct event *timer = data;
    timer->act(timer->data);
}

static void *timer_open(uv_loop_t *loop, void (*act)(void *data), void *data)
{
    (void)loop;
    struct event *timer = xcalloc(1, sizeof *timer);
    *timer = (struct event){.act = act, .data = data};
    return timer;
}

static void timer_stop(const void *timer)
{
    for (struct event *event = events; event < events + event_count; event++)
        if (event->owner == TIMER && event->data == timer)
            take(event);
}

static void timer_start(void *timer, double seconds)
{
    timer_stop(timer);
    plan(TIMER, seconds, fire, timer);
}

static void timer_close(void *timer)
{
    timer_stop(timer);
    free(timer);
}

/* ---- Threads ---- */

struct planned_work {
    void (*work)(void *data), (*done)(void *data);
    void *data;
};

static double latency(void)
{
    return random_real(strikes(FAULT_STALL, 0.01) ? 40 : 0.2);
}

static void finish_task(void *data)
{
    AUTO_FREE struct planned_work *task = data;
    task->done(task->data);
}

static void do_task(void *data)
{
    struct planned_work *task = data;
    task->work(task->data);
    plan(TASK, latency(), finish_task, task);
}

static void run(struct workers *workers, void (*work)(void *data), void (*done)(void *data),
                void *data)
{
    (void)workers;
    struct planned_work *task = xcalloc(1, sizeof *task);
    *task = (struct planned_work){work, done, data};
    plan(TASK, latency(), do_task, task);
}

static bool crashes(double probability)
{
    if (!machine.dead && daemon_is_up) {
        machine.lost_power = strikes(FAULT_POWER_CUT, probability / 4);
        machine.dead = machine.lost_power || strikes(FAULT_CRASH, probability);
    }
    return machine.dead;
}

bool machine_has_crashed(void)
{
    struct event *next = earliest(WORLD);
    if (!machine.dead && next && next->due < machine.now + 0.2 && next->data && random_int(2))
        carry_out(next);
    return crashes(0.01);
}

/* ---- The database: in memory, with a copy of what a power cut would leave ---- */

static void save(struct image *image)
{
    sqlite3_free(image->bytes);
    image->bytes = sqlite3_serialize(database->database, "main", &image->size, 0);
}

static void restore(const struct image *image)
{
    unsigned char *copy = sqlite3_malloc64((sqlite3_uint64)image->size);
    memcpy(copy, image->bytes, (size_t)image->size);
    require(sqlite3_deserialize(database->database, "main", copy, image->size, image->size,
                                SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) ==
            SQLITE_OK);
}

static void begin(struct store *store, enum durability durability)
{
    present_durability = durability;
    changes_before = sqlite3_total_changes(store->database);
    /* A change of durability would have every statement compiled again. */
    store_begin(store, STORE_DURABLE);
}

static int commit(struct store *store, struct error *err)
{
    require(!store->failed);
    bool writes = sqlite3_total_changes(store->database) != changes_before;
    if (machine.dead || (writes && (crashes(0.02) || prevails(FAULT_DATABASE_FULL, 0.02)))) {
        error_record(err, ERROR_SYSTEM, "database or disk is full");
        return store_abort(store, err);
    }
    require(store_commit(store, err) == 0);
    if (writes && present_durability == STORE_DURABLE && machine.enabled[FAULT_POWER_CUT])
        save(&synced);
    if (writes)
        crashes(0.02);
    return 0;
}

/* ---- The daemon ---- */

static const struct platform simulated = {now,
                                          monotonic,
                                          trace,
                                          timer_open,
                                          timer_start,
                                          timer_close,
                                          run,
                                          begin,
                                          commit,
                                          cluster_directory_create,
                                          cluster_file_replace,
                                          cluster_file_read,
                                          cluster_claim_take,
                                          cluster_claim_read,
                                          cluster_file_tail,
                                          cluster_copy_agent};

static void start_daemon(void *unused)
{
    (void)unused;
    struct error err;
    machine.dead = false;
    machine.engine =
        (struct engine){&simulated, .store = database, .work_directory = "/-", .agent = "/-"};
    daemon_is_up = true;
    require(engine_start(&machine.engine, &err) == 0);
}

/* What it had begun runs out without effect, which frees its memory. */
static void bury_daemon(void)
{
    machine.dead = true;
    daemon_is_up = false;
    engine_stop(&machine.engine);
    while (earliest(TASK))
        carry_out(earliest(TASK));
    engine_close(&machine.engine);
    require(!earliest(TIMER));
}

void machine_begin(uint64_t seed)
{
    struct error err;
    if (!database) {
        char path[] = P_tmpdir "/campaign-XXXXXX";
        AUTO_CLOSE int file = mkstemp(path);
        require(file >= 0 && (database = store_open(path, &err)));
        run_script(database, "PRAGMA journal_mode = MEMORY");
        unlink(path);
        /* From the first `restore` on, it is in memory. */
        save(&blank);
    }
    restore(&blank);
    save(&synced);
    first_seed = seed;
    random_state = seed * 0x9e3779b97f4a7c15;
    machine.now = 0;
    machine.lost_power = false;
    /* With all faults at once, few jobs would get far enough to meet the later ones. */
    double share = random_real(0.8);
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        machine.enabled[fault] = random_real(1) < share;
        lasts_until[fault] = 0;
    }
    start_daemon(NULL);
}

void machine_run(void)
{
    for (long steps = 0;; steps++) {
        require(machine.now < ENDLESS_SECONDS && steps < ENDLESS_STEPS);
        if (machine.dead && daemon_is_up) {
            bury_daemon();
            if (machine.lost_power) {
                restore(&synced);
                cluster_reboot_login_node();
            }
            machine_plan(random_real(random_int(2) ? 1 : 30), start_daemon, NULL);
        }
        struct event *next = earliest(-1);
        if (!next)
            return;
        machine.now = next->due;
        carry_out(next);
    }
}

void machine_end(void)
{
    bury_daemon();
    machine.dead = false;
}

void machine_close(void)
{
    store_close(database);
    sqlite3_free(blank.bytes);
    sqlite3_free(synced.bytes);
}
