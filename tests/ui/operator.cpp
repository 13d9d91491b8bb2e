#include "tests/ui/operator.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QMimeData>
#include <QTabBar>
#include <QTableView>
#include <QToolButton>
#include <QTreeView>

#include <algorithm>

namespace weir::testing {

Operator::Operator(std::shared_ptr<const workspace::Workspace> workspace, ui::Console::Mode mode)
    : m_console(std::make_unique<ui::Console>(std::move(workspace), mode)),
      m_ownWindow(std::make_unique<ui::MainWindow>(*m_console)), m_window(*m_ownWindow)
{
    takeSeat();
}

Operator::Operator(ui::MainWindow &window) : m_window(window)
{
    takeSeat();
}

void Operator::takeSeat()
{
    m_window.show();
    m_window.activateWindow();
    if (!QTest::qWaitForWindowActive(&m_window))
        giveUp("the window did not open");
    for (const QTableView *table : m_window.findChildren<QTableView *>())
        new QAbstractItemModelTester(table->model(), table->model());
    for (const QTreeView *tree : m_window.findChildren<QTreeView *>())
        new QAbstractItemModelTester(tree->model(), tree->model());
}

void Operator::click(const QString &name)
{
    auto &button = find<QAbstractButton>(name);
    waitUntil([&button] { return button.isEnabled(); });
    QTest::mouseClick(&button, Qt::LeftButton, {}, {10, button.height() / 2});
}

void Operator::openPage(const QString &name)
{
    m_window.activateWindow();
    waitUntil([this] { return m_window.isActiveWindow(); });
    QTest::mouseClick(&find<QToolButton>(name), Qt::LeftButton);
}

void Operator::openTab(const QString &heading)
{
    for (QTabBar *bar : m_window.findChildren<QTabBar *>()) {
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (bar->isVisible() && bar->isTabVisible(tab) && bar->tabText(tab) == heading)
                return QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
        }
    }
    giveUp("there is no tab " + heading.toStdString());
}

void Operator::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    QTest::keyClick(m_window.windowHandle(), key, modifiers);
}

void Operator::type(const QString &text)
{
    QTest::keyClicks(QApplication::focusWidget(), text);
}

void Operator::fill(const QString &field, const QString &text)
{
    QTest::keyClicks(&find(field), text);
}

void Operator::clickRow(const QString &table, int row, bool twice)
{
    auto &view = find<QTableView>(table);
    waitUntil([&] { return view.model()->rowCount() > row; });
    const QModelIndex cell = view.model()->index(row, view.isColumnHidden(0) ? 1 : 0);
    view.scrollTo(cell);
    const QPoint place = view.visualRect(cell).center();
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, place);
    if (twice)
        QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, place);
}

void Operator::drop(const std::string &path)
{
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    const QPoint place = m_window.rect().center();
    QDragEnterEvent enter(place, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release(place, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.windowHandle(), &enter);
    QApplication::sendEvent(m_window.windowHandle(), &release);
}

void Operator::see(const QString &name, const QString &text, const Caller &where)
{
    QStringList seen;
    auto sayWhatWasSeen = qScopeGuard([&] { qWarning() << name << "showed only" << seen; });
    const auto shows = [&](const QWidget *widget) {
        const QString shown =
            widget->property("text").toString() + widget->property("plainText").toString();
        if (!seen.contains(shown))
            seen << shown;
        // A figure must match whole: 3 is not 13.
        return text.front().isDigit() && !text.contains(' ') ? shown == text : shown.contains(text);
    };
    waitUntil([&] { return std::ranges::any_of(named(name), shows); }, where);
    sayWhatWasSeen.dismiss();
}

QStringList Operator::column(const QString &table, int column, int rows)
{
    const QAbstractItemModel *model = find<QTableView>(table).model();
    waitUntil([&] { return model->rowCount() == rows; });
    QStringList cells;
    for (int row = 0; row < rows; ++row)
        cells << model->index(row, column).data().toString();
    return cells;
}

QWidget &Operator::find(const QString &name, const QMetaObject &type)
{
    QWidget *found = nullptr;
    const auto sayWhich = qScopeGuard([&] {
        if (!found)
            qWarning() << "Nothing has the name" << name;
    });
    waitUntil([&] {
        for (QWidget *widget : named(name))
            found = type.cast(widget) ? widget : found;
        return found != nullptr;
    });
    return *found;
}

QList<QWidget *> Operator::named(const QString &name) const
{
    QList<QWidget *> widgets = m_window.findChildren<QWidget *>();
    widgets.removeIf([&name](const QWidget *widget) {
        return !widget->isVisible()
               || (widget->accessibleName() != name && widget->objectName() != name);
    });
    return widgets;
}

} // namespace weir::testing
