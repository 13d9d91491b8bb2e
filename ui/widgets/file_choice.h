#pragma once

#include <QStringList>
#include <functional>

class QWidget;

// File dialogs that do not block.
namespace weir::ui {

using PathChosen = std::function<void(const QString &path)>;

/// A name without an ending gets that of the chosen filter.
void chooseFileToSave(QWidget *parent, const QString &title, const QString &suggestion,
                      const QStringList &filters, const PathChosen &chosen);
void chooseFileToOpen(QWidget *parent, const QString &title, const QStringList &filters,
                      const PathChosen &chosen);
void chooseFilesToOpen(QWidget *parent, const QString &title, const QStringList &filters,
                       const std::function<void(const QStringList &paths)> &chosen);
void chooseFolderToOpen(QWidget *parent, const QString &title, const PathChosen &chosen);

} // namespace weir::ui
