#include "core/project/builtin/builtin.h"

namespace weir::handlers {
namespace {

class Validate : public Handler
{
public:
    explicit Validate(std::vector<Level> levels) : m_levels(std::move(levels)) {}

    Handled handle(const Message &message, HandlerContext &context) override
    {
        for (const Level &level : m_levels) {
            if (const std::optional<Breach> breach = level.check(message))
                return permanentFailure(
                    "ValidationFailed",
                    fmt::format("Level '{}', at {}, rule '{}': {}", level.name,
                                breach->place.empty() ? "the whole body" : breach->place,
                                breach->rule, breach->problem));
        }
        context.publish(message);
        return {};
    }

private:
    std::vector<Level> m_levels;
};

} // namespace

Result<std::unique_ptr<Handler>> makeValidate(const Settings &settings)
{
    return std::make_unique<Validate>(settings.levels);
}

} // namespace weir::handlers
