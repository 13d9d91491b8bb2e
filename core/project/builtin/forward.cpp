#include "core/project/builtin/builtin.h"

namespace weir::handlers {
namespace {

class Forward : public Handler
{
public:
    Handled handle(const Message &message, HandlerContext &context) override
    {
        context.publish(message);
        return {};
    }
};

} // namespace

Result<std::unique_ptr<Handler>> makeForward(const Settings &)
{
    return std::make_unique<Forward>();
}

} // namespace weir::handlers
