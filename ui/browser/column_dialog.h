#pragma once

#include "ui/live/letter_source.h"

#include <QWidget>

#include <functional>

namespace weir::ui {

/// Asks which columns the queue's list is to have, with those offered beside the usual ones.
/// Remembers the answer, and then calls `chosen`.
void chooseColumns(QWidget *parent, const LetterSource &source, const QStringList &offered,
                   const std::function<void()> &chosen);

} // namespace weir::ui
