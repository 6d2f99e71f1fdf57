#include "unit.h"

#include "campaign/files.h"
#include "doctor/checks.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXT4 = 0xef53, LUSTRE = 0x0bd00bd0, TMPFS = 0x01021994 };

/* The first is the gravest. */
static void assert_diagnosis(struct diagnosis_list found, const char *status, const char *words)
{
    assert_string_equal(check_status_names[found.items->status], status);
    assert_int_equal(!found.items->remedy, string_equals(status, "ok"));
    AUTO_FREE char *all = record_dump(diagnosis, found.items);
    assert_non_null(strstr(all, words));
}

static void file_systems_are_judged_by_their_use(void **state)
{
    (void)state;
    static const struct {
        enum { DATABASE, LOCAL_WORK, CLUSTER_WORK } use;
        struct volume volume;
        const char *status, *words;
    } cases[] = {
        {DATABASE, {EXT4, 5e9, true}, "ok", "ext4, with 5.0 GB"},
        {DATABASE, {LUSTRE, 5e9, false}, "warning", "Lustre"},
        {DATABASE, {TMPFS, 5e9, false}, "warning", "reboot"},
        {DATABASE, {EXT4, 1e8, false}, "warning", "only 0.1 GB"},
        {LOCAL_WORK, {EXT4, 5e9, false}, "ok", "ext4"},
        {LOCAL_WORK, {EXT4, 0, false}, "warning", "prune"},
        {CLUSTER_WORK, {EXT4, 5e9, false}, "warning", "--probe"},
        {CLUSTER_WORK, {LUSTRE, 5e9, false}, "ok", "Lustre"},
        {CLUSTER_WORK, {LUSTRE, 5e9, true}, "fault", "noexec"},
        {CLUSTER_WORK, {42, 5e9, false}, "ok", "not known"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ARENA struct arena arena = {0};
        struct examination examination = {"/state", "/work", .arena = &arena};
        if (cases[i].use == DATABASE)
            judge_database(&examination, cases[i].volume);
        else
            judge_work_directory(&examination, cases[i].volume, cases[i].use == CLUSTER_WORK);
        assert_diagnosis(examination.found, cases[i].status, cases[i].words);
    }
}

static void write_below(const char *root, const char *folder, const char *name, const char *text)
{
    struct error err;
    AUTO_FREE char *directory = path_join(root, folder);
    AUTO_FREE char *path = path_join(directory, name);
    assert_int_equal(directory_create(directory, &err), 0);
    assert_int_equal(file_replace(path, text, strlen(text), 0600, &err), 0);
}

static void lingering_matters_where_systemd_would_end_the_daemon(void **state)
{
    (void)state;
    static const char service[] = "0::/user.slice/user-7.slice/user@7.service/campaignd.service\n";
    static const char session[] = "1:name=systemd:/user.slice/user-7.slice/session-31.scope\n";
    static const struct {
        const char *groups;
        bool lingers;
        const char *status, *words;
    } cases[] = {
        {"0::/system.slice/campaignd@user.service\n", false, "ok", "not needed"},
        {service, true, "ok", "it is on"},
        {service, false, "warning", "enable-linger"},
        {session, false, "warning", "enable-linger"},
        {session, true, "warning", "run systemctl --user"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char root[] = "/tmp/campaign-doctor-XXXXXX";
        assert_non_null(mkdtemp(root));
        write_below(root, "proc/self", "cgroup", cases[i].groups);
        if (cases[i].lingers)
            write_below(root, "var/lib/systemd/linger", getpwuid(geteuid())->pw_name, "");
        AUTO_ARENA struct arena arena = {0};
        struct examination examination = {.root = root, .arena = &arena};
        check_lingering(&examination);
        assert_int_equal(directory_remove(root, &(struct error){0}), 0);
        assert_diagnosis(examination.found, cases[i].status, cases[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(file_systems_are_judged_by_their_use),
        cmocka_unit_test(lingering_matters_where_systemd_would_end_the_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
