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
    std::set<std::int64_t> sequences; ///< Without any, the form asks for a text and a filter.
};

/// Asks what a move or a purge of active messages needs to know, finds them, and opens the job's
/// preview.
void askToTake(Console &console, QWidget *parent, const Taking &taking,
               const std::function<void(const QString &notice)> &started);

} // namespace weir::ui
