#pragma once

#include "core/operations/feeds/send.h"
#include "core/support/threads/guarded.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/models/text_table_model.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QProgressBar;

namespace weir::ui {

class Table;

/// Checks a feed, shows its first records, and sends it when asked.
class SendDialog : public QDialog
{
    Q_OBJECT

public:
    SendDialog(Console &console, const QStringList &paths, QWidget *parent);

    /// While sending, this stops the sending and leaves the dialog open to say how far it came.
    void reject() override;

private:
    QWidget *makeForm();
    void makeLayout();

    void readKnownProcesses();
    void readFields();
    void offerFields(const Result<std::vector<std::string>> &names);
    void invalidate();
    void check();
    void showChecked(const Result<feeds::CheckedFeed> &checked);
    void send();
    void showSent(const feeds::SendReport &report);

    feeds::Feed feed() const;
    feeds::Progress beginProgress(const QString &activity);
    QString warnings() const;
    void updateControls();

    Console &m_console;
    QStringList m_paths;
    std::optional<feeds::CheckedFeed> m_checked;
    bool m_isSending = false;
    std::shared_ptr<Guarded<double>> m_share;
    TextTableModel m_previewModel;
    QComboBox *m_destination;
    QComboBox *m_process;
    QComboBox *m_key;
    QComboBox *m_encoding;
    QWidget *m_form = nullptr;
    Table *m_preview;
    QLabel *m_problem;
    QLabel *m_warnings;
    QLabel *m_status;
    QProgressBar *m_progress;
    QPushButton *m_cancel;
    QPushButton *m_send;
    QTimer m_checkTimer;
    QTimer m_progressTimer;
    BackgroundTask m_task;
    BackgroundTask m_processesTask;
};

} // namespace weir::ui
