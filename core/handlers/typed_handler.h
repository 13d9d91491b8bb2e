#pragma once

#include "core/handlers/body.h"
#include "core/handlers/handler.h"
#include "core/support/json/decode.h"

namespace weir::handlers {

/// A handler that gets the body as a struct; see json::Fields. A body that does not fit is
/// dead-lettered as DecodeFailed, with the place.
template<typename T>
class TypedHandler : public Handler
{
public:
    virtual Handled handleTyped(const T &value, const Message &message,
                                HandlerContext &context) = 0;

    Handled handle(const Message &message, HandlerContext &context) final
    {
        const Result<T> value = jsonOf(message).and_then(json::decode<T>);
        if (!value)
            return permanentFailure("DecodeFailed", value.error().message);
        return handleTyped(*value, message, context);
    }
};

} // namespace weir::handlers
