#pragma once

#include "tests/support/scratch.h"
#include "tests/support/testing.h"
#include "ui/shell/main_window.h"

namespace weir::testing {

/// Works a real window with mouse and keyboard. Widgets are found as a screen reader finds them,
/// by accessible name, or else by object name; only visible ones count.
class Operator
{
public:
    explicit Operator(std::shared_ptr<const workspace::Workspace> workspace,
                      ui::Console::Mode mode = ui::Console::Mode::Live);

    /// At a window that somebody else owns.
    explicit Operator(ui::MainWindow &window);

    ui::MainWindow &window() { return m_window; }

    /// Waits for it to show.
    template<typename T = QWidget>
    T &find(const QString &name)
    {
        return static_cast<T &>(find(name, T::staticMetaObject));
    }

    void click(const QString &name);
    /// Also gives the window the keyboard back, which nothing does offscreen after a dialog.
    void openPage(const QString &name);
    void openTab(const QString &heading);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void type(const QString &text);
    void fill(const QString &field, const QString &text);
    /// Waits for the row to be there.
    void clickRow(const QString &table, int row, bool twice = false);
    void drop(const std::string &path);

    /// Waits until a widget with this name shows the text, or text that contains it.
    void see(const QString &name, const QString &text, const Caller &where = Caller::current());
    /// Waits for the table to have so many rows, and gives one column of them.
    QStringList column(const QString &table, int column, int rows);

private:
    QWidget &find(const QString &name, const QMetaObject &type);
    QList<QWidget *> named(const QString &name) const;

    void takeSeat();

    std::unique_ptr<ui::Console> m_console;
    std::unique_ptr<ui::MainWindow> m_ownWindow;
    ui::MainWindow &m_window;
};

} // namespace weir::testing
