#include "core/engine/dedupe/stamp.h"

#include "core/support/text.h"

#include <QByteArrayList>

namespace weir::dedupe {
namespace {

constexpr std::size_t mostStamps = 8;

std::string lineOf(const Stamp &stamp)
{
    return toHex(stamp.content.view()) + ' ' + stamp.input;
}

} // namespace

std::vector<Stamp> stampsOf(const Message &message)
{
    constexpr qsizetype hexLength = 2 * sizeof(Digest);
    std::vector<Stamp> stamps;
    const std::optional<Value> text = message.annotation(stampAnnotation);
    if (!text)
        return stamps;
    for (const QByteArray &line : QByteArray::fromStdString(text->toText()).split('\n')) {
        if (line.indexOf(' ') == hexLength && stamps.size() < mostStamps)
            stamps.push_back(
                {line.mid(hexLength + 1).toStdString(),
                 Digest::fromBytes(QByteArray::fromHex(line.left(hexLength)).toStdString())});
    }
    return stamps;
}

void addStamp(Message &message, const Stamp &stamp)
{
    std::string text = lineOf(stamp);
    for (const Stamp &earlier : stampsOf(message)) {
        if (!equalIgnoringCase(earlier.input, stamp.input))
            text += '\n' + lineOf(earlier);
    }
    message.setAnnotation(stampAnnotation, Value::text(text));
}

void inheritStamps(Message &output, const Message &input)
{
    if (const std::optional<Value> stamps = input.annotation(stampAnnotation))
        output.setAnnotation(stampAnnotation, *stamps);
}

} // namespace weir::dedupe
