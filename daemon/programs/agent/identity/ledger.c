#include "agent/identity/ledger.h"

#include "campaign/clock.h"
#include "campaign/places.h"
#include "identity/mirror.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SLURM_CONF = 16 * 1024 * 1024 };

/* The first value of a key in slurm.conf, or "". */
static char *configured(const char *conf, const char *key)
{
    for (const char *rest = conf; *rest;) {
        AUTO_FREE char *line = string_next_line(&rest);
        const char *start = line + strspn(line, " \t");
        if (strncasecmp(start, key, strlen(key)) == 0)
            return xstrndup(start + strlen(key), strcspn(start + strlen(key), " \t\r#(,"));
    }
    return xstrdup("");
}

/* Many clusters are called "cluster" or "linux", so the controller's address is part of the name.
 */
static char *cluster_name(void)
{
    const char *name = getenv("SLURM_CLUSTER_NAME");
    const char *path = getenv("SLURM_CONF");
    AUTO_TEXT struct text conf = {0};
    struct error ignored;
    if (path)
        file_read(path, 0, LARGEST_SLURM_CONF, &conf, &ignored);
    AUTO_FREE char *host = configured(text_string(&conf), "SlurmctldHost=");
    AUTO_FREE char *port = configured(text_string(&conf), "SlurmctldPort=");
    return xformat("%s%s%s%s%s", name ? name : "unnamed", *host ? " at " : "", host,
                   *host && *port ? ":" : "", *host ? port : "");
}

static void open_ledger(struct ledgers *ledgers, struct ledger *ledger, json_object *pins,
                        const char *job_directory)
{
    ledger->is_baseline = ledger == &ledgers->baseline;
    ledger->finder = (struct finder){.files = &ledgers->files, .pins = pins};
    ledger->pinner = (struct pinner){.files = &ledgers->files, .pins = pins};
    ledger->mirror = path_join(job_directory, ledger->is_baseline ? "baseline" : "submitted");
}

void ledgers_open(struct ledgers *ledgers, json_object *header, const char *job_directory,
                  bool under_slurm)
{
    *ledgers = (struct ledgers){.files = {.copies = field_text(header, "copies")},
                                .observer = {.fd = -1},
                                .place_kind = under_slurm ? "cluster" : "host",
                                .place = under_slurm ? cluster_name() : host_name(),
                                .started = clock_now(),
                                .identities = ensure_map(header, "identities"),
                                .announced = json_object_new_object()};
    open_ledger(ledgers, &ledgers->own, ensure_map(header, "pins"), job_directory);
    open_ledger(ledgers, &ledgers->baseline, ensure_map(header, "baseline_pins"), job_directory);
}

void ledgers_remove_mirrors(struct ledgers *ledgers)
{
    const struct ledger *both[] = {&ledgers->own, &ledgers->baseline};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (both[i]->mirror)
            mirror_remove(both[i]->mirror, both[i]->pinner.pins);
}

static void close_ledger(struct ledger *ledger)
{
    finder_forget(&ledger->finder);
    json_object_put(ledger->news);
    free(ledger->mirror);
}

void ledgers_close(struct ledgers *ledgers)
{
    if (!ledgers->announced)
        return;
    observer_close(&ledgers->observer);
    close_ledger(&ledgers->own);
    close_ledger(&ledgers->baseline);
    file_table_clear(&ledgers->files);
    json_object_put(ledgers->announced);
    free(ledgers->place);
}

int ledgers_check_place(struct ledgers *ledgers, struct error *err)
{
    struct ledger *own = &ledgers->own;
    const char *earlier = pin_find(own->pinner.pins, ledgers->place_kind).version;
    if (earlier && !string_equals(earlier, ledgers->place))
        return error_set(err, ERROR_CONFLICT,
                         "the campaign was measured on the %s %s, but this is %s; retry it there",
                         ledgers->place_kind, earlier, ledgers->place);
    if (!earlier) {
        pin_put(own->pinner.pins, ledgers->place_kind,
                (struct pin){.version = ledgers->place, .role = ROLE_PLACE});
        ledger_note(own, ledgers->place_kind);
    }
    return 0;
}

void ledger_note(struct ledger *ledger, const char *path)
{
    json_object *entry = field(ledger->pinner.pins, path);
    entry = field_bool(entry, "of_job") ? NULL : entry;
    if (entry && !ledger->news)
        ledger->news = json_object_new_object();
    if (entry)
        put(ledger->news, path, json_object_get(entry));
}

void ledger_set_role(struct ledger *ledger, const char *path, enum role role)
{
    put_text(field(ledger->pinner.pins, path), "role", role_names[role]);
    ledger_note(ledger, path);
}

void ledger_flush(struct ledger *ledger, struct journal *journal)
{
    if (!ledger->news)
        return;
    json_object *event = journal_event("pinned", -1);
    put_bool(event, "baseline", ledger->is_baseline);
    put(event, "pins", ledger->news);
    ledger->news = NULL;
    journal_write_json(journal, event);
}

void ledgers_note_build(struct ledgers *ledgers, json_object *spec, struct journal *journal)
{
    /* Room for a file server whose clock is ahead. */
    const double skew = 1;
    AUTO_FREE char *path = pins_set_moment(ledgers->own.pinner.pins, spec, clock_now() + skew);
    ledger_note(&ledgers->own, path);
    ledger_flush(&ledgers->own, journal);
}
