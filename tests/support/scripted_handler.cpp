#include "tests/support/scripted_handler.h"

#include "core/handlers/catalog.h"

#include <algorithm>

namespace weir::testing {
namespace {

class Scripted : public handlers::Handler
{
public:
    explicit Scripted(Script::Action action) : m_action(std::move(action)) {}

    handlers::Handled handle(const Message &message, handlers::HandlerContext &context) override
    {
        return m_action(message, context);
    }

private:
    Script::Action m_action;
};

} // namespace

Script::Script(Action action)
{
    const Action recorded = [action = std::move(action), calls = m_calls](
                                const Message &message, handlers::HandlerContext &context) {
        calls->update([&](Texts &bodies) { bodies.push_back(message.body().bytes); });
        return action(message, context);
    };
    handlers::add("script", [recorded](const auto &) -> Result<std::unique_ptr<handlers::Handler>> {
        return std::make_unique<Scripted>(recorded);
    });
}

handlers::Handled echo(const Message &message, handlers::HandlerContext &context)
{
    context.publish(message);
    return {};
}

std::string consumerProject(const std::string &settings, const std::string &inputSettings)
{
    const auto unlessSet = [&settings](const std::string &key, const char *value) {
        return settings.find(key + " =") == std::string::npos ? key + " = " + value + '\n' : "";
    };
    return fmt::format("[queues.in]\n{}\n[queues.out]\n"
                       "[[consumer]]\nname = 'c'\nfrom = 'in'\nto = 'out'\n{}{}{}\n",
                       inputSettings, unlessSet("handler", "'script'"),
                       unlessSet("backoff_seconds", "0"), settings);
}

std::vector<Message> withBodies(const Texts &bodies)
{
    std::vector<Message> messages;
    for (const std::string &body : bodies)
        messages.push_back(Message::withBody(body));
    return messages;
}

Texts numbers(int count)
{
    Texts texts;
    for (int number = 0; number < count; ++number)
        texts.push_back(std::to_string(number));
    return texts;
}

Texts sorted(Texts texts)
{
    std::ranges::sort(texts);
    return texts;
}

} // namespace weir::testing
