#pragma once

#include "core/support/json/node.h"
#include "ui/live/letter_source.h"

#include <QStringList>

#include <unordered_map>

namespace weir::ui {

/// By sequence number.
using CellRows = std::unordered_map<std::int64_t, QStringList>;

/// What these columns show of those messages that are in the cache. It blocks.
Result<CellRows> readCells(const LetterSource &source, const std::vector<std::int64_t> &sequences,
                           const QStringList &ids);
/// JSON pointers to its first values that are no containers.
QStringList fieldsOf(const json::Node &body);
/// The columns that a message could fill: its properties, then the first fields of a JSON body.
QStringList columnsOfferedBy(const Message &message);

} // namespace weir::ui
