/* export_parts.h - what the writers of the formats give export.c, and what they share. */
#pragma once

#include "formats/export.h"

/* Of a configuration's warnings, and then of the campaign's. */
struct texts export_warning_codes(struct arena *arena, const struct export_sheet *sheet,
                                  struct warning_list own);
/* Frees the dump. */
void export_json(struct text *out, const char *before, char *dump);

void table_write_title(const struct export_sheet *sheet, struct text *out);
/* Without a run or an entry, these two write the titles of the columns. */
void table_write_run(const struct export_sheet *sheet, struct text *out, size_t position,
                     const struct run_reply *given);
void table_write_summary(const struct export_sheet *sheet, struct text *out, size_t position,
                         const struct configuration_result *entry);

/* Each of the sheet's tables of families, as Markdown. */
void export_families(const struct export_sheet *sheet, struct text *out);

void extrap_write_run(struct export_sheet *sheet, struct text *out, size_t position,
                      const struct run_reply *run);
