#include "core/bus/plain/transport.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/servicebus/transport.h"

namespace weir::bus {

std::span<const Transport *const> Transport::all()
{
    static const std::vector<const Transport *> transports{
        &servicebus::transport(), &rabbitmq::version3(), &rabbitmq::transport(),
        &rabbitmq::overAmqp10(),  &plain::transport(),   &plain::unrecognised(),
    };
    return transports;
}

} // namespace weir::bus
