#include "tests/support/promises.h"

#include "tests/support/bus_probe.h"

#include <map>

namespace weir::testing {

std::string findLostChange(const Messages &sent, const Messages &outputs)
{
    std::map<std::string, std::string> newest;
    std::map<std::string, std::string> downstream;
    for (const Message &message : sent)
        newest[propertyOf(message, "PrimaryKey")] = message.body().bytes;
    for (const Message &message : outputs) {
        if (propertyOf(message, "IsDuplicate") == "FALSE")
            downstream[propertyOf(message, "PrimaryKey")] = message.body().bytes;
    }
    for (const auto &[key, body] : newest) {
        if (downstream[key] != body)
            return fmt::format("key {} was last sent as '{}' and last forwarded as '{}'", key, body,
                               downstream[key]);
    }
    return {};
}

std::string findWrongOutputs(const Messages &sent, const Messages &outputs, OutputCount allowed)
{
    std::map<std::string, std::vector<const Message *>> byInput;
    for (const Message &output : outputs)
        byInput[propertyOf(output, "WeirInputId")].push_back(&output);
    for (const Message &input : sent) {
        const std::vector<const Message *> own = std::move(byInput[idOf(input)]);
        byInput.erase(idOf(input));
        if (std::ssize(own) < allowed.least || std::ssize(own) > allowed.most)
            return fmt::format("the input {} has {} outputs", idOf(input), own.size());
        for (const Message *output : own) {
            const bool sameVerdict =
                propertyOf(*output, "IsDuplicate") == propertyOf(*own.front(), "IsDuplicate");
            if (output->body().bytes != input.body().bytes
                || sameVerdict != (idOf(*output) == idOf(*own.front())))
                return fmt::format("an output of {} has the wrong body or id", idOf(input));
        }
    }
    return byInput.empty() ? "" : "there is an output without an input";
}

} // namespace weir::testing
