#include "ui/dialogs/manual_dialog.h"

#include "ui/dialogs/manual_page.h"
#include "ui/theme/theme.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/window_size.h"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QEvent>
#include <QPushButton>
#include <QScreen>
#include <QScrollBar>
#include <QTextBrowser>

namespace weir::ui {

void ManualDialog::showFor(QWidget *window)
{
    auto *dialog = window->findChild<ManualDialog *>();
    if (!dialog)
        dialog = new ManualDialog(window);
    dialog->show(); // First, since pictures are fitted to the width of the view.
    if (dialog->m_page.isEmpty())
        dialog->follow(manualContents());
    dialog->raise();
    dialog->activateWindow();
}

ManualDialog::ManualDialog(QWidget *parent)
    : QDialog(parent), m_view(new QTextBrowser), m_back(makeButton(tr("Back"), "", "manualBack"))
{
    setWindowTitle(tr("Manual – Weir"));
    resize(sizeWithin(screen()->availableSize(), {960, 820}));
    m_view->setAccessibleName(tr("Manual"));
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setOpenLinks(false);
    m_back->setShortcut(QKeySequence::Back);
    QPushButton *contents = makeButton(tr("Contents"), "", "manualContents");
    setLayout(makeColumn({makeRow({m_back, contents, filler}), {m_view, 1}}));
    m_view->setFocus();

    connect(m_view, &QTextBrowser::anchorClicked, this, &ManualDialog::follow);
    connect(m_back, &QPushButton::clicked, this, &ManualDialog::goBack);
    connect(contents, &QPushButton::clicked, this, [this] { follow(manualContents()); });
}

void ManualDialog::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange && !m_page.isEmpty() && m_isDrawnDark != isDark())
        showPlace(place());
    QDialog::changeEvent(event);
}

void ManualDialog::follow(const QUrl &link)
{
    constexpr int longestTrail = 100;
    const QUrl target = m_page.resolved(link);
    if (target.scheme() == "https" || target.scheme() == "http")
        QDesktopServices::openUrl(target);
    if (target.scheme() != manualContents().scheme())
        return;
    if (!m_page.isEmpty())
        m_trail << place();
    if (m_trail.size() > longestTrail)
        m_trail.removeFirst();
    showPlace({target.adjusted(QUrl::RemoveFragment)});
    m_view->scrollToAnchor(target.fragment());
}

void ManualDialog::goBack()
{
    showPlace(m_trail.takeLast());
}

ManualDialog::Place ManualDialog::place() const
{
    return {m_page, m_view->verticalScrollBar()->value()};
}

void ManualDialog::showPlace(const Place &wanted)
{
    m_page = wanted.page;
    m_isDrawnDark = isDark();
    showManualPage(*m_view, m_page);
    // A long page is laid out bit by bit, and the scroll bar hears of its full height only later.
    const int pageHeight = qRound(m_view->document()->documentLayout()->documentSize().height());
    m_view->verticalScrollBar()->setMaximum(std::max(0, pageHeight - m_view->viewport()->height()));
    m_view->verticalScrollBar()->setValue(wanted.scrolled);
    m_view->setFocus();
    m_back->setEnabled(!m_trail.empty());
}

} // namespace weir::ui
