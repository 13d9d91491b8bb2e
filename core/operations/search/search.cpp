#include "core/operations/search/search.h"

#include "core/bus/catalog.h"
#include "core/bus/queue_queries.h"
#include "core/message/bodies/content.h"
#include "core/message/bodies/gzip.h"
#include "core/message/frameworks.h"
#include "core/operations/deadletters/letter.h"
#include "core/project/workspace/looking.h"
#include "core/support/text.h"

namespace weir::search {
namespace {

using dialect::EntityStatus;
using dialect::SubQueue;

/// For a key that may read but not list. None is counted as empty, since nothing is counted.
std::vector<EntityStatus> entitiesKnownByName(const workspace::Workspace &workspace)
{
    const dialect::EntityCounts some{.active = 1,
                                     .deadLetters = 1,
                                     .transferDeadLetters =
                                         workspace.capabilities().sessions ? 1 : 0};
    if (const std::string only = workspace.onlyEntity(); !only.empty())
        return {EntityStatus{{.path = only}, some}};
    std::vector<EntityStatus> known;
    if (workspace.checkProjectChosen()) {
        for (const dialect::EntitySettings &declared : workspace.project().entities)
            known.push_back({declared, some});
    }
    return known;
}

bool staysPacked(const Message &message)
{
    const bodies::Content content = bodies::Content::of(message);
    return !content.problem.empty() && bodies::looksLikeGzip(content.bytes);
}

/// Empty if a scan of this main queue would disturb nothing. Any other trouble shows in the scan.
std::string whyLeftAlone(bus::Connection &connection, const std::string &path)
{
    if (bus::consumersOf(connection, path).value_or(std::nullopt) > 0)
        return "has a consumer attached, from which a scan would keep its messages.";
    const Result<> harmless = connection.transport().checkMayHold(connection, path);
    if (harmless || harmless.error().kind != ErrorKind::Refused)
        return {};
    const std::string &why = harmless.error().message;
    return why.starts_with(path + ' ') ? why.substr(path.size() + 1) : "was refused. " + why;
}

/// One search, from the listing to the report.
class Sweep
{
public:
    Sweep(const workspace::Workspace &workspace, const deadletters::Query &query,
          const Observer &observer, std::stop_token stop)
        : m_workspace(workspace), m_observer(observer), m_stop(std::move(stop)), m_sieve(query),
          m_readsBodies(!query.contains.empty())
    {}

    Result<Report> run()
    {
        const Result<std::vector<EntityStatus>> entities = list();
        if (m_stop.stop_requested())
            return Report{.ending = Report::Ending::Stopped};
        WEIR_TRY(entities);
        std::vector<dialect::Address> queues = choose(*entities);
        if (!m_workspace.capabilities().safePeek)
            leaveOutHarmful(queues);
        m_report.progress.queues = std::ssize(queues);
        m_observer.progressed(m_report.progress);
        for (const dialect::Address &queue : queues) {
            WEIR_TRY(read(queue));
            if (m_report.ending != Report::Ending::Finished)
                return m_report;
            ++m_report.progress.queuesDone;
            m_observer.progressed(m_report.progress);
        }
        m_report.hints = m_sieve.hints();
        return m_report;
    }

private:
    Result<std::vector<EntityStatus>> list()
    {
        Result<std::vector<EntityStatus>> listed = workspace::readEntities(m_workspace, m_stop);
        const bus::Capabilities &can = m_workspace.capabilities();
        if (listed && !can.listing) {
            const Result<> whole =
                m_workspace.catalog(m_stop).and_then(&bus::Catalog::checkListsAll);
            if (!whole)
                m_report.notes.push_back("Only the project's queues were searched. "
                                         + whole.error().message);
        }
        if (listed && !can.listing)
            WEIR_TRY(countAfresh(*listed));
        if (listed || m_stop.stop_requested() || !(can.safePeek || can.scans))
            return listed;
        std::vector<EntityStatus> known = entitiesKnownByName(m_workspace);
        if (known.empty())
            return listed;
        // On a bus that is out of reach, every queue would fail in turn, and slowly.
        WEIR_ASSIGN(const auto connection, m_workspace.connect(m_stop));
        connection->close();
        m_report.gaps.push_back(
            fmt::format("The bus could not be listed, so only what the {} names was searched. {}",
                        m_workspace.onlyEntity().empty() ? "project" : "connection string",
                        listed.error().message));
        return known;
    }

    /// Such a list is some seconds old, and a queue that seems empty would be passed over.
    Result<> countAfresh(std::vector<EntityStatus> &entities) const
    {
        WEIR_ASSIGN(const auto catalog, m_workspace.catalog(m_stop));
        for (EntityStatus &entity : entities) {
            WEIR_TRY(unlessStopped(m_stop));
            if (const Result<EntityStatus> fresh = catalog->entity(entity.settings.path)) {
                entity.counts.active = fresh->counts.active;
                entity.counts.deadLetters = fresh->counts.deadLetters;
            }
        }
        return {};
    }

    std::vector<dialect::Address> choose(const std::vector<EntityStatus> &entities)
    {
        std::vector<dialect::Address> queues;
        for (const EntityStatus &entity : entities) {
            const std::string &path = entity.settings.path;
            const dialect::EntityCounts &counts = entity.counts;
            const bool isTopic = entity.settings.kind == dialect::EntityKind::Topic;
            m_collectors.insert(caseFolded(dialect::pathOf(entity.settings.forwardDeadLettersTo)));
            // A topic holds only what is scheduled.
            if (counts.scheduled > 0 || (counts.active > 0 && !isTopic))
                queues.push_back({path, SubQueue::Main});
            if (counts.deadLetters > 0 && !isTopic)
                queues.push_back({path, SubQueue::DeadLetters});
            if (counts.transferDeadLetters > 0 && !isTopic)
                queues.push_back({path, SubQueue::TransferDeadLetters});
        }
        return queues;
    }

    /// Without a safe peek, a look holds every message for a moment.
    void leaveOutHarmful(std::vector<dialect::Address> &queues)
    {
        const auto connection = m_workspace.connect(m_stop);
        if (!connection) // Each scan checks for itself too.
            return;
        std::map<std::string, std::vector<std::string>> byReason;
        std::erase_if(queues, [&](const dialect::Address &queue) {
            const std::string why = queue.subQueue == SubQueue::Main && !m_stop.stop_requested()
                                        ? whyLeftAlone(**connection, queue.entity)
                                        : std::string();
            if (!why.empty())
                byReason[why].push_back(oneLine(queue.entity, 400));
            return !why.empty();
        });
        (*connection)->close();
        for (const auto &[why, paths] : byReason)
            m_report.notes.push_back(fmt::format("Not searched: the messages in {}. {} {}",
                                                 joined(paths, ", "),
                                                 paths.size() == 1 ? "It" : "Each", why));
    }

    /// Fails only on a mistaken filter. Any other trouble is a gap.
    Result<> read(const dialect::Address &queue)
    {
        const bool isCollector = m_collectors.contains(caseFolded(queue.entity));
        std::int64_t seen = 0;
        std::int64_t packed = 0;
        Result<bool> selected = false;
        const auto visit = [&](Message &message) {
            selected = m_sieve.selects(message);
            if (!selected)
                return false;
            ++seen;
            ++m_report.progress.messages;
            if (*selected) {
                const auto fault = frameworks::faultOf(message);
                const bool isDead = queue.subQueue != SubQueue::Main
                                    || (fault && !equalIgnoringCase(fault->source, queue.entity))
                                    || (isCollector && !deadletters::reasonOf(message).empty());
                ++m_report.progress.hits;
                if (!m_observer.found({queue, isDead, message}))
                    m_report.ending = Report::Ending::Enough;
            } else if (m_readsBodies && staysPacked(message)
                       && m_sieve.filterSelects(message).value_or(false)) {
                ++packed;
            }
            m_observer.progressed(m_report.progress);
            return m_report.ending == Report::Ending::Finished;
        };
        const Result<> peeked =
            workspace::peek(m_workspace, queue.text(), INT64_MAX, visit, m_stop);
        WEIR_TRY(selected);

        const std::string name = oneLine(queue.text(), 400);
        if (m_stop.stop_requested())
            m_report.ending = Report::Ending::Stopped;
        else if (!peeked)
            m_report.gaps.push_back(fmt::format(
                "{} was {}. {}", name, seen == 0 ? "not searched" : "searched only in part",
                peeked.error().message));
        if (packed > 0)
            m_report.gaps.push_back(
                fmt::format("{} was searched only in part. The body of {} could not be unpacked.",
                            name, counted(packed, "message")));
        return {};
    }

    const workspace::Workspace &m_workspace;
    const Observer &m_observer;
    std::stop_token m_stop;
    deadletters::Sieve m_sieve;
    bool m_readsBodies;
    std::set<std::string> m_collectors; ///< Where dead letters are forwarded to, case-folded.
    Report m_report;
};

} // namespace

Result<deadletters::Query> parseQuery(std::string_view text, std::string_view where)
{
    if (text.empty() && trimmed(where).empty())
        return fail(ErrorKind::BadInput, "Give a text to look for, a filter, or both.");
    return deadletters::Query::parse(where, text);
}

Result<Report> findMessages(const workspace::Workspace &workspace, const deadletters::Query &query,
                            const Observer &observer, const std::stop_token &stop)
{
    return Sweep(workspace, query, observer, stop).run();
}

} // namespace weir::search
