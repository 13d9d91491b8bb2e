#include "ui/browser/cells.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/message/bodies/content.h"
#include "core/support/json/pointer.h"
#include "ui/browser/columns.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"

namespace weir::ui {
namespace {

QString waitingStateText(const Message &message)
{
    const auto when = [](Timestamp time) { return timeText(time, "MM-dd HH:mm ") + zoneName(); };
    if (dialect::stateOf(message) == dialect::MessageState::Scheduled)
        return QObject::tr("Scheduled for %1")
            .arg(when(dialect::scheduledTimeOf(message).value_or(Timestamp())));
    if (!dialect::isActive(message))
        return QObject::tr("Deferred");
    const std::optional<Timestamp> expiry = dialect::expiryOf(message);
    return expiry ? QObject::tr("Expires %1").arg(when(*expiry)) : QObject::tr("Active");
}

QString deadStateText(const deadletters::Summary &letter)
{
    QStringList words;
    if (letter.isSuperseded)
        words << QObject::tr("Superseded");
    if (letter.isDeferred)
        words << QObject::tr("Deferred");
    if (letter.replays > 0)
        words << QObject::tr("Replayed %1×").arg(letter.replays);
    return words.join(", ");
}

json::Node bodyTreeOf(const Message &message)
{
    return json::parse(bodies::Content::of(message).bytes).value_or(json::Node());
}

QString propertyCell(const Message &message, const QString &name)
{
    const QList<QStringList> rows = propertyRows(message);
    for (const Qt::CaseSensitivity letterCase : {Qt::CaseSensitive, Qt::CaseInsensitive}) {
        for (const QStringList &row : rows) {
            if (row[0].compare(name, letterCase) == 0)
                return row[1];
        }
    }
    return {};
}

QStringList cellsOfMessage(const Message &message, const deadletters::Summary &summary,
                           const QStringList &ids, bool isActive)
{
    const QHash<QString, QString> usual{
        {columns::sequence, {}}, // The model knows it without reading.
        {columns::enqueued, summary.enqueued == Timestamp()
                                ? missingFigure
                                : timeText(summary.enqueued, "MM-dd HH:mm:ss")},
        {columns::label, qt(summary.name)},
        {columns::state, isActive ? waitingStateText(message) : deadStateText(summary)},
        {columns::session, cellText(dialect::sessionOf(message))},
        {columns::reason, qt(summary.reason)},
        {columns::description, qt(summary.description)}};
    std::optional<json::Node> body;
    QStringList cells;
    for (const QString &id : ids) {
        if (!id.startsWith('/')) {
            cells << (usual.contains(id) ? usual.value(id) : propertyCell(message, id));
            continue;
        }
        if (!body)
            body = bodyTreeOf(message);
        const json::Node *field = json::valueAt(*body, id.toStdString());
        cells << (field ? cellText(field->isContainer() ? json::compact(*field) : field->text)
                        : QString());
    }
    return cells;
}

void offerFields(const json::Node &node, const std::string &pointer, QStringList &ids)
{
    constexpr qsizetype mostOffered = 200;
    if (!node.isContainer() && !pointer.empty())
        ids << QString::fromStdString(pointer);
    for (std::size_t i = 0; i < node.children.size() && ids.size() < mostOffered; ++i) {
        const json::Node &child = node.children[i];
        const std::string step =
            node.kind == json::Node::Kind::Array ? std::to_string(i) : child.name;
        offerFields(child, pointer + json::pointerStep(step), ids);
    }
}

} // namespace

Result<CellRows> readCells(const LetterSource &source, const std::vector<std::int64_t> &sequences,
                           const QStringList &ids)
{
    WEIR_ASSIGN(const deadletters::Cache cache, source.cache());
    deadletters::Supersession supersession = source.supersession();
    WEIR_ASSIGN(const auto summaries, summarize(cache, supersession, sequences));
    CellRows rows;
    WEIR_TRY(cache.read(sequences, [&](const Message &message) {
        const auto summary = std::ranges::find(summaries, deadletters::positionOf(message).sequence,
                                               &deadletters::Summary::sequence);
        if (summary != summaries.end())
            rows[summary->sequence] = cellsOfMessage(message, *summary, ids, source.areActive);
        return Result<>();
    }));
    return rows;
}

QStringList fieldsOf(const json::Node &body)
{
    QStringList pointers;
    offerFields(body, {}, pointers);
    return pointers;
}

QStringList columnsOfferedBy(const Message &message)
{
    QStringList ids;
    for (const QStringList &row : propertyRows(message))
        ids << row[0];
    return fieldsOf(bodyTreeOf(message)) + ids;
}

} // namespace weir::ui
