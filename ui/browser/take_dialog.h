#pragma once

#include <QWidget>

#include <functional>
#include <set>

namespace weir::ui {

class Console;

struct Taking
{
    std::string entity;
    bool moves = false;               ///< Otherwise it purges.
    std::set<std::int64_t> sequences; ///< Without any, a purge takes all and a move asks which.
};

/// Opens the preview of a purge of active messages, or of a move once it knows where to. `notify`
/// hears of the job's start and of its end.
void askToTake(Console &console, QWidget *parent, const Taking &taking,
               const std::function<void(const QString &notice)> &notify);

} // namespace weir::ui
