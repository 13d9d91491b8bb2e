#pragma once

#include "core/operations/feeds/pipeline.h"
#include "core/operations/feeds/send.h"
#include "ui/live/background_task.h"

#include <QDialog>
#include <QTimer>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QStandardItemModel;

namespace weir::ui {

class Console;
class ReadingForm;
class Table;

/// Proposes a pipeline for a sample file, and writes its project. It changes nothing on a bus.
class PipelineDialog : public QDialog
{
    Q_OBJECT

public:
    /// The bus is the one that the project will be opened on. `openProject` may be empty.
    PipelineDialog(const QString &sample, QString busName, const Console &console,
                   QString openProject, QWidget *parent);

signals:
    void written(const QString &projectFile, const weir::feeds::CheckedFeed &sample);

private:
    QLayout *makePlaces();
    QLayout *makeCards();
    void showFields();
    void invalidate();
    void check();
    void askToStop();
    void write(bool mayReplace);

    feeds::Pipeline pipeline() const;
    QString projectFile() const;
    QStringList sendingSteps() const;
    QString planText() const;
    void updateControls();

    QString m_sample;
    QString m_busName;
    const Console &m_console;
    QString m_openProject;
    bool m_isReadOnly;
    std::int64_t m_waitingFiles = 0; ///< Those that the watcher would take at once,
    bool m_isSampleWaiting = false;  ///< and whether the sample is among them.
    std::optional<feeds::CheckedFeed> m_checked;
    bool m_isWriting = false;
    QLineEdit *m_process;
    ReadingForm *m_reading;
    QLineEdit *m_folder;
    QLineEdit *m_pattern;
    QLineEdit *m_projectFile;
    QCheckBox *m_extends;
    QCheckBox *m_snapshot;
    QStandardItemModel *m_fields;
    Table *m_fieldTable;
    QPlainTextEdit *m_plan;
    QPlainTextEdit *m_projectText;
    QWidget *m_settings = nullptr;
    QLabel *m_problem;
    QLabel *m_warnings;
    QLabel *m_status;
    QPushButton *m_create;
    QTimer m_checkTimer;
    BackgroundTask m_task;
};

} // namespace weir::ui
