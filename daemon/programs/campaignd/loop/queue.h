/* queue.h - ask each scheduler about all its jobs at once, less often while nothing changes. */
#pragma once

#include "loop/driver.h"

void queues_open(struct engine *engine);
void queues_close(struct engine *engine);
