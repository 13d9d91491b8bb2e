// Prices an order, and publishes its invoice.
#include "core/handlers/catalog.h"
#include "core/handlers/typed_handler.h"

namespace {

using namespace weir;
using namespace weir::handlers;

struct Line
{
    int quantity = 0;
    int cents = 0;

    void read(json::Fields &field)
    {
        field("quantity", quantity);
        field("cents", cents);
    }
};

struct Order
{
    std::string id;
    std::vector<Line> lines;

    void read(json::Fields &field)
    {
        field("id", id);
        field("lines", lines);
    }
};

class PriceOrder : public TypedHandler<Order>
{
    Handled handleTyped(const Order &order, const Message &message,
                        HandlerContext &context) override
    {
        if (order.lines.empty())
            return permanentFailure("EmptyOrder", "The order " + order.id + " has no lines.");
        std::int64_t cents = 0;
        for (const Line &line : order.lines)
            cents += std::int64_t(line.quantity) * line.cents;
        const json::Node invoice = json::Node::object().add("order", order.id).add("cents", cents);
        context.publish(followUp(message, json::compact(invoice)));
        return {};
    }
};

const bool isAdded = add<PriceOrder>("price-order");

} // namespace
