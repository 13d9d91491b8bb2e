#pragma once

#include <QWidget>
#include <map>

namespace weir::ui {

class JobBoard;
class JobStrip;

/// A line for each job on the board, with its progress and its controls. Hidden without one.
class JobStrips : public QWidget
{
    Q_OBJECT

public:
    explicit JobStrips(JobBoard &board);

signals:
    void historyWanted(std::int64_t job);

private:
    void follow();

    JobBoard &m_board;
    std::map<int, JobStrip *> m_strips; ///< By ticket.
};

} // namespace weir::ui
