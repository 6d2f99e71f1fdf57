#include "service/heap.h"

#include <malloc.h>

enum { TRIM_MILLISECONDS = 5000 };

static void trim(uv_timer_t *timer)
{
    (void)timer;
    malloc_trim(0);
}

/* A check follows each wait for events, but precedes the timers that the wait ended for. */
static void note_activity(uv_check_t *check)
{
    struct heap *heap = check->data;
    if (!uv_is_active((uv_handle_t *)&heap->later))
        uv_timer_start(&heap->later, trim, TRIM_MILLISECONDS, 0);
}

void heap_watch(struct heap *heap, uv_loop_t *loop)
{
    /* Trimming leaves the top of other arenas alone, and our threads mostly wait. */
    mallopt(M_ARENA_MAX, 1);
    uv_check_init(loop, &heap->activity);
    uv_timer_init(loop, &heap->later);
    heap->activity.data = heap;
    uv_check_start(&heap->activity, note_activity);
}

void heap_close(struct heap *heap)
{
    uv_close((uv_handle_t *)&heap->activity, NULL);
    uv_close((uv_handle_t *)&heap->later, NULL);
}
