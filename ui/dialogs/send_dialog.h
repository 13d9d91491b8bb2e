#pragma once

#include "core/operations/feeds/remembered.h"
#include "core/operations/feeds/send.h"
#include "core/support/threads/guarded.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/models/text_table_model.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QProgressBar;

namespace weir::ui {

class ForecastTiles;
class ReadingForm;
class Table;

/// Checks a feed, shows its first records and what it would change, and sends it when asked.
class SendDialog : public QDialog
{
    Q_OBJECT

public:
    SendDialog(Console &console, const QStringList &paths, QWidget *parent);

    /// While sending, this stops the sending and leaves the dialog open to say how far it came.
    void reject() override;

signals:
    void processSent(const std::string &process);

private:
    QWidget *makeForm();
    void makeLayout();

    void readKnownProcesses();
    /// If the process has changed to one whose settings are known, it reads the file with those.
    bool recallSettings();
    void invalidate();
    void check();
    void showWhatIsMissing();
    void showChecked(const Result<feeds::CheckedFeed> &checked);
    void askAboutKey();
    void confirmOnProduction();
    void send();
    void showSent(const feeds::SendReport &report);

    feeds::Feed feed() const;
    std::string destination() const;
    feeds::Progress beginProgress(const QString &activity);
    QString warnings() const;
    void updateControls();

    Console &m_console;
    QStringList m_paths;
    std::vector<feeds::RememberedFeed> m_known;
    std::string m_recalledProcess;
    QStringList m_strangeEntities; ///< Remembered, but unknown to the project and the engines.
    bool m_hasRecalled = false;
    std::optional<feeds::CheckedFeed> m_checked;
    bool m_isSending = false;
    std::shared_ptr<Guarded<double>> m_share;
    TextTableModel m_previewModel;
    QComboBox *m_destination;
    QComboBox *m_process;
    QCheckBox *m_snapshot;
    ForecastTiles *m_forecast;
    ReadingForm *m_reading = nullptr;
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
