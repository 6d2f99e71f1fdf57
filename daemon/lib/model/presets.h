/* presets.h - the presets that are installed, and the user's own. */
#pragma once

#include "model/common.h"

#define PRESET(F)                                                                                  \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, file, REQUIRED)                                                                        \
    F(TEXT, description, NULLABLE)                                                                 \
    F(TEXTS, aliases, REQUIRED, "Other names. Where presets share one, the program decides.")      \
    F(TEXTS, programs, REQUIRED, "Globs of the programs that it is suggested for.")                \
    F(TEXT, primary, NULLABLE)                                                                     \
    F(TEXT, text, NULLABLE, "The file's contents.")                                                \
    F(TEXT, error, NULLABLE, "Why it cannot be used.")
RECORD(preset, PRESET, "The metrics and checks of a known code.");

#define PRESET_CATALOGUE(F)                                                                        \
    F(TEXT, directory, REQUIRED, "For your own, which hide installed ones of the same name.")      \
    F(LIST(preset), presets, REQUIRED)
RECORD(preset_catalogue, PRESET_CATALOGUE);
