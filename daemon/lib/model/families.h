/* families.h - a family of metrics as tables: a row for each member, a column for each
 * configuration. */
#pragma once

#include "model/settings.h"

#define MEMBER_CELL(F)                                                                             \
    F(INT, n, REQUIRED, "The runs that gave it.")                                                  \
    F(RECORD(estimate), median, NULLABLE)                                                          \
    F(RECORD(estimate), speedup, NULLABLE, "Over the table's reference; above 1 is better.")
RECORD(member_cell, MEMBER_CELL);

#define MEMBER_ROW(F)                                                                              \
    F(TEXT, name, REQUIRED, "Without the family's.")                                               \
    F(LIST(member_cell), cells, REQUIRED, "One for each column.")                                  \
    F(RECORD(estimate), lost, NULLABLE, "Of a timer: what it takes beyond ideal scaling.")         \
    F(RECORD(estimate), share, NULLABLE,                                                           \
      "Its part of the table's `lost`. Timers may overlap or leave gaps, so these need not add "   \
      "up to 1.")                                                                                  \
    F(BOOL, is_total, OPTIONAL, "It times the whole, of which the others are parts.")              \
    F(BOOL, is_outside, OPTIONAL, "It lost too much to be a part of the whole.")
RECORD(member_row, MEMBER_ROW);

#define FAMILY_COLUMN(F)                                                                           \
    F(TEXT, name, REQUIRED, "The configuration's.")                                                \
    F(TEXT, label, REQUIRED, "The same, without what all the columns have in common.")             \
    F(INT64, scale, NULLABLE, .unset = -1)                                                         \
    F(INT, n, REQUIRED, "Its runs.")
RECORD(family_column, FAMILY_COLUMN);

enum loss_whole { LOSS_UNKNOWN, LOSS_OF_PRIMARY, LOSS_OF_MEMBERS, LOSS_WHOLE_COUNT };
ENUM_NAMES(loss_whole, LOSS_WHOLE_COUNT, NULL, "primary", "members");

#define FAMILY_TABLE(F)                                                                            \
    F(TEXT, label, NULLABLE, "What the columns have in common.")                                   \
    F(TEXT, reference, NULLABLE)                                                                   \
    F(TEXT, largest, NULLABLE, "In a series of scales, the column that losses are of.")            \
    F(ENUM(loss_whole), lost_by, NULLABLE, "Null unless it has timers and scales.")                \
    F(RECORD(estimate), lost, NULLABLE,                                                            \
      "In the family's unit. Null, as the shares are, unless the runs show a loss.")               \
    F(RECORD(estimate), uncovered, NULLABLE,                                                       \
      "The share of `lost` that is in no member, if that is clearly much.")                        \
    F(NUMBER, work, NULLABLE,                                                                      \
      "The work at `largest` over the reference's, if a total rate shows that it is not as "       \
      "`scaling` says.")                                                                           \
    F(LIST(family_column), columns, REQUIRED)                                                      \
    F(INT, more_columns, REQUIRED, "How many were left out.")                                      \
    F(LIST(member_row), rows, REQUIRED,                                                            \
      "By loss, worst first; or by number, in a curve; or else as the program prints them.")       \
    F(INT, more_rows, REQUIRED)
RECORD(family_table, FAMILY_TABLE, "One series, or configurations that have no scales.");

#define FAMILY_RESULT(F)                                                                           \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(ENUM(better), better, REQUIRED)                                                              \
    F(BOOL, is_speed, REQUIRED, "It is a time or a rate, so that its ratios are speed-ups.")       \
    F(BOOL, is_curve, REQUIRED, "Its members' names are numbers.")                                 \
    F(INT, members, REQUIRED)                                                                      \
    F(LIST(family_table), tables, REQUIRED)                                                        \
    F(INT, more_tables, REQUIRED)
RECORD(family_result, FAMILY_RESULT);
