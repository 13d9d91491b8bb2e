#pragma once

#include "core/operations/feeds/send.h"
#include "ui/models/text_table_model.h"

namespace weir::ui {

/// Fills the table with the feed's first messages: a column for each field, or a row for each file.
void showPreview(const feeds::CheckedFeed &checked, TextTableModel &table);

/// A folder goes to a topic that consumers read, if there is one. All else goes to the first stage.
QString suggestDestination(const QString &path, const project::Project &project);
/// "runways-day2.csv" gives "Runways", or a known process's spelling of that. It may be empty.
QString suggestProcess(const QString &path, const QStringList &known);
/// The field most likely to be the key.
qsizetype suggestKey(const QStringList &fields);

} // namespace weir::ui
