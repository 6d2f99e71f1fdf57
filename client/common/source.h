/* source.h - the FILE|EXPERIMENT of a command, and how to read it, as the API takes them. */
#pragma once

#include "common/arguments.h"

/* The options that source_describe reads. */
// clang-format off
#define OPTIONS_SOURCE \
    {"program", "PATH", "run this program instead, with the same arguments"}, \
    {"map-path", "OLD=NEW", "rewrite paths that start with OLD; may be repeated"}, \
    {"mode", "MODE", "for ONE View: stability, scalability, weak, compare or profile"}
// clang-format on

int source_describe(const struct arguments *arguments, json_object *body, struct error *err);
/* Improves on the daemon's refusal of that body where the operand is at fault. Returns -1. */
int source_explain(json_object *body, struct error *err);
