#include "core/bus/dialect/partition.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QtEndian>

namespace weir::dialect {

std::optional<Partition> Partition::of(const Message &received)
{
    const auto sequence =
        received.annotation(annotation::sequenceNumber).value_or(Value()).asInteger();
    const auto named = received.annotation(annotation::partitionId).value_or(Value()).asInteger();
    const std::int64_t id = named.value_or(partitionIdOf(sequence.value_or(0)));
    if (!named && id == 0)
        return std::nullopt;
    return Partition{id, partitionKeyOf(received)};
}

void Partition::sendThrough(Message &output) const
{
    output.setAnnotation(annotation::viaPartitionKey, Value::text(key));
}

std::int64_t partitionIdOf(std::int64_t sequence)
{
    return sequence >> 48;
}

std::int64_t startOfPartition(std::int64_t id)
{
    return id << 48;
}

std::string partitionKeyOf(const Message &message)
{
    const std::string key = message.annotation(annotation::partitionKey).value_or(Value()).toText();
    return key.empty() ? sessionOf(message) : key;
}

std::string bucketOf(const Message &message, int buckets)
{
    const std::optional<Value> process = message.property(processProperty);
    const std::optional<Value> key = message.property(keyProperty);
    if (!process || !key)
        return {};
    if (buckets > 0)
        return fmt::format("bucket-{}", bucketNumber(process->toText(), key->toText(), buckets));
    const std::string whole = process->toText() + '/' + key->toText();
    return whole.size() <= limit::idLength ? whole : toHex(Digest::of(whole).view());
}

int bucketNumber(const std::string &process, const std::string &key, int buckets)
{
    const Digest digest = Digest::of(process + '/' + key);
    return int(qFromBigEndian<quint64>(digest.bytes.data()) % quint64(buckets));
}

} // namespace weir::dialect
