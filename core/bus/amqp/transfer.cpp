#include "core/bus/amqp/transfer.h"

#include <proton/engine.h>

#include <algorithm>

namespace weir::amqp {

pn_delivery_t *transfer(pn_link_t *link, std::string_view tag, std::string_view bytes)
{
    pn_delivery_t *delivery = pn_delivery(link, pn_dtag(tag.data(), tag.size()));
    pn_link_send(link, bytes.data(), bytes.size());
    pn_link_advance(link);
    return delivery;
}

bool hasArrived(pn_delivery_t *delivery)
{
    return pn_delivery_readable(delivery) && !pn_delivery_partial(delivery);
}

std::string takeBytes(pn_delivery_t *delivery)
{
    pn_link_t *link = pn_delivery_link(delivery);
    std::string bytes(pn_delivery_pending(delivery), '\0');
    pn_link_recv(link, bytes.data(), bytes.size());
    pn_link_advance(link);
    return bytes;
}

std::string_view tagOf(pn_delivery_t *delivery)
{
    const pn_delivery_tag_t tag = pn_delivery_tag(delivery);
    return {tag.start, tag.size};
}

std::string encodedFrom(pn_data_t *data)
{
    std::string bytes(std::max<ssize_t>(pn_data_encoded_size(data), 0), '\0');
    bytes.resize(std::max<ssize_t>(pn_data_encode(data, bytes.data(), bytes.size()), 0));
    return bytes;
}

void decodeInto(pn_data_t *data, std::string_view encoded)
{
    pn_data_clear(data);
    pn_data_decode(data, encoded.data(), encoded.size());
}

std::optional<Value> entryOf(pn_data_t *map, std::string_view name)
{
    for (const auto &[key, value] : propertiesOf(map ? encodedFrom(map) : "")) {
        if (key != name)
            continue;
        const auto described = encoding::describedOf(value.encoded());
        return described ? Value::fromEncoded(described->value) : value;
    }
    return std::nullopt;
}

void setEntry(pn_data_t *map, const char *name, const Value &value)
{
    decodeInto(map, mapOf({{name, value}}, Value::symbol).encoded());
}

} // namespace weir::amqp
