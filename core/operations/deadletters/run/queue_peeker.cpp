#include "core/operations/deadletters/run/queue_peeker.h"

#include "core/bus/connection.h"
#include "core/bus/dialect/names.h"
#include "core/bus/management.h"
#include "core/operations/deadletters/plan/copy.h"
#include "core/project/workspace/looking.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"

namespace weir::deadletters {

QueuePeeker::QueuePeeker(const workspace::Workspace &workspace, std::stop_token stop)
    : m_workspace(workspace), m_stop(std::move(stop))
{}

QueuePeeker::~QueuePeeker() = default;

Result<> QueuePeeker::withManagement(const std::string &queue,
                                     const std::function<Result<>(bus::Management &)> &work)
{
    const auto attempt = [&]() -> Result<> {
        if (!m_connection) {
            WEIR_ASSIGN(m_connection, m_workspace.connect(m_stop));
        }
        std::unique_ptr<bus::Management> &management = m_managements[queue];
        if (!management) {
            WEIR_ASSIGN(management, m_connection->openManagement(queue));
        }
        return work(*management);
    };
    return withRetries(m_stop, [&] {
        Result<> outcome = attempt();
        if (!outcome) {
            m_managements.clear();
            m_connection.reset();
        }
        return outcome;
    });
}

bool QueuePeeker::canPeek() const
{
    return m_workspace.capabilities().safePeek;
}

Result<std::int64_t> QueuePeeker::depthOf(const std::string &queue)
{
    if (!m_catalog) {
        WEIR_ASSIGN(m_catalog, m_workspace.catalog(m_stop));
    }
    const dialect::Address address = dialect::Address::parse(queue);
    WEIR_ASSIGN(const dialect::EntityStatus status,
                withRetries(m_stop, [&] { return m_catalog->entity(address.entity); }));
    return address.subQueue == dialect::SubQueue::Main ? status.counts.active
                                                       : status.counts.deadLetters;
}

Result<> QueuePeeker::skipPresent(const std::string &queue)
{
    if (!canPeek())
        return {};
    return withManagement(queue, [&](bus::Management &management) -> Result<> {
        WEIR_ASSIGN(m_starts[queue], management.ends());
        return {};
    });
}

Result<> QueuePeeker::look(const std::string &queue, const Visitor &visit)
{
    const auto visitOne = [&](Message &message) {
        visit(message.property(copyIdProperty)
                  .value_or(message.field(Message::Field::MessageId))
                  .toText(),
              message);
        return true;
    };
    if (!canPeek())
        return workspace::peek(m_workspace, queue, INT64_MAX, visitOne, m_stop);
    return withManagement(queue, [&](bus::Management &management) {
        return management.browse(0, dialect::limit::peekPage, visitOne, m_starts[queue]);
    });
}

} // namespace weir::deadletters
