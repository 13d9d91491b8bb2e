#include "ui/dialogs/peek_dialog.h"

#include "core/dedupe/key.h"
#include "core/dialect/broker_fields.h"
#include "core/workspace/looking.h"
#include "ui/models/body_text.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>
#include <QToolButton>

#include "ui/models/property_rows.h"
#include <algorithm>

namespace weir::ui {
namespace {

constexpr std::int64_t maxMessages = 250;

QString propertyText(const Message &message, const char *name)
{
    return cellText(message.property(name).value_or(Value()).toText());
}

} // namespace

PeekDialog::PeekDialog(const Console &console, const std::string &entity, QWidget *parent)
    : QDialog(parent), m_console(console), m_entity(entity),
      m_list(new Table(tr("Messages"), &m_listModel)),
      m_properties(new Table(tr("Properties"), &m_propertyModel)), m_body(makeCodeView(tr("Body"))),
      m_summary(makeLabel("muted")), m_problem(makeBanner("problem"))
{
    setWindowTitle(tr("Messages in %1").arg(qt(entity)));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(1080, 620);

    auto *refresh = new QAction(icon("refresh"), tr("Refresh"), this);
    refresh->setShortcut(Qt::Key_F5);
    connect(refresh, &QAction::triggered, this, &PeekDialog::load);
    auto *list = new Card(windowTitle());
    list->addAside(makeButton(refresh));
    list->addContent(m_list);
    list->addContent(m_summary, 0);
    auto *details = new Card(tr("Properties and body"));
    details->addContent(m_properties, 2);
    details->addContent(m_body, 3);

    auto *layout = new QVBoxLayout(this);
    layout->addWidget(m_problem);
    layout->addWidget(makeSplitter({list, details}, {620, 440}), 1);
    QPushButton *close = makeButton(tr("Close"));
    layout->addWidget(close, 0, Qt::AlignRight);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);

    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) { showDetails(current.row()); });
    load();
    m_list->setColumnWidths({80, 190, 110});
    m_properties->setColumnWidths({150, 180});
}

void PeekDialog::load()
{
    showMessages({});
    m_summary->clear();
    m_list->setEmptyText(tr("Peeking…"));
    const auto peek = [workspace = m_console.workspace(),
                       address = m_entity](const std::stop_token &stop) {
        std::vector<Message> messages;
        const auto keep = [&messages](Message &message) {
            messages.push_back(std::move(message));
            return true;
        };
        return workspace::peek(*workspace, address, maxMessages, keep, stop).map([&] {
            return std::move(messages);
        });
    };
    m_job.start(peek, [this](const auto &messages) { showMessages(messages); });
}

void PeekDialog::showMessages(const Result<std::vector<Message>> &messages)
{

    m_messages = messages.value_or(std::vector<Message>());
    QList<QStringList> rows;
    for (const Message &message : m_messages) {
        const dialect::Position position =
            dialect::positionOf(message).value_or(dialect::Position());
        rows.append({QString::number(position.sequence), timeText(fromUnixMs(position.enqueuedMs)),
                     propertyText(message, dedupe::processProperty),
                     propertyText(message, dedupe::keyProperty)});
    }
    m_listModel.setTable({tr("Sequence"), tr("Enqueued"), tr("Process"), tr("Key")}, rows);
    m_list->setEmptyText(messages ? tr("There are no messages here.")
                                  : tr("The messages could not be read. F5 tries again."));
    m_list->selectRow(0);
    showDetails(0);
    setBanner(m_problem, messages ? QString() : qt(messages.error().message));
    m_summary->setText((rows.size() < maxMessages
                            ? tr("%1 at %2. Peeking takes no lock.")
                            : tr("The first %1 at %2. weirctl peek lists them all."))
                           .arg(countText(rows.size(), "message"), timeText(now())));
}

void PeekDialog::showDetails(int row)
{
    QList<QStringList> rows;
    m_body->clear();
    if (row >= 0 && row < std::ssize(m_messages)) {
        const Message &message = m_messages[row];
        rows = propertyRows(message);
        m_body->setPlainText(bodyText(message.body().bytes));
    }
    m_propertyModel.setTable({tr("Name"), tr("Value"), tr("Type")}, rows);
}

} // namespace weir::ui
