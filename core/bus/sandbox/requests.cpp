#include "core/bus/sandbox/requests.h"

#include "core/bus/amqp/control.h"
#include "core/bus/dialect/names.h"
#include "core/bus/sandbox/operations.h"
#include "core/support/text.h"

namespace weir::sandbox {
namespace {

using namespace dialect;
using namespace servicebus;
using operations::Body;

struct Spelling
{
    const char *status;
    const char *description;
    const char *condition;
};

template<typename Perform>
Ruling<Reply> answer(std::string_view bytes, const Spelling &spelling, Perform perform)
{
    WEIR_ASSIGN(const auto request, orRefuse(amqp::decodeControl(bytes), condition::decodeError));
    const std::string operation =
        amqp::valueAs<std::string>(request.properties().get("operation")).value_or("");
    const Body body = perform(operation, request.body());

    proton::message reply(body.value_or(proton::value()));
    reply.correlation_id(request.id());
    const bool isEmptyPage = body && body->empty() && operation == operation::peek;
    const int status = !body ? httpStatusOf(body.error()) : isEmptyPage ? 204 : 200;
    reply.properties().put(spelling.status, status);
    reply.properties().put(spelling.description, body ? "OK" : body.error().description);
    if (!body)
        reply.properties().put(spelling.condition, proton::symbol(body.error().name));
    return Reply{request.reply_to(), amqp::encodeControl(reply), operation == operation::peek};
}

auto unsupported(const std::string &operation)
{
    return refuse(condition::notImplemented, "The sandbox does not have the operation '{}'.",
                  oneLine(operation, 80));
}

} // namespace

Ruling<Reply> answerTokenRequest(std::string_view request, Access &access)
{
    return answer(request, {"status-code", "status-description", "error-condition"},
                  [&](const std::string &operation, const proton::value &token) -> Body {
                      if (operation != operation::putToken)
                          return unsupported(operation);
                      WEIR_TRY(access.putToken(amqp::valueAs<std::string>(token).value_or("")));
                      return proton::value();
                  });
}

Ruling<Reply> answerManagementRequest(std::string_view request, Broker &broker, Place place,
                                      const Access &access)
{
    return answer(
        request, {"statusCode", "statusDescription", "errorCondition"},
        [&](const std::string &operation, const proton::value &arguments) -> Body {
            const bool sends =
                operation == operation::schedule || operation == operation::cancelScheduled;
            WEIR_TRY(access.check(
                managementAddress(Address{place.entity->settings.path, place.subQueue}.text()),
                sends ? Right::Send : Right::Listen));
            if (place.entity->isDeleted)
                WEIR_TRY(broker.router().checkRoom(*place.entity));
            for (const auto family :
                 {operations::onMessages, operations::onSessions, operations::onRules}) {
                if (const operations::Operation perform = family(operation))
                    return perform(arguments, broker, place);
            }
            return unsupported(operation);
        });
}

} // namespace weir::sandbox
