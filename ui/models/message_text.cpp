#include "ui/models/message_text.h"

#include "core/bus/dialect/names.h"
#include "core/operations/deadletters/edit.h"
#include "core/support/escapes.h"
#include "ui/theme/figures.h"

#include <QCoreApplication>

#include <span>

namespace weir::ui {
namespace {

constexpr std::size_t maxRows = 1000;

QStringList linesOf(std::string_view bytes)
{
    return qt(bodies::laidOut(bytes, bodies::bestViewOf(bytes), 1 << 20)).split('\n');
}

} // namespace

QString bodyText(std::string_view bytes, std::optional<bodies::View> view)
{
    constexpr qsizetype longest = 32 << 10; // Laying out more would stall the window.
    const bodies::View chosen = view ? *view : bodies::bestViewOf(bytes);
    const std::string laidOut = bodies::laidOut(bytes, chosen, 4 * longest);
    // Twelve bytes of escapes make two code units, so this much is more than is shown.
    const std::string_view start = std::string_view(laidOut).substr(0, 8 * longest);
    const QString text = chosen == bodies::View::Json ? qt(withFewestEscapes(start)) : qt(start);
    if (text.size() <= longest)
        return text;
    return text.left(longest)
           + QCoreApplication::translate("bodyText", "\n\n… cut here. The whole has %1.")
                 .arg(countText(std::ssize(bytes), "byte"));
}

QList<QStringList> propertyRows(const Message &message)
{
    Properties all = message.properties();
    std::ranges::stable_sort(all, {}, [](const Property &property) {
        constexpr std::array first{dialect::deadLetterReason, dialect::deadLetterDescription,
                                   dialect::lastErrorProperty};
        return std::ranges::find(first, property.name) - first.begin();
    });
    const auto addUnlessNull = [&all](const char *name, const Value &value) {
        if (!value.isNull())
            all.push_back({name, value});
    };
    addUnlessNull("sys.MessageId", message.field(Message::Field::MessageId));
    for (const auto &[name, field] : deadletters::editableFields)
        addUnlessNull(name, message.field(field));
    addUnlessNull("sys.ContentEncoding", message.field(Message::Field::ContentEncoding));
    addUnlessNull("sys.TimeToLive", message.header(Message::HeaderField::TimeToLive));
    addUnlessNull("sys.DeliveryCount", message.header(Message::HeaderField::DeliveryCount));
    std::ranges::copy(message.annotations(), std::back_inserter(all));

    QList<QStringList> rows;
    for (const auto &[name, value] : all) {
        const TypedText typed = TypedText::of(value);
        rows.append({cellText(name), cellText(typed.text), qt(typed.type)});
    }
    return rows;
}

QList<QStringList> differenceRows(const std::vector<json::Difference> &differences)
{
    QList<QStringList> rows;
    for (const auto &[pointer, before, after, field] :
         std::span(differences).first(std::min(differences.size(), maxRows)))
        rows.append({pointer.empty() ? QObject::tr("(whole body)") : cellText(pointer.substr(1)),
                     before ? cellText(*before) : QObject::tr("(absent)"),
                     after ? cellText(*after) : QObject::tr("(removed)")});
    return rows;
}

QList<QStringList> differenceRows(std::string_view before, std::string_view after)
{
    const Result<json::Node> first = json::parse(before);
    const Result<json::Node> second = json::parse(after);
    QList<QStringList> rows;
    if (first && second) {
        rows = differenceRows(json::differences(*first, *second));
    } else {
        QStringList old = linesOf(before);
        QStringList current = linesOf(after);
        while (!old.empty() && !current.empty() && old.back() == current.back()) {
            old.pop_back();
            current.pop_back();
        }
        const auto cell = [](const QStringList &lines, qsizetype line) {
            return line < lines.size() ? cellText(lines[line].trimmed().toStdString())
                                       : QObject::tr("(absent)");
        };
        for (qsizetype line = 0; line < std::max(old.size(), current.size()); ++line) {
            if (rows.size() < qsizetype(maxRows) && old.value(line) != current.value(line))
                rows.append(
                    {QObject::tr("line %1").arg(line + 1), cell(old, line), cell(current, line)});
        }
    }
    if (rows.empty() && before != after)
        rows.append({QObject::tr("(white space or order)"), cellText(before), cellText(after)});
    return rows;
}

} // namespace weir::ui
