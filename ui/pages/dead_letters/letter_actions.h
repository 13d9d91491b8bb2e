#pragma once

#include "core/operations/deadletters/request.h"
#include "ui/live/background_task.h"

#include <QObject>

class QAction;

namespace weir::ui {

class Console;
class LetterBrowser;
class LetterList;

/// The commands for the selected dead letters. Each leads to a preview, or touches only a file.
class LetterActions : public QObject
{
    Q_OBJECT

public:
    LetterActions(Console &console, const LetterBrowser &browser, LetterList &list, QWidget *page);

    QList<QAction *> onMessages() const { return {m_replay, m_edit, m_discard}; }
    QList<QAction *> onFiles() const { return {m_export, m_saveBody, m_import}; }

signals:
    void finished(const QString &notice, const QString &problem);

private:
    void follow();
    void preview(deadletters::Action action);
    void edit();
    void exportTo(const QString &path);
    void saveBodyTo(const QString &path);
    void importFrom(const QString &path);
    void report(const Result<QString> &outcome);

    Console &m_console;
    const LetterBrowser &m_browser;
    LetterList &m_list;
    QWidget *m_page;
    BackgroundTask m_editTask;
    BackgroundTask m_fileTask;
    QAction *m_replay;
    QAction *m_edit;
    QAction *m_discard;
    QAction *m_export;
    QAction *m_saveBody;
    QAction *m_import;
};

} // namespace weir::ui
