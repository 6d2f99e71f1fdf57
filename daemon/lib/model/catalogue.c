/* catalogue.c - all records by name. It stands alone so that other programs link only the tables
 * that they use: the agent's own size counts in the max_rss of small runs. */
#include "campaign/text.h"
#include "model/record.h"

#include <assert.h>

static record_table *registered[512];
static size_t registered_count;

static void register_record(record_table *record)
{
    assert(registered_count < COUNT_OF(registered));
    registered[registered_count++] = record;
}

record_table *record_find(const char *name)
{
    for (size_t i = 0; i < registered_count; i++)
        if (string_equals(registered[i]()->name, name))
            return registered[i];
    return NULL;
}

#undef RECORD_ENTRY
#define RECORD_ENTRY(x)                                                                            \
    __attribute__((constructor)) static void register_##x(void)                                    \
    {                                                                                              \
        register_record(x##_record);                                                               \
    }
/* These three came with record.h. */
RECORD_ENTRY(one_text)
RECORD_ENTRY(one_number)
RECORD_ENTRY(one_integer)
#include "all_records.h"
