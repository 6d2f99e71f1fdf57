/* sheet.h - write the rows of a table, as CSV or Markdown. Whatever a cell holds stays text. */
#pragma once

#include "campaign/text.h"

/* RFC 4180, with LF. A cell that a spreadsheet would take for a formula gets a ' in front. */
void csv_write_row(struct text *out, const struct strings *cells);

void markdown_write_text(struct text *out, const char *text);
void markdown_write_row(struct text *out, const struct strings *cells);
void markdown_write_header(struct text *out, const struct strings *cells);
