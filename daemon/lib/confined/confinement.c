/* confinement.c - no hook can interrupt a library call, such as a pattern that backtracks for
 * years, so the deadline jumps out of Lua. The allocator keeps a list of what is left behind. */
#include "confined/confinement.h"

#include "campaign/memory.h"

#include <lualib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

struct block {
    alignas(max_align_t) struct block *previous;
    struct block *next;
};

struct confined_heap {
    struct block blocks; /* the head of a ring */
    size_t used;
};

/* On a busy machine a second of CPU time is long in coming. So a call that has had this share of
 * it also ends once it has taken twice the limit by the clock. */
enum { LEAST_MICROSECONDS = 250000 };

static sigjmp_buf deadline;
static double cpu_deadline, wall_deadline;
static atomic_bool may_interrupt;

static void *resize(struct confined_heap *heap, void *memory, size_t size)
{
    struct block *block = memory ? (struct block *)memory - 1 : NULL;
    if (block) {
        block->previous->next = block->next;
        block->next->previous = block->previous;
    }
    if (!size) {
        free(block);
        return NULL;
    }
    block = xrealloc(block, sizeof *block + size, 1);
    *block = (struct block){&heap->blocks, heap->blocks.next};
    block->previous->next = block->next->previous = block;
    return block + 1;
}

static void *allocate(void *context, void *memory, size_t old_size, size_t size)
{
    struct confined_heap *heap = context;
    size_t others = heap->used - (memory ? old_size : 0);
    if (size > ((size_t)CONFINED_MIB << 20) - others)
        return NULL;
    heap->used = others + size;
    bool interruptible = atomic_exchange(&may_interrupt, false);
    memory = resize(heap, memory, size);
    may_interrupt = interruptible;
    return memory;
}

static void offer_module(lua_State *lua, const char *name, lua_CFunction open)
{
    luaL_requiref(lua, name, open, 0);
    lua_setfield(lua, CONFINED_LIBRARY, name);
}

lua_State *confinement_open(const char *const *globals)
{
    struct confined_heap *heap = xcalloc(1, sizeof *heap);
    heap->blocks = (struct block){&heap->blocks, &heap->blocks};
    lua_State *lua = lua_newstate(allocate, heap);
    lua_newtable(lua);
    luaL_requiref(lua, "_G", luaopen_base, 0);
    for (; *globals; globals++) {
        lua_getfield(lua, -1, *globals);
        lua_setfield(lua, CONFINED_LIBRARY, *globals);
    }
    offer_module(lua, "math", luaopen_math);
    offer_module(lua, "string", luaopen_string);
    offer_module(lua, "table", luaopen_table);
    /* A definition must give the same plan every time. */
    lua_getfield(lua, CONFINED_LIBRARY, "math");
    lua_pushnil(lua);
    lua_setfield(lua, -2, "random");
    lua_settop(lua, CONFINED_LIBRARY);
    return lua;
}

void confinement_close(lua_State *lua)
{
    void *context = NULL;
    lua_getallocf(lua, &context);
    struct confined_heap *heap = context;
    for (struct block *block = heap->blocks.next, *next; block != &heap->blocks; block = next) {
        next = block->next;
        free(block);
    }
    free(heap);
}

static double seconds_on(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void interrupt(int signal_number)
{
    (void)signal_number;
    bool late = seconds_on(CLOCK_PROCESS_CPUTIME_ID) >= cpu_deadline ||
                seconds_on(CLOCK_MONOTONIC) >= wall_deadline;
    if (late && atomic_exchange(&may_interrupt, false))
        siglongjmp(deadline, 1);
}

static enum confined_ending call_until_interrupted(lua_State *lua, int arguments, int results)
{
    if (sigsetjmp(deadline, 1))
        return CONFINED_OUT_OF_TIME;
    may_interrupt = true;
    int status = lua_pcall(lua, arguments, results, 0);
    may_interrupt = false;
    return status == LUA_OK       ? CONFINED_DONE
           : status == LUA_ERRMEM ? CONFINED_OUT_OF_MEMORY
                                  : CONFINED_FAILED;
}

enum confined_ending confinement_call(lua_State *lua, int arguments, int results)
{
    /* It repeats, since a signal that arrives within malloc must be let pass. */
    const struct itimerval timer = {.it_value.tv_usec = LEAST_MICROSECONDS,
                                    .it_interval.tv_usec = 1000};
    cpu_deadline = seconds_on(CLOCK_PROCESS_CPUTIME_ID) + CONFINED_SECONDS;
    wall_deadline = seconds_on(CLOCK_MONOTONIC) + 2 * CONFINED_SECONDS;
    signal(SIGPROF, interrupt);
    setitimer(ITIMER_PROF, &timer, NULL);
    enum confined_ending ending = call_until_interrupted(lua, arguments, results);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return ending;
}
