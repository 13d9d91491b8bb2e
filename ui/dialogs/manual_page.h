#pragma once

#include <QUrl>

class QTextBrowser;

// The pages of the manual, from the program's resources.
namespace weir::ui {

/// The list of all pages. Their links are relative, as in the repository.
QUrl manualContents();
/// Sets the page in the theme's colours, with an anchor on each heading and pictures that fit.
void showManualPage(QTextBrowser &view, const QUrl &page);

} // namespace weir::ui
