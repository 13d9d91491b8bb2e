#include "core/operations/deadletters/request.h"

#include "core/support/text.h"

#include <QByteArray>

namespace weir::deadletters {

using json::Node;

std::string nameOf(Action action)
{
    return caseFolded(verbOf(action));
}

std::string verbOf(Action action)
{
    return std::array{"Replay", "Discard", "Restore", "Import", "Change"}.at(std::size_t(action));
}

std::string Request::verb() const
{
    if (areActive && removes())
        return sends() ? "Move" : "Purge";
    return !areSetAside || !removes() ? verbOf(action) : sends() ? "Recover" : "Cancel";
}

std::string Request::name() const
{
    return areActive ? caseFolded(verb()) : nameOf(action);
}

std::string Request::encode() const
{
    return json::compact(Node::object()
                             .add("action", std::int64_t(action))
                             .add("source", source.text())
                             .add("to", to)
                             .add("edit", edit.toJson())
                             .add("per_second", Node::real(pace.perSecond))
                             .add("trial", pace.trial)
                             .add("trial_wait_ms", pace.trialWait.count())
                             .add("includes_superseded", includesSuperseded)
                             .add("accepts_extra_recipients", acceptsExtraRecipients)
                             .add("accepts_unchecked", acceptsUnchecked)
                             .add("restored_job", restoredJob)
                             .add("file_base64", toBase64(file))
                             .add("file_digest", fileDigest)
                             .add("salt", salt)
                             .add("keeps_ids", keepsIds)
                             .add("set_aside", areSetAside)
                             .add("active", areActive)
                             .add("change", change)
                             .add("operator_note", operatorNote));
}

Result<Request> Request::decode(std::string_view text)
{
    WEIR_ASSIGN(const Node object, json::parse(text));
    const auto number = [&object](const char *name) {
        return QByteArray::fromStdString(object[name].text).toDouble();
    };
    if (number("action") < 0 || number("action") > int(Action::Change))
        return fail(ErrorKind::Storage, "The job is of an unknown kind.");
    const auto textIfAny = [&object](const char *name) {
        return object.find(name) ? object[name].text : "";
    };
    return Request{.action = Action(int(number("action"))),
                   .source = dialect::Address::parse(object["source"].text),
                   .to = object["to"].text,
                   .edit = Edit::fromJson(object["edit"]),
                   .pace = {number("per_second"), int(number("trial")),
                            Milliseconds(std::int64_t(number("trial_wait_ms")))},
                   .includesSuperseded = number("includes_superseded") != 0,
                   .acceptsExtraRecipients = number("accepts_extra_recipients") != 0,
                   .acceptsUnchecked = number("accepts_unchecked") != 0,
                   .restoredJob = std::int64_t(number("restored_job")),
                   .file = fromBase64(object["file_base64"].text).value_or(""),
                   .fileDigest = textIfAny("file_digest"),
                   .salt = object["salt"].text,
                   .keepsIds = number("keeps_ids") != 0,
                   .areSetAside = number("set_aside") != 0,
                   .areActive = number("active") != 0,
                   .change = textIfAny("change"),
                   .operatorNote = textIfAny("operator_note")};
}

} // namespace weir::deadletters
