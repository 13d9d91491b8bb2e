#pragma once

#include "core/operations/deadletters/letter.h"
#include "core/operations/search/search.h"
#include "core/support/threads/guarded.h"
#include "ui/live/background_task.h"
#include "ui/models/text_table_model.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace weir::ui {

class Table;

/// Finds messages in all queues and subscriptions. Closing it stops the search and keeps the hits.
class SearchDialog : public QDialog
{
    Q_OBJECT

public:
    SearchDialog(std::shared_ptr<const workspace::Workspace> workspace, QWidget *parent);

    /// Shows it in front, ready for typing, without blocking the window.
    void present();

signals:
    void deadLettersWanted(const weir::dialect::Address &queue, const QString &text,
                           const QString &filter);
    void causeWanted(const weir::dialect::Address &queue, const weir::deadletters::Cause &cause,
                     std::int64_t origin);

protected:
    void keyPressEvent(QKeyEvent *event) override;

private:
    /// What the worker has found since the dialog last looked.
    struct Arrivals
    {
        search::Progress progress;
        QList<std::shared_ptr<const search::Hit>> hits;
        QList<QStringList> rows;
    };

    void arrange();
    void connectParts();
    void checkFilter();
    void start();
    void takeArrivals();
    void showRunning(bool isRunning);
    void showOutcome(const Result<search::Report> &report);
    void showDetails(int row);
    void openDeadLetter();
    void openAlike();

    std::shared_ptr<const workspace::Workspace> m_workspace;
    QString m_searchedText; ///< The fields may have changed since.
    QString m_searchedFilter;
    std::shared_ptr<Guarded<Arrivals>> m_arrivals;
    QList<std::shared_ptr<const search::Hit>> m_hits;
    TextTableModel m_hitModel;
    TextTableModel m_propertyModel;
    QLineEdit *m_text;
    QLineEdit *m_filter;
    QPushButton *m_start;
    QPushButton *m_stop;
    QPushButton *m_open;
    QPushButton *m_openAlike;
    QLabel *m_inputProblem;
    QLabel *m_problem;
    QLabel *m_summary;
    QLabel *m_bodyLabel;
    QProgressBar *m_progress;
    QPlainTextEdit *m_leftOut;
    Table *m_list;
    Table *m_properties;
    QPlainTextEdit *m_body;
    QTimer m_follower;
    BackgroundTask m_search;
    BackgroundTask m_reading;
};

} // namespace weir::ui
