#include "core/operations/deadletters/letter.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/message/bodies/content.h"
#include "core/message/frameworks.h"
#include "core/support/escapes.h"
#include "core/support/text.h"

#include <QRegularExpression>

namespace weir::deadletters {
namespace {

std::string inEachReading(std::string text)
{
    constexpr int depth = 2; // An envelope often carries JSON as a string within JSON.
    std::string readings = caseFolded(text);
    for (int level = 0; level < depth && text.find('\\') != std::string::npos; ++level) {
        text = withoutEscapes(text);
        readings += '\n' + caseFolded(text);
    }
    return readings;
}

} // namespace

dialect::Position positionOf(const Message &letter)
{
    return dialect::positionOrPlaceOf(letter);
}

std::string reasonOf(const Message &letter)
{
    const std::optional<frameworks::Fault> fault = frameworks::faultOf(letter);
    return fault ? fault->type : letter.propertyText(dialect::deadLetterReason);
}

std::string labelOf(const Message &letter)
{
    const std::string key = letter.propertyText(dialect::keyProperty);
    return oneLine(key.empty() ? letter.field(Message::Field::Subject).toText() : key, 200);
}

std::string descriptionOf(const Message &letter)
{
    if (const std::optional<frameworks::Fault> fault = frameworks::faultOf(letter))
        return fault->message;
    std::string lastError = letter.propertyText(dialect::lastErrorProperty);
    if (!lastError.empty() && reasonOf(letter) == "MaxDeliveryCountExceeded")
        return lastError;
    return letter.propertyText(dialect::deadLetterDescription);
}

std::string masked(std::string_view text)
{
    constexpr std::size_t longest = 300; // Past that come stack traces and whole responses.
    static const QRegularExpression variable(
        R"((?<=The value is ).*)"                                  // What validation found.
        R"(|\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\d\d? )?)" // Sat, 26 Dec 2026 ...
        R"((?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d[\d ,:]*\d)" //
        R"(|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+)"                      // An address.
        // A word with a digit.
        R"(|\b(?=[\w-]*?\d)\w++(?:(?:-|[.,:/+ ](?=\d))\w++)*+(?: [AP]M\b)?)");
    // Escaping comes last, since an escape is a word with a digit.
    return withHiddenEscaped(QString::fromStdString(shortened(text, longest))
                                 .simplified()
                                 .replace(variable, QStringLiteral("#"))
                                 .toStdString());
}

Cause Cause::of(const Message &letter)
{
    return {oneLine(reasonOf(letter), 200), masked(descriptionOf(letter))};
}

std::string searchTextOf(const Message &letter)
{
    using enum Message::Field;
    std::string text;
    for (const Message::Field field : {MessageId, CorrelationId, Subject, GroupId, To, ReplyTo}) {
        if (const Value value = letter.field(field); !value.isNull())
            text.append(value.toText()) += '\n';
    }
    for (const auto &[name, value] : letter.properties())
        text.append(name).append("=").append(value.toText()) += '\n';
    if (const std::optional<frameworks::Fault> fault = frameworks::faultOf(letter))
        text.append(fault->message).append("\n").append(fault->stackTrace) +=
            '\n'; // They may be annotations, or bytes.
    // Folded apart, so that one accent in a property does not put a large body on the slow path.
    return inEachReading(text) + inEachReading(bodies::Content::of(letter).bytes);
}

} // namespace weir::deadletters
