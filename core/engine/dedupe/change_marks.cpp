#include "core/engine/dedupe/change_marks.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/engine/dedupe/envelope.h"

#include <set>

namespace weir::dedupe {
namespace {

constexpr const char *anyField = ",*,";

// A list that lacked a field would make a filter drop the change. So where it is not known what the
// backend has, it begins with `*`, and has every field.
std::string changedFields(const Case &change)
{
    if (change.followsKnown && !change.differences)
        return anyField;
    std::set<std::string> fields;
    if (!change.followsKnown) {
        const Result<json::Node> body = json::parse(change.body);
        if (!body)
            return anyField;
        std::ranges::move(json::fieldsIn(*body), std::inserter(fields, fields.end()));
    }
    for (std::size_t i = 0; change.differences && i < change.differences->size(); ++i) {
        const auto &[pointer, before, after, field] = (*change.differences)[i];
        fields.insert(field);
        // A whole object or item that came or went has changed each field in it.
        for (const std::optional<std::string> *side : {&before, &after}) {
            if (!*side || !((*side)->starts_with('{') || (*side)->starts_with('[')))
                continue;
            for (const std::string &inner :
                 json::fieldsIn(json::parse(**side).value_or(json::Node())))
                fields.insert(field + inner);
        }
    }
    // So that a filter on a field also sees a change inside it.
    for (const std::string &field : std::set(fields)) {
        for (std::size_t end = field.find('/', 1); end != std::string::npos;
             end = field.find('/', end + 1))
            fields.insert(field.substr(0, end));
    }
    std::string list = change.followsKnown ? "," : anyField;
    for (const std::string &field : fields)
        list += field.substr(field.empty() ? 0 : 1) + ',';
    return list;
}

} // namespace

Message deletionFor(const Message &notice)
{
    const Absence absence = Absence::in(notice).value();
    Message deletion = messageIn(absence.envelope, absence.key);
    deletion.setField(Message::Field::MessageId, notice.field(Message::Field::MessageId));
    if (const std::string session = dialect::sessionOf(notice); !session.empty())
        deletion.setField(Message::Field::GroupId, Value::text(session));
    deletion.setProperty(snapshotProperty, Value::text(absence.snapshot));
    return deletion;
}

void markChange(Message &message, const Case &judged, std::size_t room)
{
    constexpr std::size_t longestList = 8 << 10;
    static const encoding::Slices marks = {changeProperty, fieldsProperty};
    if (judged.feed.hasChange)
        message.removeProperties(marks);
    if (!goesOutAsChanged(judged.verdict))
        return;
    message.setProperty(changeProperty, Value::text(judged.deletes   ? "deleted"
                                                    : judged.isFirst ? "new"
                                                                     : "changed"));
    if (judged.deletes && judged.body.empty() && judged.previousBody) {
        message.setBody(*judged.previousBody);
        if (message.field(Message::Field::ContentType).isNull()
            && json::parse(*judged.previousBody))
            message.setField(Message::Field::ContentType, Value::symbol("application/json"));
    }
    if (judged.deletes || judged.isFirst)
        return;
    const std::string list = changedFields(judged);
    message.setProperty(fieldsProperty,
                        Value::text(list.size() <= std::min(room, longestList) ? list : anyField));
}

} // namespace weir::dedupe
