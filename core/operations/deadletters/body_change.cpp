#include "core/operations/deadletters/body_change.h"

#include "core/support/json/difference.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <QByteArray>
#include <QString>

namespace weir::deadletters {
namespace {

/// No bus takes a larger message.
constexpr std::size_t largestBody = 100 << 20;

} // namespace

// A member's name may hold an equals sign, and so may the value.
Result<BodyChange> BodyChange::parsePatch(std::string_view assignment)
{
    const std::size_t first = assignment.find('=');
    if (first == std::string_view::npos)
        return fail(ErrorKind::BadInput, "'{}' is not POINTER=JSON, such as /price=4.5.",
                    oneLine(assignment, 100));
    const auto splitAt = [assignment](std::size_t equals) {
        return BodyChange{Kind::Patch, std::string(assignment.substr(0, equals)),
                          std::string(assignment.substr(equals + 1))};
    };
    for (std::size_t equals = first; equals != std::string_view::npos;
         equals = assignment.find('=', equals + 1)) {
        if (splitAt(equals).check())
            return splitAt(equals);
    }
    return Failure(splitAt(first).check().error());
}

Result<> BodyChange::check() const
{
    if (!isUtf8(target) || !isUtf8(value))
        return fail(ErrorKind::BadInput, "A change to the body must be UTF-8 text.");
    if (kind == Kind::Replace)
        return target.empty() ? fail(ErrorKind::BadInput, "The text to replace is empty.")
                              : Result<>();
    if (!json::parsePointer(target))
        return fail(ErrorKind::BadInput,
                    "'{}' is not a JSON pointer. One looks like /order/lines/0/price.",
                    oneLine(target, 100));
    if (!json::parse(value))
        return fail(ErrorKind::BadInput,
                    "The value for {0} is not JSON. Text needs double quotes: \"{1}\".",
                    oneLine(target, 100), oneLine(value, 100));
    return {};
}

Result<> BodyChange::applyTo(std::string &body) const
{
    const bool isJson = json::parse(body).has_value();
    if (kind == Kind::Patch) {
        if (!isJson)
            return fail(ErrorKind::BadInput, "The edit does not fit: the body is not JSON.");
        const auto old =
            json::spellingAt(body, json::parsePointer(target).value_or(json::Pointer()));
        if (!old)
            return fail(ErrorKind::BadInput, "The edit does not fit: the body has no {}.",
                        oneLine(target, 100));
        body.replace(std::size_t(old->data() - body.data()), old->size(), trimmed(value));
        return {};
    }
    if (!isUtf8(body))
        return fail(ErrorKind::BadInput, "The edit does not fit: the body is not text.");
    QByteArray bytes = QByteArray::fromStdString(body);
    const auto count = std::size_t(bytes.count(QByteArrayView(target)));
    if (count == 0)
        return fail(ErrorKind::BadInput, "The edit does not fit: the body has no '{}'.",
                    oneLine(target, 100));
    if (count * value.size() > largestBody)
        return fail(ErrorKind::TooLarge, "The edit would make the body larger than {} MiB.",
                    largestBody >> 20);
    body = bytes.replace(QByteArrayView(target), QByteArrayView(value)).toStdString();
    if (isJson && !json::parse(body))
        return fail(ErrorKind::BadInput,
                    "The edit does not fit: the body would no longer be JSON.");
    return {};
}

std::string BodyChange::summary() const
{
    return kind == Kind::Patch
               ? fmt::format("{} = {}", oneLine(target, 100), oneLine(value, 100))
               : fmt::format("'{}' replaced by '{}'", oneLine(target, 100), oneLine(value, 100));
}

std::string changeText(std::string_view before, std::string_view after)
{
    constexpr std::size_t longest = 240;
    if (before == after)
        return "no change";
    const Result<json::Node> old = json::parse(before);
    const Result<json::Node> current = json::parse(after);
    if (const auto found =
            old && current ? json::differences(*old, *current) : std::vector<json::Difference>();
        !found.empty())
        return oneLine(json::summary(found), longest);
    // The first place that differs, with a little around it.
    constexpr qsizetype context = 20;
    const QString first = QString::fromUtf8(before);
    const QString second = QString::fromUtf8(after);
    const qsizetype start =
        std::max<qsizetype>(std::ranges::mismatch(first, second).in1 - first.begin() - context, 0);
    const auto part = [start](const QString &text) {
        return oneLine((start > 0 ? "…" : "") + text.mid(start, longest).toStdString(),
                       longest / 3);
    };
    return part(first) + " → " + part(second);
}

} // namespace weir::deadletters
