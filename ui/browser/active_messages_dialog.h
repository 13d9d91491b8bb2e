#pragma once

#include "core/operations/deadletters/request.h"

#include <QDialog>
#include <QLabel>
#include <QPushButton>

namespace weir::ui {

class Console;
class LetterPanes;

/// The messages that wait in an entity, as the last scan saw them. Looking consumes none.
class ActiveMessagesDialog : public QDialog
{
    Q_OBJECT

public:
    ActiveMessagesDialog(Console &console, const std::string &entity, QWidget *parent);

private:
    void connectParts();
    void refresh();
    void showState();
    /// The operator's selection, or else all that are listed.
    void takeSelection(bool moves);

    Console &m_console;
    LetterPanes *m_panes;
    QLabel *m_problem;
    QLabel *m_notice;
    QPushButton *m_move;
    QPushButton *m_purge;
    QPushButton *m_setAside; ///< It cancels a scheduled message, or recovers a deferred one.
    deadletters::Request m_setAsideRequest;
    std::int64_t m_shownSequence = 0;
};

} // namespace weir::ui
