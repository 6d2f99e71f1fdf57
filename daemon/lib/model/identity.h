/* identity.h - the versions of the files that a campaign measures, and those that a run had. */
#pragma once

#include "model/record.h"

enum role {
    ROLE_PROGRAM,
    ROLE_SCRIPT,
    ROLE_LIBRARY,
    ROLE_INPUT,       /* known to be read, and not written */
    ROLE_FINGERPRINT, /* an input by the user's word, unless the runs turn out to write it */
    ROLE_ARGUMENT,    /* an input or an output: the runs will show which */
    ROLE_OUTPUT,
    ROLE_SOURCE, /* of a build */
    /* These are no files. */
    ROLE_DIRECTORY, /* "PATH/": the files below it were all pinned together */
    ROLE_PLACE,     /* "host" or "cluster"; or where a baseline has "moved from" and "moved to" */
    ROLE_MOMENT,    /* "moment" of the submission, or of the end of "build N" */
    ROLE_COUNT,
};
ENUM_NAMES(role, ROLE_COUNT, "program", "script", "library", "input", "fingerprint", "argument",
           "output", "source", "directory", "place", "moment");

/* Held as MAP(pin). identity/pins.h has them in a table. */
#define PIN(F)                                                                                     \
    F(TEXT, path, REQUIRED)                                                                        \
    F(ENUM(role), role, REQUIRED)                                                                  \
    F(TEXT, version, REQUIRED, "A SHA-256: of its contents or, after a ~, of its size and time.")  \
    F(BOOL, kept, OPTIONAL, "There is a copy, named after the version.")                           \
    F(TEXT, real, OPTIONAL, "Where the path led, if elsewhere.")                                   \
    F(BOOL, per_node, OPTIONAL, "Installed software, which may differ on another kind of node.")   \
    F(BOOL, made, OPTIONAL, "The job's setup has made it.")                                        \
    F(PLAIN(bool), written, INTERNAL, "One run has written it.")                                   \
    F(PLAIN(bool), mirrored, INTERNAL, "Its copy is in the job's mirror.")                         \
    F(PLAIN(bool), of_job, INTERNAL, "It holds for this job alone, and stays out of the journal.")
RECORD(pin, PIN, "The version of a file that the campaign measures.");

#define IDENTITY_FILE(F)                                                                           \
    F(TEXT, path, REQUIRED)                                                                        \
    F(ENUM(role), role, REQUIRED)                                                                  \
    F(TEXT, version, REQUIRED, "A SHA-256: of its contents or, after a ~, of its size and time.")  \
    F(BOOL, made, OPTIONAL, "The job's setup has made it.")                                        \
    F(BOOL, observed, OPTIONAL, "Only a run has shown it.")
RECORD(identity_file, IDENTITY_FILE);

/* Its id is a hash of its JSON, so the order and the presence of these fields must stay. */
#define IDENTITY(F)                                                                                \
    F(TEXT, host, OPTIONAL, "Of a local job.")                                                     \
    F(TEXT, cluster, OPTIONAL)                                                                     \
    F(TEXT, metrics, REQUIRED, "The SHA-256 of their definition.")                                 \
    F(LIST(identity_file), files, REQUIRED)
RECORD(identity, IDENTITY, "What a run measured, and where.");

/* The item of a map from ids. */
#define NAMED_IDENTITY(F)                                                                          \
    F(TEXT, id, REQUIRED)                                                                          \
    F(RECORD(identity), identity, NULLABLE)
RECORD(named_identity, NAMED_IDENTITY, .bare = true);

#define IDENTITY_REPLY(F)                                                                          \
    F(TEXT, id, REQUIRED)                                                                          \
    F(TEXT, host, NULLABLE, "Of a local job.")                                                     \
    F(TEXT, cluster, NULLABLE)                                                                     \
    F(TEXT, metrics, REQUIRED, "The SHA-256 of their definition.")                                 \
    F(LIST(identity_file), files, REQUIRED)
RECORD(identity_reply, IDENTITY_REPLY);

/* The planner's answer for `retry`. */
#define RETAKEN_PINS(F)                                                                            \
    F(MAP(pin), pins, REQUIRED, "The files as they are now.")                                      \
    F(TEXTS, changed, REQUIRED, "The paths of the earlier pins that no longer hold.")
RECORD(retaken_pins, RETAKEN_PINS);

/* ---- Provenance ---- */

enum mpi_family { MPI_UNKNOWN, MPI_OPEN_MPI, MPI_MPICH, MPI_INTEL, MPI_FAMILY_COUNT };
ENUM_NAMES(mpi_family, MPI_FAMILY_COUNT, NULL, "openmpi", "mpich", "intel");

/* The store tells these two apart by their JSON, so their fields must keep their order. */
#define PROGRAM_HASH(F)                                                                            \
    F(TEXT, program, NULLABLE)                                                                     \
    F(TEXT, sha256, NULLABLE)                                                                      \
    F(ENUM(mpi_family), mpi, NULLABLE)                                                             \
    F(TEXTS, modules, NULLABLE)
RECORD(program_hash, PROGRAM_HASH);

#define FINGERPRINT(F)                                                                             \
    F(TEXT, path, REQUIRED)                                                                        \
    F(TEXT, sha256, NULLABLE)
RECORD(fingerprint, FINGERPRINT);

/* Either of them: a fingerprint has a `path`, and a program has none. */
#define LINKED_HASH(F)                                                                             \
    F(TEXT, path, OPTIONAL)                                                                        \
    F(INLINE(program_hash), hash, REQUIRED)
RECORD(linked_hash, LINKED_HASH);

/* Held as MAP(result_file): see launch/result_files.h. */
#define RESULT_FILE(F)                                                                             \
    F(TEXT, path, REQUIRED)                                                                        \
    F(BOOL, is_read, REQUIRED, "Results pass through it; else it is only written.")
RECORD(result_file, RESULT_FILE, .bare = true);
