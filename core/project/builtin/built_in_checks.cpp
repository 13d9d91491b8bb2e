#include "core/handlers/body.h"
#include "core/project/builtin/builtin.h"
#include "core/project/builtin/place.h"
#include "core/support/text.h"

#include <map>

namespace weir::handlers {
namespace {

using Finding = std::optional<Breach>;

Finding checkNotEmpty(const Message &message)
{
    if (trimmed(message.body().bytes).empty())
        return Breach{{}, "not-empty", "The body is empty."};
    return {};
}

Finding checkText(const Message &message)
{
    const Result<std::string> text = textOf(message);
    return text ? Finding() : Breach{{}, "text", text.error().message};
}

Finding checkJson(const Message &message)
{
    if (const Finding empty = checkNotEmpty(message))
        return Breach{{}, "json", empty->problem};
    const Result<json::Node> document = jsonOf(message);
    return document ? Finding() : Breach{{}, "json", document.error().message};
}

Finding checkPolicyFolder(const Message &message)
{
    constexpr const char *rule = "policy-folder";
    const std::string folder = message.propertyText(readmodel::policyProperty);
    if (folder.empty())
        return Breach{fmt::format("the property {}", readmodel::policyProperty), rule,
                      "The file is not in a policy's folder."};
    const json::Node document = jsonOf(message).value_or(json::Node());
    const json::Node *number = document.find("policyNumber");
    if (!number || number->isContainer())
        return Breach{"/policyNumber", rule, "The document has no policy number."};
    if (!equalIgnoringCase(trimmed(number->text), trimmed(folder)))
        return Breach{"/policyNumber", rule,
                      fmt::format("The document is for the policy {}, but it is in the folder {}.",
                                  oneLine(number->text, 80), oneLine(folder, 80))};
    return {};
}

} // namespace

Result<Check> builtInCheck(const std::string &name)
{
    static const std::map<std::string, Check> checks = {{"json", checkJson},
                                                        {"not-empty", checkNotEmpty},
                                                        {"policy-folder", checkPolicyFolder},
                                                        {"text", checkText}};
    if (const auto found = checks.find(name); found != checks.end())
        return found->second;
    std::vector<std::string> known;
    known.reserve(checks.size());
    for (const auto &entry : checks)
        known.push_back(entry.first);
    return fail(ErrorKind::BadInput, "there is no check '{}'. The checks are: {}.",
                oneLine(name, 60), joined(known, ", "));
}

} // namespace weir::handlers
