#include "unit.h"

#include "campaign/files.h"
#include "store/query.h"
#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const scripts[] = {"CREATE TABLE notes (note)", "ALTER TABLE notes ADD author",
                                      "DROP TABLE notes; NOT SQL"};
static struct error err;

static int enter_directory(void **state)
{
    *state = xstrdup("/tmp/campaign-store-XXXXXX");
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_directory(void **state)
{
    AUTO_FREE char *directory = *state;
    return directory_remove(directory, &err);
}

static struct store *open_as(const char *path, size_t format)
{
    return store_open_with(path, (struct migrations){scripts, format, false}, &err);
}

static void add_notes(struct store *store, int count)
{
    for (int i = 0; i < count; i++) {
        store_begin(store, STORE_RECOVERABLE);
        execute(store, "INSERT INTO notes (note) VALUES (randomblob(100000))", NULL);
        assert_int_equal(store_commit(store, &err), 0);
    }
}

static int64_t notes_in(const char *path, size_t format)
{
    struct store *store = open_as(path, format);
    assert_non_null(store);
    int64_t count = query_int(store, "SELECT count(*) FROM notes", NULL);
    store_close(store);
    return count;
}

static void make_database(size_t format, int notes)
{
    struct store *store = open_as("db", format);
    add_notes(store, notes);
    store_close(store);
}

static bool is_locked(const char *path)
{
    pid_t child = fork();
    if (!child) {
        FILE *file = fopen(path, "r+");
        _exit(lockf(fileno(file), F_TEST, 0) < 0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

static void a_backup_is_of_its_first_moment_however_much_follows(void **state)
{
    (void)state;
    struct store *store = open_as("db", 1);
    add_notes(store, 3);
    int file = store_freeze(store, &err);
    assert_int_equal(store_freeze(store, &err), -1);
    add_notes(store, 100);
    assert_int_equal(database_copy(file, -1, "copy", &err), 0);
    store_thaw(store);
    assert_true(is_locked("db"));
    add_notes(store, 1);
    struct stat status;
    assert_true(stat("db", &status) == 0 && status.st_size > 10000000);
    store_close(store);
    assert_int_equal(notes_in("copy", 1), 3);
    assert_int_equal(notes_in("db", 1), 104);
}

static void a_migration_makes_a_backup_first(void **state)
{
    (void)state;
    make_database(1, 2);
    assert_int_equal(notes_in("db", 2), 2);
    assert_null(open_as("db", 1));
    assert_int_equal(notes_in("db.format-1", 1), 2);
    assert_int_equal(access("db.format-0", F_OK), -1);
    assert_int_equal(access("db.format-2", F_OK), -1);
}

static void without_its_backup_there_is_no_migration(void **state)
{
    (void)state;
    make_database(1, 2);
    mkdir("db.format-1", 0700);
    assert_null(open_as("db", 2));
    assert_non_null(strstr(err.message, "not upgraded without a backup"));
    assert_int_equal(notes_in("db", 1), 2);
}

static void a_migration_that_fails_changes_nothing(void **state)
{
    (void)state;
    make_database(1, 2);
    assert_null(open_as("db", 3));
    assert_int_equal(notes_in("db", 1), 2);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_directory, remove_directory)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_backup_is_of_its_first_moment_however_much_follows),
        TEST(a_migration_makes_a_backup_first),
        TEST(without_its_backup_there_is_no_migration),
        TEST(a_migration_that_fails_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
