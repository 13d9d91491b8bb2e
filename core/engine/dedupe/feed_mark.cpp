#include "core/engine/dedupe/feed_mark.h"

#include "core/bus/dialect/names.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QtEndian>

namespace weir::dedupe {

// Each look for a property costs, and most messages have one of these or none.
FeedMark FeedMark::of(const Message &message)
{
    constexpr std::size_t longestText = 300;
    FeedMark mark;
    for (encoding::Items all = message.propertyItems(); const auto entry = all.nextEntry();) {
        const std::string_view name = entry->name;
        const auto is = [name](std::string_view known) {
            return name.size() == known.size() && equalIgnoringCase(name, known);
        };
        if (is(snapshotProperty) || (is(feedProperty) && !mark.isSnapshot)) {
            mark.id = Value::fromEncoded(entry->value).toText();
            mark.isSnapshot = is(snapshotProperty) && !mark.id.empty();
        } else if (is(feedSizeProperty)) {
            // JavaScript has only one kind of number, and some senders only text.
            const double size = QByteArray::fromStdString(message.propertyText(name)).toDouble();
            mark.size = size >= 1 && size < 0x1p53 ? std::int64_t(size) : 0;
        } else if (is(feedSenderProperty)) {
            mark.sender = oneLine(message.propertyText(name), longestText);
        } else if (is(feedKeyProperty)) {
            mark.keyFields = oneLine(message.propertyText(name), longestText);
        } else if (is(snapshotCopyProperty) || is(dialect::deadLetterReason)) {
            mark.isCopy = true;
        } else if (is(changeProperty)) {
            mark.hasChange = true;
        }
    }
    if (mark.isCopy && !mark.sender.empty()) // Or the ledger would show old data as today's export.
        mark.sender = "a copy of one by " + mark.sender;
    if (mark.id.size() > dialect::limit::idLength)
        mark.id = toHex(Digest::of(mark.id).view());
    return mark;
}

void FeedMark::writeTo(Message &message) const
{
    if (!id.empty())
        message.setProperty(isSnapshot ? snapshotProperty : feedProperty, Value::text(id));
    if (size > 0)
        message.setProperty(feedSizeProperty, Value::int64(size));
    if (!sender.empty())
        message.setProperty(feedSenderProperty, Value::text(sender));
    if (!keyFields.empty())
        message.setProperty(feedKeyProperty, Value::text(keyFields));
}

std::uint32_t FeedMark::tagOf(std::string_view id)
{
    return std::max(1U, qFromLittleEndian<quint32>(Digest::of(id).bytes.data()) >> 4);
}

bool isDeletion(const Message &message)
{
    const std::optional<Value> change = message.property(changeProperty);
    return change && change->toText() == "deleted";
}

} // namespace weir::dedupe
