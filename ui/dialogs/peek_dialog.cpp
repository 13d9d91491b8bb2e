#include "ui/dialogs/peek_dialog.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/project/workspace/looking.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/job_board.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QPushButton>

namespace weir::ui {
namespace {

constexpr std::int64_t maxMessages = 250;

QString propertyText(const Message &message, const char *name)
{
    return cellText(message.property(name).value_or(Value()).toText());
}

QString stateText(const Message &message)
{
    const auto when = [](Timestamp time) { return timeText(time, "MM-dd HH:mm ") + zoneName(); };
    if (dialect::stateOf(message) == dialect::MessageState::Scheduled)
        return PeekDialog::tr("Scheduled for %1")
            .arg(when(dialect::scheduledTimeOf(message).value_or(Timestamp())));
    if (!dialect::isActive(message))
        return PeekDialog::tr("Deferred");
    const std::optional<Timestamp> expiry = dialect::expiryOf(message);
    return expiry ? PeekDialog::tr("Expires %1").arg(when(*expiry)) : PeekDialog::tr("Active");
}

QString nameText(const Message &message)
{
    QStringList parts{propertyText(message, dialect::processProperty),
                      propertyText(message, dialect::keyProperty)};
    parts.removeAll("");
    if (parts.empty())
        parts << cellText(message.field(Message::Field::MessageId).toText());
    const std::string session = dialect::sessionOf(message);
    return session.empty()
               ? parts.join(' ')
               : PeekDialog::tr("%1, in session %2").arg(parts.join(' '), cellText(session));
}

} // namespace

PeekDialog::PeekDialog(Console &console, const std::string &entity, QWidget *parent)
    : QDialog(parent), m_console(console), m_entity(entity),
      m_list(new Table(tr("Messages"), &m_listModel)),
      m_properties(new Table(tr("Properties"), &m_propertyModel)), m_body(makeCodeView(tr("Body"))),
      m_summary(makeLabel("muted")), m_problem(makeBanner("problem")),
      m_setAside(makeButton({}, "small", "setAside"))
{
    setWindowTitle(tr("Messages in %1").arg(qt(entity)));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(1180, 620);

    auto *refresh = new QAction(icon("refresh"), tr("Refresh"), this);
    refresh->setShortcut(Qt::Key_F5);
    connect(refresh, &QAction::triggered, this, &PeekDialog::load);
    auto *list = new Card(windowTitle());
    connect(m_setAside, &QPushButton::clicked, this, &PeekDialog::previewSetAside);
    connect(&console.jobs(), &JobBoard::jobEnded, this, [this](const deadletters::JobRecord &job) {
        if (job.request.areSetAside)
            load();
    });
    list->addAside(m_setAside);
    list->addAside(makeButton(refresh));
    list->addContent(m_list);
    list->addContent(m_summary, 0);
    auto *details = new Card(tr("Properties and body"));
    details->addContent(m_properties, 2);
    details->addContent(m_body, 3);

    QPushButton *close = makeButton(tr("Close"));
    setLayout(makeColumn({m_problem, {makeSplitter({list, details}, {660, 500}), 1}, close}));
    layout()->setAlignment(close, Qt::AlignRight);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);

    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) { showDetails(current.row()); });
    load();
    m_list->setColumnWidths({86, 185, 170});
    m_list->setFocus();
    m_properties->setColumnWidths({140, 0, 84});
    m_properties->stretchColumn(1);
    m_properties->setEmptyText(tr("Select a message to see what it holds."));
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
    m_task.start(peek, [this](const auto &messages) { showMessages(messages); });
}

void PeekDialog::showMessages(const Result<std::vector<Message>> &messages)
{
    m_messages = messages.value_or(std::vector<Message>());
    QList<QStringList> rows;
    for (const Message &message : m_messages) {
        const dialect::Position position = dialect::positionOrPlaceOf(message);
        rows.append(
            {qt(dialect::sequenceText(position.sequence)),
             position.enqueuedMs == 0 ? missingFigure : timeText(fromUnixMs(position.enqueuedMs)),
             stateText(message), nameText(message)});
    }
    m_listModel.setTable({tr("Sequence"), tr("Enqueued"), tr("State"), tr("Message")}, rows);
    m_list->setEmptyText(messages ? tr("There are no messages here.")
                                  : tr("The messages could not be read. F5 tries again."));
    m_list->selectRow(0);
    showDetails(0);
    setBanner(m_problem, problemText(messages));
    m_summary->setText((rows.size() < maxMessages
                            ? (m_console.capabilities().safePeek
                                   ? tr("%1 at %2. Peeking takes no lock.")
                                   : tr("%1 at %2. They were held for a moment, and given back."))
                            : tr("The first %1 at %2. weirctl peek lists them all."))
                           .arg(countText(rows.size(), "message"), timeText(now())));
}

void PeekDialog::showDetails(int row)
{
    QList<QStringList> rows;
    m_body->clear();
    m_setAside->hide();
    if (row >= 0 && row < std::ssize(m_messages)) {
        const Message &message = m_messages[row];
        rows = propertyRows(message);
        m_setAside->setVisible(!dialect::isActive(message));
        m_setAside->setText(dialect::stateOf(message) == dialect::MessageState::Scheduled
                                ? tr("Cancel it…")
                                : tr("Recover it…"));
        m_body->setPlainText(bodyText(message.body().bytes));
    }
    m_propertyModel.setTable({tr("Name"), tr("Value"), tr("Type")}, rows);
}

void PeekDialog::previewSetAside()
{
    using deadletters::Action;
    const Message &message = m_messages.at(std::size_t(m_list->currentIndex().row()));
    const bool isScheduled = dialect::stateOf(message) == dialect::MessageState::Scheduled;
    const deadletters::Request request{.action = isScheduled ? Action::Discard : Action::Replay,
                                       .source = {m_entity},
                                       .areSetAside = true};
    (new PreviewDialog(m_console, request, {dialect::positionOrPlaceOf(message).sequence}, this))
        ->open();
}

} // namespace weir::ui
