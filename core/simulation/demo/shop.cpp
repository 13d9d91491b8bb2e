#include "core/simulation/demo/shop.h"

#include "core/bus/receiver.h"
#include "core/message/bodies/content.h"
#include "core/support/json/node.h"

namespace weir::demo {
namespace {

bool hasUnknownCountry(const Message &order)
{
    const Result<json::Node> body = json::parse(bodies::Content::of(order).bytes);
    return body && (*body)["shipTo"]["country"].text == "UK";
}

} // namespace

Result<> handleOrders(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    constexpr std::size_t atOnce = 50;
    WEIR_ASSIGN(const auto connection, workspace.connect(stop));
    const auto opened = bus::Receiver::open(*connection, shopOrders);
    if (!opened)
        return opened.error().kind == ErrorKind::NotFound ? Result<>() : Failure(opened.error());
    bus::Receiver &receiver = **opened;
    while (!stop.stop_requested()) {
        receiver.prefetch(atOnce);
        WEIR_TRY(connection->waitFor([&] { return receiver.available() > 0; }, Milliseconds(100)));
        WEIR_TRY(receiver.health());
        for (const bus::Received &order : receiver.take(atOnce))
            receiver.settle(order.lock,
                            hasUnknownCountry(order.message) ? bus::settlement::deadLetter(
                                "System.ArgumentException", "The country code UK is unknown.")
                                                             : bus::settlement::complete());
    }
    return {};
}

} // namespace weir::demo
