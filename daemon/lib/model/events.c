/* events.c - reads the lines of files in which `event` names each line's record. */
#include "model/codec.h"
#include "model/journal.h"
#include "model/ranks.h"

#include "campaign/text.h"

#define EVENT_AS_RECORD(constant, name) [constant] = name##_event_record,
record_table *const journal_records[JOURNAL_UNKNOWN] = {JOURNAL_EVENTS(EVENT_AS_RECORD)};

record_table *const rank_event_records[RANK_UNKNOWN] = {[RANK_STARTED] = rank_start_record,
                                                        [RANK_ENDED] = rank_end_record,
                                                        [RANK_LAUNCH] = own_launch_record,
                                                        [RANK_FAILURE] = hidden_failure_record};

union journal_event journal_event_parse(const char *line, size_t length, struct arena *arena)
{
    struct error ignored;
    AUTO_JSON json_object *json = json_parse(line, length, &ignored);
    const char *name = field_text(json, "event");
    int kind = string_index(name, journal_kind_names, JOURNAL_UNKNOWN);
    union journal_event event;
    if (kind < 0 ||
        decode_record(journal_records[kind](), &event, json, false, arena, &ignored) < 0)
        event.head = (struct event_head){name && kind < 0 ? JOURNAL_UNKNOWN : JOURNAL_DAMAGED,
                                         field_number(json, "at")};
    return event;
}

union rank_event rank_event_parse(const char *line, size_t length, struct arena *arena)
{
    struct error ignored;
    AUTO_JSON json_object *json = json_parse(line, length, &ignored);
    int kind = string_index(field_text(json, "event"), rank_event_kind_names, RANK_UNKNOWN);
    union rank_event event;
    if (kind < 0 ||
        decode_record(rank_event_records[kind](), &event, json, false, arena, &ignored) < 0)
        event.head = (struct rank_head){.event = RANK_UNKNOWN};
    return event;
}
