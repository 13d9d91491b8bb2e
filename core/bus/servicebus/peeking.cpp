// How ManagementNode sees every message, whichever partition answers and whatever its bytes are.
#include "core/bus/dialect/address.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/servicebus/atom_catalog.h"
#include "core/bus/servicebus/management_node.h"
#include "core/bus/servicebus/read_ahead.h"

#include <proton/codec/decoder.hpp>

#include <algorithm>

namespace weir::servicebus {
namespace {

using Page = std::vector<Message>;
using dialect::partitionIdOf;
using dialect::startOfPartition;

/// -1 if it has none.
std::int64_t sequenceOf(const Message &message)
{
    return message.annotation(dialect::annotation::sequenceNumber)
        .value_or(Value())
        .asInteger()
        .value_or(-1);
}

std::int64_t partitionOf(const Message &message)
{
    return partitionIdOf(sequenceOf(message));
}

/// The sections before the damage, with all of the message's bytes as the body.
Message standInFor(std::string_view bytes, const Error &problem)
{
    constexpr int sectionsBeforeBody = 5;
    Message standIn;
    std::size_t sound = 0;
    for (int i = 0; i < sectionsBeforeBody; ++i) {
        sound += encoding::firstValue(bytes.substr(sound)).value_or("").size();
        standIn = Message::parse(bytes.substr(0, sound)).value_or(standIn);
    }
    standIn.removeBody();
    standIn.setBody(bytes);
    standIn.setProperty(dialect::unreadableProperty, Value::text(problem.message));
    if (!standIn.annotation(dialect::annotation::enqueuedTime))
        standIn.setAnnotation(dialect::annotation::enqueuedTime, Value::time({}));
    return standIn;
}

/// Passes the next value. If it is a map with this key, `read` is to pass the key's value.
void readEntry(proton::codec::decoder &decoder, std::string_view key,
               const std::function<void()> &read)
{
    if (decoder.next_type() != proton::MAP) {
        decoder.next();
        return;
    }
    proton::codec::start map;
    decoder >> map;
    for (std::size_t i = 0; i + 1 < map.size; i += 2) {
        std::string name;
        if (proton::type_id_is_string_like(decoder.next_type())) {
            proton::scalar scalar;
            decoder >> scalar;
            name = amqp::valueAs<std::string>(scalar).value_or("");
        } else {
            decoder.next();
        }
        if (name == key)
            read();
        else
            decoder.next();
    }
    decoder >> proton::codec::finish();
}

Message nextMessage(proton::codec::decoder &decoder)
{
    proton::binary binary;
    readEntry(decoder, "message", [&] {
        if (decoder.next_type() == proton::BINARY)
            decoder >> binary;
        else
            decoder.next();
    });
    const std::string_view bytes(reinterpret_cast<const char *>(binary.data()), binary.size());
    Result<Message> message = bytes.empty()
                                  ? fail(ErrorKind::Refused, "The bus gave it in an unknown form.")
                                  : Message::parse(bytes);
    return message ? std::move(*message) : standInFor(bytes, message.error());
}

// It is read in place, since each proton::value taken out of it would be a deep copy.
Page pageOf(const proton::value &reply)
{
    Page page;
    if (reply.empty())
        return page;
    proton::codec::decoder decoder(reply);
    readEntry(decoder, "messages", [&] {
        if (decoder.next_type() != proton::LIST && decoder.next_type() != proton::ARRAY) {
            decoder.next();
            return;
        }
        proton::codec::start list;
        decoder >> list;
        if (list.is_described)
            decoder.next();
        page.reserve(list.size);
        while (decoder.more())
            page.push_back(nextMessage(decoder));
        decoder >> proton::codec::finish();
    });
    // The pages of a partitioned entity may be in any order.
    if (!page.empty() && dialect::Partition::of(page.back()))
        std::ranges::sort(page, {}, sequenceOf);
    return page;
}

bool lacksNumber(const Message &message)
{
    return message.property(dialect::unreadableProperty) && sequenceOf(message) < 0;
}

} // namespace

Result<Page> ManagementNode::ask(std::int64_t fromSequence, int count)
{
    const auto affordable =
        std::int32_t(std::min(std::size_t(count), m_connection.budget().burst()));
    WEIR_ASSIGN(const proton::value reply,
                call(dialect::operation::peek, peekArguments(fromSequence, affordable)));
    Page page = pageOf(reply);
    m_connection.spend(std::max<std::int64_t>(std::ssize(page), 1));
    return page;
}

// A message whose own number is unreadable is known by the last number from which a peek gives it.
Result<Page> ManagementNode::askNumbered(std::int64_t fromSequence, int count)
{
    WEIR_ASSIGN(Page page, ask(fromSequence, count));
    if (std::ranges::none_of(page, lacksNumber))
        return page;
    if (page.size() > 1 && count > 1)
        return askNumbered(fromSequence, std::min(int(page.size()), count) / 2);
    WEIR_ASSIGN(const std::int64_t end,
                gallop(fromSequence + 1, [bytes = page.front().encode()](const Message &message) {
                    return message.encode() == bytes;
                }));
    page.front().setAnnotation(dialect::annotation::sequenceNumber, Value::int64(end - 1));
    return page;
}

// Whichever partition is quickest answers, so an answer from a higher one says nothing about those
// below it. Each gets many chances to be first.
Result<Page> ManagementNode::lowestPage(std::int64_t fromSequence, Page page)
{
    constexpr std::size_t chancesEach = 12;
    std::set<std::int64_t> rivals{partitionOf(page.front())};
    for (std::size_t round = 0;
         round <= rivals.size() && *rivals.begin() > partitionIdOf(fromSequence); ++round) {
        WEIR_TRY(m_connection.awaitBudget());
        std::array<RequestChannel::Reply, chancesEach> replies;
        for (RequestChannel::Reply &reply : replies)
            reply = m_channel->request(dialect::operation::peek,
                                       proton::message(peekArguments(fromSequence, 1)));
        m_connection.spend(chancesEach);
        for (const RequestChannel::Reply &reply : replies) {
            const Result<proton::value> body = m_connection.await(reply);
            if (!body && !dialect::isThrottling(body.error()))
                return Failure(body.error());
            if (!body)
                m_connection.noteThrottling();
            WEIR_ASSIGN(Page other, body ? pageOf(*body) : ask(fromSequence, 1));
            if (other.empty() || sequenceOf(other.front()) < fromSequence)
                continue;
            rivals.insert(partitionOf(other.front()));
            if (sequenceOf(other.front()) < sequenceOf(page.front()))
                page = std::move(other);
        }
    }
    m_partitions.merge(rivals);
    return page;
}

Result<Page> ManagementNode::peek(std::int64_t fromSequence, int count)
{
    WEIR_ASSIGN(Page page, askNumbered(fromSequence, count));
    if (page.empty()) { // Perhaps only the number's own partition was asked.
        const auto next = m_partitions.upper_bound(partitionIdOf(fromSequence));
        return next == m_partitions.end() ? page : peek(startOfPartition(*next), count);
    }
    if (const std::int64_t first = partitionOf(page.front()); first != partitionOf(page.back()))
        std::erase_if(page,
                      [first](const Message &message) { return partitionOf(message) != first; });
    return lowestPage(fromSequence, std::move(page));
}

Result<> ManagementNode::browse(std::int64_t fromSequence, int pageSize,
                                const std::function<bool(Message &)> &visit, const Ends &skipped)
{
    const auto pastSkipped = [&skipped](std::int64_t sequence) {
        const auto end = skipped.find(partitionIdOf(sequence));
        return end == skipped.end() ? sequence : std::max(sequence, end->second);
    };
    // If nothing lies beyond as many numbers as there are messages left, each number has one.
    const auto gaplessEnd = [this, start = fromSequence](std::int64_t next, std::int64_t seen) {
        const std::int64_t left = start == 0 ? count().value_or(0) - seen : 0;
        if (left <= dialect::limit::peekPage || left > startOfPartition(1))
            return Result<std::int64_t>(0);
        return ask(next + left, 1).map([end = next + left](const Page &beyond) {
            return beyond.empty() ? end : 0;
        });
    };
    ReadAhead ahead(m_connection, *m_channel, gaplessEnd);
    // Whatever is amiss with an early answer, an ordinary peek deals with it.
    const auto nextPage = [&]() -> Result<Page> {
        if (const std::optional<RequestChannel::Reply> early = ahead.take(fromSequence)) {
            WEIR_TRY(m_connection.waitFor([&early] { return early->ready(); }, m_peekTimeout));
            if (!early->ready()) {
                m_overduePeek = early;
            } else if (early->result()) {
                Page page = pageOf(*early->result());
                m_connection.spend(std::max<std::int64_t>(std::ssize(page), 1));
                if (!page.empty() && std::ranges::none_of(page, lacksNumber)
                    && !dialect::Partition::of(page.back()))
                    return page;
            } else if (dialect::isThrottling(early->result().error())) {
                m_connection.noteThrottling();
            }
        }
        return peek(pastSkipped(fromSequence), ahead.room(fromSequence, pageSize));
    };
    const bool isLong =
        pageSize == dialect::limit::peekPage && skipped.empty() && m_session.empty();
    for (;;) {
        WEIR_ASSIGN(Page page, nextPage());
        if (page.empty())
            return {};
        const std::optional<dialect::Position> last = dialect::positionOf(page.back());
        if (!last || last->sequence < fromSequence)
            return fail(ErrorKind::Refused, "The bus's peeked messages are not numbered in order.");
        fromSequence = last->sequence + 1;
        if (isLong && !dialect::Partition::of(page.back()))
            WEIR_TRY(ahead.follow(page, fromSequence));
        if (!skipped.empty())
            std::erase_if(page, [&](const Message &message) {
                return sequenceOf(message) < pastSkipped(sequenceOf(message));
            });
        if (!std::ranges::all_of(page, visit))
            return {};
    }
}

Result<std::int64_t> ManagementNode::gallop(std::int64_t fromSequence,
                                            const std::function<bool(const Message &)> &matches)
{
    bool isGrowing = true;
    for (std::int64_t step = 1; step > 0;) {
        WEIR_ASSIGN(const Page page, ask(fromSequence + step - 1, 1));
        const bool isThere = !page.empty() && matches(page.front());
        if (isThere)
            fromSequence = std::max(fromSequence + step, sequenceOf(page.front()) + 1);
        isGrowing = isGrowing && isThere && step < startOfPartition(1);
        step = isGrowing ? 2 * step : step / 2;
    }
    return fromSequence;
}

Result<ManagementNode::Ends> ManagementNode::ends()
{
    Ends found;
    for (std::int64_t from = 0;;) {
        WEIR_ASSIGN(const Page page, peek(from, 1));
        if (page.empty() || sequenceOf(page.front()) < from)
            return found;
        const std::int64_t id = partitionOf(page.front());
        WEIR_ASSIGN(found[id], gallop(sequenceOf(page.front()) + 1, [id](const Message &message) {
                        return lacksNumber(message) || partitionOf(message) == id;
                    }));
        if (!dialect::Partition::of(page.front()) || id == partitionIdOf(INT64_MAX))
            return found;
        from = startOfPartition(id + 1);
    }
}

std::optional<std::int64_t> ManagementNode::count() const
{
    const dialect::Address queue = dialect::Address::parse(m_address);
    const Result<EntityStatus> status = AtomCatalog({[this] { return m_connection.endpoint(); },
                                                     m_connection.options(), AtomCatalog::briefly})
                                            .entity(queue.entity);
    if (!status || status->settings.kind == dialect::EntityKind::Topic)
        return std::nullopt;
    const dialect::EntityCounts &counts = status->counts;
    if (queue.subQueue == dialect::SubQueue::Main)
        return counts.active + counts.scheduled;
    return queue.subQueue == dialect::SubQueue::DeadLetters ? counts.deadLetters
                                                            : counts.transferDeadLetters;
}

} // namespace weir::servicebus
