#include "agent/identity/ledger.h"

#include "campaign/clock.h"
#include "campaign/places.h"
#include "identity/mirror.h"

static void open_ledger(struct ledgers *ledgers, struct ledger *ledger, struct pin_list pins,
                        const char *job_directory)
{
    ledger->is_baseline = ledger == &ledgers->baseline;
    ledger->pins = pins_from(pins);
    ledger->finder = (struct finder){.files = &ledgers->files, .pins = &ledger->pins};
    ledger->pinner = (struct pinner){.files = &ledgers->files, .pins = &ledger->pins};
    ledger->mirror = arena_keep(
        &ledgers->arena, path_join(job_directory, ledger->is_baseline ? "baseline" : "submitted"));
}

void ledgers_open(struct ledgers *ledgers, const struct plan_header *header,
                  const char *job_directory, const char *cluster)
{
    *ledgers = (struct ledgers){
        .files = {.copies = header->copies}, .observer = {.fd = -1}, .started = clock_now()};
    ledgers->cluster = arena_text(&ledgers->arena, cluster);
    ledgers->host = cluster ? NULL : arena_keep(&ledgers->arena, host_name());
    FOR_EACH (known, header->identities)
        if (known->identity.files.items)
            *TABLE_PUT(&ledgers->identities, known->id) = known->identity.files;
    open_ledger(ledgers, &ledgers->own, header->pins, job_directory);
    open_ledger(ledgers, &ledgers->baseline, header->baseline_pins, job_directory);
}

void ledgers_remove_mirrors(struct ledgers *ledgers)
{
    mirror_remove(ledgers->own.mirror, &ledgers->own.pins);
    mirror_remove(ledgers->baseline.mirror, &ledgers->baseline.pins);
}

int ledgers_check_place(struct ledgers *ledgers, const char **changed, struct error *err)
{
    struct ledger *own = &ledgers->own;
    const char *kind = ledgers->cluster ? "cluster" : "host";
    const char *place = ledgers->cluster ? ledgers->cluster : ledgers->host;
    const char *earlier = pin_find(&own->pins, kind).version;
    if (!earlier) {
        pin_put(&own->pins, kind, (struct pin){.version = place, .role = ROLE_PLACE});
        set_add(&own->news, kind);
    }
    if (!earlier || string_equals(earlier, place))
        return 0;
    *changed = kind;
    return error_set(err, ERROR_CONFLICT,
                     "the campaign was measured on the %s %s, but this is %s; retry it there", kind,
                     earlier, place);
}

void ledger_set_role(struct ledger *ledger, const char *path, enum role role)
{
    pin_entry(&ledger->pins, path)->role = role;
    set_add(&ledger->news, path);
}

void ledger_flush(struct ledger *ledger, struct journal *journal)
{
    AUTO_ARENA struct arena arena = {0};
    struct pin_list news = {0};
    FOR_EACH_KEY (path, ledger->news) {
        const struct pin *pin = pin_entry(&ledger->pins, path);
        if (pin && !pin->of_job)
            *APPEND(&arena, &news) = *pin;
    }
    table_free(&ledger->news);
    if (news.count)
        journal_write(journal, pinned, .baseline = ledger->is_baseline, .pins = news);
}

void ledgers_note_build(struct ledgers *ledgers, const struct spec *spec, struct journal *journal)
{
    /* Room for a file server whose clock is ahead. */
    const double skew = 1;
    set_add(&ledgers->own.news,
            pins_set_moment(&ledgers->own.pins, spec->build.id, clock_now() + skew));
    ledger_flush(&ledgers->own, journal);
}
