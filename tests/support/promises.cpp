#include "tests/support/promises.h"

#include "tests/support/bus_probe.h"

#include <algorithm>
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

Messages onKeys(int count, int keys)
{
    Messages messages;
    for (int number = 0; number < count; ++number)
        messages.push_back(keyed(std::to_string(number % keys), std::to_string(number)));
    return messages;
}

std::string findSkippedOrReordered(const Messages &sent, const std::vector<std::string> &handled)
{
    std::map<std::string, std::string> keyOfBody;
    std::map<std::string, Texts> expected;
    std::map<std::string, Texts> actual;
    for (const Message &message : sent) {
        keyOfBody[message.body().bytes] = propertyOf(message, "PrimaryKey");
        expected[propertyOf(message, "PrimaryKey")].push_back(message.body().bytes);
    }
    for (const std::string &body : handled) {
        if (Texts &ofKey = actual[keyOfBody[body]]; ofKey.empty() || ofKey.back() != body)
            ofKey.push_back(body);
    }
    for (const auto &[key, bodies] : expected) {
        const auto [wanted, got] = std::ranges::mismatch(bodies, actual[key]);
        if (wanted != bodies.end() || got != actual[key].end())
            return fmt::format("key {} got {} in place of {}", key,
                               got == actual[key].end() ? "nothing" : *got,
                               wanted == bodies.end() ? "nothing" : *wanted);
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
