#pragma once

#include <QPlainTextEdit>

namespace weir::ui {

/// A code view that colours JSON and XML, which it tells by their first character.
QPlainTextEdit *makeBodyView(const QString &accessibleName);

} // namespace weir::ui
