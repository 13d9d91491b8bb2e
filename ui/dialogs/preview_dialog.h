#pragma once

#include "core/operations/deadletters/plan/preview.h"
#include "ui/live/background_task.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QScrollArea;
class QSpinBox;

namespace weir::ui {

class Console;

/// Says what a job would do, lets its options be changed, and starts it.
class PreviewDialog : public QDialog
{
    Q_OBJECT

public:
    /// A purge finds the active ones among `sequences` itself, and all if it is given none.
    PreviewDialog(Console &console, deadletters::Request request,
                  std::vector<std::int64_t> sequences, QWidget *parent);

private:
    QLayout *makeDestination();
    QLayout *makeOptions();
    QLayout *makePace();
    QLayout *makeButtons();
    bool needsName() const;
    void compute();
    void applyRules();
    void applyOptions(deadletters::Request &request) const;
    void showPreview();
    void growToFitFacts();

    Console &m_console;
    deadletters::Request m_request;
    std::shared_ptr<const std::vector<std::int64_t>> m_sequences;
    std::shared_ptr<deadletters::Preview> m_preview;
    BackgroundTask m_task;
    std::shared_ptr<std::atomic<int>> m_done; ///< How many the job has looked at.
    QLabel *m_headline;
    QLabel *m_problem;
    QLabel *m_state;
    QProgressBar *m_progress;
    QScrollArea *m_facts;
    QComboBox *m_destination;
    QCheckBox *m_includeSuperseded;
    QCheckBox *m_acceptUnchecked;
    QCheckBox *m_acceptExtras;
    QPushButton *m_applyRules;
    QCheckBox *m_hasTrial;
    QSpinBox *m_trial;
    QSpinBox *m_trialWait;
    QCheckBox *m_hasRate;
    QSpinBox *m_rate;
    QLineEdit *m_note;
    QLineEdit *m_confirmation;
    QPushButton *m_proceed;
};

} // namespace weir::ui
