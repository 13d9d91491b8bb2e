#include "ui/models/property_rows.h"

#include "core/bus/dialect/names.h"
#include "core/operations/deadletters/edit.h"
#include "ui/theme/figures.h"

namespace weir::ui {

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

} // namespace weir::ui
