/* doctor.h - what campaign-doctor is asked, and what it finds. */
#pragma once

#include "model/common.h"

#define DOCTOR_ORDER(F)                                                                            \
    F(TEXT, state_directory, REQUIRED)                                                             \
    F(TEXT, work_directory, REQUIRED)                                                              \
    F(MAP(named_text), environment, OPTIONAL, "The caller's.")
RECORD(doctor_order, DOCTOR_ORDER);

enum check_status { CHECK_OK, CHECK_ABSENT, CHECK_WARNING, CHECK_FAULT, CHECK_COUNT };
ENUM_NAMES(check_status, CHECK_COUNT, "ok", "absent", "warning", "fault");

#define DIAGNOSIS(F)                                                                               \
    F(TEXT, name, REQUIRED)                                                                        \
    F(ENUM(check_status), status, REQUIRED, "What is absent is needed only by some campaigns.")    \
    F(TEXT, message, REQUIRED)                                                                     \
    F(TEXT, remedy, NULLABLE, "Null only if all is well.")
RECORD(diagnosis, DIAGNOSIS);

#define DIAGNOSES(F) F(LIST(diagnosis), list, REQUIRED)
RECORD(diagnoses, DIAGNOSES, .bare = true);

/* What a check may look at, and what the checks have found so far. */
struct examination {
    const char *state_directory, *work_directory;
    char *const *environment; /* the caller's, as jobs would get it */
    const char *root;         /* "" but in tests: goes before the system's own paths */
    struct arena *arena;
    struct diagnosis_list found;
};

void diagnose(struct examination *examination, const char *name, enum check_status status,
              const char *remedy, const char *format, ...) PRINTF_LIKE(5);
/* An error's sentence is "CAUSE; REMEDY". `remedy` serves if it is the cause alone. */
void diagnose_error(struct examination *examination, const char *name, enum check_status status,
                    const char *remedy, const struct error *err);
