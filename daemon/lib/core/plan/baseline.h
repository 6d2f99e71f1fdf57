/* baseline.h - `submit --against`: run an earlier campaign's configurations beside the new ones. */
#pragma once

#include "core/plan/plan.h"
#include "model/plan.h"

/* The plan's baseline has the campaign's `id`, its `specs` by key, and its `pins`.
 * Each configuration that it also has gets a twin as its reference, whose spec is the old
 * one, marked `baseline`. */
int baseline_add(struct plan *plan, struct error *err);
