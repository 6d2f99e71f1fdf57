/* heap.h - give freed memory back, which malloc would keep for the daemon's months of idling. */
#pragma once

#include <uv.h>

struct heap {
    uv_check_t activity;
    uv_timer_t later;
};

/* Trims a few seconds after any work of the loop, and never wakes an idle one again. */
void heap_watch(struct heap *heap, uv_loop_t *loop);
void heap_close(struct heap *heap);
