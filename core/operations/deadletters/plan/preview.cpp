#include "core/operations/deadletters/plan/preview.h"

#include "core/bus/dialect/names.h"
#include "core/bus/queue_queries.h"
#include "core/engine/dedupe/stamp.h"
#include "core/message/bodies/content.h"
#include "core/message/frameworks.h"
#include "core/operations/archive/message_file.h"
#include "core/operations/deadletters/browse/cache.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/operations/deadletters/plan/copy.h"
#include "core/operations/deadletters/plan/repeats.h"
#include "core/operations/deadletters/plan/source_route.h"
#include "core/operations/deadletters/plan/supersession.h"
#include "core/operations/deadletters/plan/team_warnings.h"
#include "core/project/workspace/routing.h"
#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/retry.h"
#include "core/support/text.h"
#include <cmath>

namespace weir::deadletters {
namespace {

class Previewer
{
public:
    Previewer(const workspace::Workspace &workspace, Request request, const Progress &progress,
              const std::stop_token &stop)
        : m_workspace(workspace), m_progress(progress), m_stop(stop), m_preview{std::move(request)},
          m_routing(workspace, stop), m_withdrawals(workspace, stop), m_team(workspace, stop)
    {}

    const TeamWarnings &team() const { return m_team; }

    Result<Preview> run(const std::vector<std::int64_t> &sequences)
    {
        WEIR_TRY(completeRequest());
        WEIR_ASSIGN(std::string listPath, m_workspace.statePath("@preview"));
        m_preview.items = ItemList(std::move(listPath));
        m_copier.emplace(m_request);
        WEIR_TRY(withRetries(m_stop, [this] { return connect(m_request.sends()); }));
        if (m_request.sends() && m_request.action != Action::Import)
            m_supersession = Supersession(m_workspace, m_request.source, m_request.edit, m_stop);
        WEIR_TRY(readLetters(sequences));
        WEIR_TRY(judgeBatch());
        connection().close();
        m_preview.creditsPerSecond = m_workspace.budget()->rate();
        m_preview.seesConsumption = connection().capabilities().safePeek;

        m_preview.whySupersessionUnchecked = m_supersession.whyNoState();
        m_preview.whyUnchecked = m_supersession.whyUnchecked();
        m_preview.enginesAsked = m_supersession.enginesAsked();
        m_preview.stagesTold = m_withdrawals.ways();
        m_preview.whyRulesUnchecked = m_routing.problem();
        for (const auto &extra : m_preview.extras)
            std::ranges::move(m_routing.ruleChangesFor(extra.first),
                              std::back_inserter(m_preview.ruleChanges));
        return std::move(m_preview);
    }

private:
    bus::Connection &connection() const { return m_route ? m_route->connection() : *m_connection; }

    std::int64_t added() const { return m_preview.counts.selected + std::ssize(m_batch); }

    Result<> recallRestoredJob()
    {
        WEIR_ASSIGN(const Journal journal, Journal::open(m_workspace));
        WEIR_ASSIGN(const JobRecord job, journal.job(m_request.restoredJob));
        if (!job.request.removes())
            return fail(ErrorKind::BadInput, "Job {} removed nothing, so it cannot be restored.",
                        job.id);
        m_request.source = job.request.source;
        m_request.areSetAside = job.request.areSetAside;
        m_request.areActive = job.request.areActive;
        m_preview.mayRepeat = job.request.action == Action::Replay;
        if (m_preview.mayRepeat)
            m_preview.cautions.push_back(
                fmt::format("Job {} was a {}, so these have been delivered. This is no undo: "
                            "it sends them a second time",
                            job.id, job.request.name()));
        if (job.state == JobRecord::State::Interrupted)
            m_preview.cautions.push_back(fmt::format("Job {} was interrupted. Its last batch can "
                                                     "be restored only after it has been resumed",
                                                     job.id));
        WEIR_ASSIGN(const std::vector<JobRecord> all, journal.jobs());
        for (const JobRecord &other : all) {
            if (other.request.restoredJob == job.id && other.counts.remaining() > 0)
                m_preview.cautions.push_back(
                    fmt::format("Job {} has yet to restore {} more. Resume it for those", other.id,
                                grouped(other.counts.remaining())));
        }
        return {};
    }

    Result<> completeRequest()
    {
        if (m_request.action == Action::Restore)
            WEIR_TRY(recallRestoredJob());
        if (m_request.action == Action::Import)
            m_request.salt = toHex(randomBytes(8));
        const dialect::Address to = dialect::Address::parse(m_request.to);
        if (to.subQueue != dialect::SubQueue::Main || to.isManagement)
            return fail(ErrorKind::BadInput,
                        "Messages can go to a queue, a topic or a subscription, but not to {}.",
                        m_request.to);
        m_request.to = m_routing.spelling(to.entity);
        if (!to.entity.empty() && m_routing.listsAll() && !m_routing.entity(to.entity))
            return fail(ErrorKind::NotFound, "The bus has no {}.", oneLine(to.entity, 300));
        m_request.source.entity = m_routing.spelling(m_request.source.entity);
        if (m_request.action == Action::Import) {
            m_request.source = {m_request.to, dialect::SubQueue::DeadLetters};
            m_request.keepsIds = m_routing.duplicateWindowOf(dialect::topLevelEntity(m_request.to))
                                 == std::chrono::seconds(0);
        } else if (m_request.areActive && m_request.sends()) {
            const std::string &goal = to.entity.empty() ? m_request.source.entity : m_request.to;
            m_request.keepsIds = m_routing.duplicateWindowOf(dialect::topLevelEntity(goal))
                                 == std::chrono::seconds(0);
        }
        return {};
    }

    Result<> connect(bool wantsTransactions)
    {
        if (!m_request.removes() || m_request.areSetAside || m_workspace.isReadOnly()) {
            WEIR_ASSIGN(m_connection, m_workspace.connect(m_stop));
            return {};
        }
        WEIR_ASSIGN(m_route, openSource(m_workspace, m_request.source, wantsTransactions, m_stop));
        m_preview.hasTransactions = m_route->hasTransactions();
        if (m_request.areActive) {
            if (auto mark =
                    connection().transport().markOfHolding(connection(), m_request.source.text()))
                addCaution(std::move(*mark));
        }
        const auto start = SteadyClock::now();
        WEIR_TRY(bus::ping(m_route->receiver()));
        m_preview.roundTrip = std::chrono::duration_cast<Milliseconds>(SteadyClock::now() - start);
        return {};
    }

    Result<> readFile()
    {
        ImportRepeats repeats;
        const auto take = [&](Message &letter, std::int64_t) {
            repeats.add(letter);
            return add({added(), {0, added() + 1}}, letter);
        };
        const auto &sender = senderTo(m_routing.entranceOf(m_request.to));
        WEIR_TRY(archive::readMessageFile(m_request.file, take,
                                          sender ? (*sender)->maxMessageBytes() : SIZE_MAX));
        m_request.fileDigest = repeats.digest();
        WEIR_ASSIGN(const auto cautions, repeats.cautions(m_workspace, m_request, m_stop));
        m_preview.mayRepeat = !cautions.empty();
        m_preview.cautions.insert(m_preview.cautions.end(), cautions.begin(), cautions.end());
        return {};
    }

    Result<> readLetters(const std::vector<std::int64_t> &sequences)
    {
        if (m_request.action == Action::Import)
            return readFile();
        if (m_request.action == Action::Restore) {
            WEIR_ASSIGN(const Journal journal, Journal::open(m_workspace));
            return journal.restorable(m_request.restoredJob,
                                      [this](const Item &old, Message &letter) {
                                          return add({old.number, old.position}, letter);
                                      });
        }
        WEIR_ASSIGN(const Cache cache, Cache::open(m_workspace, m_request.source));
        if (m_request.areActive) {
            WEIR_ASSIGN(const Listing all, cache.list({}, m_stop));
            m_preview.leavesSome = all.cached > std::ssize(sequences);
        }
        for (std::size_t i = 0; m_request.areSetAside && i < sequences.size(); ++i)
            WEIR_TRY(cache.scan([](std::int64_t) {}, m_stop, {sequences[i], sequences[i]}));
        return cache.read(sequences, [this](Message &letter) {
            return add({added(), positionOf(letter)}, letter);
        });
    }

    // Dedupe state is much quicker to ask about many keys at once.
    Result<> add(Item item, Message &letter)
    {
        constexpr std::size_t batchBytes = 8 << 20;
        WEIR_TRY(unlessStopped(m_stop));
        if (added() >= Cache::maxLetters)
            return fail(ErrorKind::BadInput, "A job takes up to {}.",
                        counted(Cache::maxLetters, "message"));
        item.messageId = letter.field(Message::Field::MessageId).toText();
        item.name = labelOf(letter);
        m_team.count(m_request.source, letter);
        m_batchItems.push_back(std::move(item));
        m_batchBytes += m_batch.emplace_back(std::move(letter)).size() + sizeof(Message);
        return m_batchBytes >= batchBytes ? judgeBatch() : Result<>();
    }

    Result<> judgeBatch()
    {
        WEIR_ASSIGN(const std::vector<Standing> standings,
                    withRetries(m_stop, [this] { return m_supersession.checkAll(m_batch); }));
        for (std::size_t i = 0; i < m_batch.size(); ++i) {
            Item &item = m_batchItems[i];
            WEIR_TRY(judge(item, m_batch[i], standings[i]));
            WEIR_TRY(m_preview.items.add(item));
            m_preview.counts.add(item.state);
            m_preview.unchecked += standings[i] == Standing::Unchecked && item.isOpen() ? 1 : 0;
        }
        m_batch.clear();
        m_batchItems.clear();
        m_batchBytes = 0;
        m_progress(m_preview.counts.selected);
        return {};
    }

    Result<> judge(Item &item, Message &letter, Standing standing)
    {
        m_preview.superseded += standing == Standing::Superseded ? 1 : 0;
        m_preview.hasKeys =
            m_preview.hasKeys || m_supersession.keyOf(letter) || !dedupe::stampsOf(letter).empty();
        m_preview.unjudged += standing == Standing::Unknown ? 1 : 0;
        m_preview.withoutReason += reasonOf(letter).empty() && m_request.areLetters() ? 1 : 0;
        m_preview.credits += m_request.removes() ? 1 : 0;
        const auto wanted =
            m_request.sends() ? dialect::MessageState::Deferred : dialect::MessageState::Scheduled;
        if (m_request.areSetAside && m_request.removes() && dialect::stateOf(letter) != wanted) {
            block(item, fmt::format("It is {}, not {}.", nameOf(dialect::stateOf(letter)),
                                    nameOf(wanted)));
        } else if (standing == Standing::Superseded && m_request.skipsSuperseded()) {
            item.state = Item::State::Skipped;
            item.note = supersededNote;
        } else if (const Result<> outcome = plan(item, letter); !outcome) {
            if (mayPass(outcome.error()) || outcome.error().kind == ErrorKind::Cancelled)
                return outcome;
            block(item, outcome.error().message);
        }
        return {};
    }

    void block(Item &item, std::string why)
    {
        constexpr std::size_t mostObstacles = 1000; // Each letter may have its own.
        item.state = Item::State::Failed;
        item.note = std::move(why);
        if (m_preview.obstacles.size() < mostObstacles || m_preview.obstacles.contains(item.note))
            ++m_preview.obstacles[item.note];
    }

    Result<> plan(Item &item, const Message &letter)
    {
        if (m_request.sends()) {
            WEIR_ASSIGN(const std::string destination,
                        destinationOf(letter, m_request, m_workspace.project()));
            item.destination = m_routing.spelling(destination);
        }
        m_withdrawals.clear();
        WEIR_TRY(addWithdrawal(m_withdrawals, letter, item, m_request));
        if (m_request.sends())
            WEIR_TRY(route(item, letter));
        m_preview.withdrawals += m_withdrawals.isEmpty() ? 0 : 1;
        return {};
    }

    Result<> route(const Item &item, const Message &letter)
    {
        WEIR_ASSIGN(const Message copy, m_copier->copyOf(letter, item));
        WEIR_ASSIGN(const workspace::Reach reach, m_routing.follow(item.destination, copy));
        if (!reach.obstacle.empty())
            return fail(ErrorKind::Refused, "{}", reach.obstacle);
        if (m_request.areActive && m_request.removes())
            WEIR_TRY(checkNewPlaces(reach.recipients));
        const std::string entrance = m_routing.entranceOf(item.destination);
        if (const auto &first = senderTo(entrance);
            !first && m_preview.hasTransactions && bus::isAboutTheMessage(first.error())) {
            m_senders.clear(); // It may be the transaction that the bus objects to.
            WEIR_TRY(connect(false));
        }
        const auto &sender = senderTo(entrance);
        m_preview.credits += m_workspace.project().creditsPerSend(entrance);
        WEIR_TRY(sender);
        WEIR_TRY((*sender)->fits(copy));

        WEIR_TRY(checkKeptId(letter, entrance));
        noteExpiry(letter, copy, reach.recipients);
        for (std::string &difference :
             connection().transport().differencesOfCopy(connection(), letter))
            addCaution(std::move(difference));
        constexpr std::size_t samples = 3;
        if (!m_request.edit.bodyChanges.empty() && m_preview.editSamples.size() < samples)
            m_preview.editSamples.push_back(fmt::format(
                "{}: {}", oneLine(item.name.empty() ? item.messageId : item.name, 60),
                changeText(bodies::Content::of(letter).bytes, bodies::Content::of(copy).bytes)));
        ++m_preview.destinations[item.destination];
        for (const std::string &recipient : reach.recipients)
            ++m_preview.recipients[recipient];
        for (const std::string &extra : reach.extras)
            ++m_preview.extras[extra];
        return {};
    }

    void noteExpiry(const Message &letter, const Message &copy,
                    const std::vector<std::string> &recipients)
    {
        constexpr Milliseconds soon = std::chrono::minutes(1);
        const auto lifetime = copy.header(Message::HeaderField::TimeToLive).asInteger();
        const auto expiry = copy.field(Message::Field::AbsoluteExpiryTime).asTime();
        const auto keepsBriefly = [&](const std::string &path) {
            const dialect::EntityStatus *place = m_routing.entity(path);
            return place && place->settings.timeToLive.count() > 0
                   && place->settings.timeToLive <= soon;
        };
        if ((lifetime && *lifetime <= soon.count()) || (expiry && *expiry <= now() + soon)
            || std::ranges::any_of(recipients, keepsBriefly))
            addCaution(
                "Some copies expire within a minute, so make sure that a consumer is running");
        else if (reasonOf(letter) == "TTLExpiredException")
            addCaution("Some expired before, and their copies may again unless a consumer takes "
                       "them in time");
    }

    Result<> checkNewPlaces(const std::vector<std::string> &recipients)
    {
        for (const std::string &path : recipients) {
            if (equalIgnoringCase(path, m_request.source.entity))
                return fail(ErrorKind::Refused, "It would come back to {}.", path);
            const dialect::EntityStatus *place = m_routing.entity(path);
            if (place && place->settings.timeToLive.count() > 0
                && !place->settings.deadLettersExpired)
                addCaution(fmt::format("{} deletes messages that have waited for {}", path,
                                       counted(place->settings.timeToLive.count(), "second")));
        }
        return {};
    }

    /// The original passed the destination before it came here, so its id is free a window later.
    Result<> checkKeptId(const Message &letter, const std::string &entrance)
    {
        const std::optional<frameworks::Fault> fault = frameworks::faultOf(letter);
        if (!fault || !m_request.areLetters())
            return {};
        if (fault->needsItsId && !letter.field(Message::Field::MessageId).isNull()) {
            const std::optional<std::chrono::seconds> window =
                m_routing.duplicateWindowOf(entrance);
            if (!window)
                addCaution(fmt::format("{} needs each message's id kept. If {} detects duplicates, "
                                       "it drops a copy whose id it has seen of late",
                                       fault->framework, entrance));
            else if (window->count() > 0
                     && now() < fromUnixMs(positionOf(letter).enqueuedMs) + *window)
                return fail(ErrorKind::Refused,
                            "{} needs its id kept, and duplicate detection on the way through {} "
                            "would drop it until {} after it failed. Replay it then.",
                            fault->framework, entrance, counted(window->count(), "second"));
        }
        ++m_preview.frameworks[fault->framework];
        return {};
    }

    void addCaution(std::string caution)
    {
        constexpr std::size_t mostCautions = 12;
        if (m_preview.cautions.size() < mostCautions
            && std::ranges::count(m_preview.cautions, caution) == 0)
            m_preview.cautions.push_back(std::move(caution));
    }

    /// Attaching shows whether we may send there, and how much.
    const Result<std::unique_ptr<bus::Sender>> &senderTo(const std::string &entity)
    {
        auto known = m_senders.find(entity);
        if (known == m_senders.end())
            known = m_senders.emplace(entity, bus::Sender::open(connection(), entity)).first;
        return known->second;
    }

    const workspace::Workspace &m_workspace;
    const Progress &m_progress;
    std::stop_token m_stop;
    Preview m_preview;
    Request &m_request = m_preview.request;
    workspace::Routing m_routing;
    keys::Withdrawals m_withdrawals;
    TeamWarnings m_team;
    Supersession m_supersession;
    std::optional<Copier> m_copier;
    std::unique_ptr<bus::Route> m_route;
    std::unique_ptr<bus::Connection> m_connection;
    std::map<std::string, Result<std::unique_ptr<bus::Sender>>> m_senders;
    std::vector<Message> m_batch;
    std::vector<Item> m_batchItems;
    std::size_t m_batchBytes = 0;
};

} // namespace

std::vector<std::string> Preview::extraRecipients() const
{
    std::vector<std::string> paths;
    paths.reserve(extras.size());
    for (const auto &extra : extras)
        paths.push_back(extra.first);
    return paths;
}

Milliseconds Preview::estimate() const
{
    // Batches overlap, so that each costs about one round trip.
    constexpr double ownMsPerMessage = 0.06;
    const auto count = double(counts.remaining());
    const double batches =
        std::ceil(count / (hasTransactions ? dialect::limit::messagesPerTransaction : 1000));
    double milliseconds = batches * double(roundTrip.count()) + count * ownMsPerMessage;
    if (request.pace.perSecond > 0)
        milliseconds = std::max(milliseconds, 1000 * count / request.pace.perSecond);
    if (creditsPerSecond > 0)
        milliseconds = std::max(milliseconds, 1000 * double(credits) / creditsPerSecond);
    return Milliseconds(std::int64_t(milliseconds));
}

Result<Preview> preview(const workspace::Workspace &workspace, Request request,
                        const std::vector<std::int64_t> &sequences, const Progress &progress,
                        const std::stop_token &stop)
{
    const dialect::Address queue = request.source;
    Previewer previewer(workspace, std::move(request), progress, stop);
    return previewer.team().addTo(previewer.run(sequences), queue);
}

} // namespace weir::deadletters
