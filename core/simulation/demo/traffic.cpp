#include "core/simulation/demo/traffic.h"

#include "core/operations/feeds/feed.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/operations/feeds/publisher.h"
#include "core/simulation/demo/shop.h"
#include "core/simulation/demo/source_system.h"
#include "core/support/retry.h"

#include <QRandomGenerator>

#include <cmath>

// Resources in a static library are linked only if something names them.
static void linkDocuments()
{
    Q_INIT_RESOURCE(demo_documents);
}

namespace weir::demo {
namespace {

constexpr Milliseconds beat(100);
constexpr int beatsBetweenFaults = 90;

Result<> sendSnapshots(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    feeds::Publisher publisher(workspace, workspace.project().dedupeStages.front().from, stop);
    std::vector<SourceSystem> systems = SourceSystem::all();
    for (int count = 1; sleepFor(beat, stop); ++count) {
        const double swell = 1 + 0.35 * std::sin(count / 45.0) + 0.12 * std::sin(count / 13.0);
        for (SourceSystem &system : systems) {
            for (long i = std::lround(double(system.rowCount()) / 20 * swell); i > 0; --i)
                WEIR_TRY(publisher.publish(system.next()));
        }
        if (count % beatsBetweenFaults == beatsBetweenFaults / 3)
            WEIR_TRY(publisher.publish(
                feeds::keyedMessage({"Products", ""}, R"({"id":"","name":"Gate seal"})")));
        WEIR_TRY(publisher.flush());
    }
    return {};
}

bool isSound(const project::Project &project, const Message &document)
{
    for (const project::ConsumerSettings &consumer : project.consumers) {
        for (const handlers::Level &level : consumer.handler.levels) {
            if (level.check(document))
                return false;
        }
    }
    return true;
}

/// Uploads the made-up documents, and then goes on uploading them again, a few at a time.
Result<> uploadDocuments(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    linkDocuments();
    const feeds::Feed feed{{":/demo/documents"}};
    feeds::Publisher publisher(workspace, "documents", stop);
    std::vector<Message> sound; // The faulty ones go once, or dead letters would pile up.
    WEIR_ASSIGN(const auto files, feeds::filesOf(feed));
    WEIR_TRY(feeds::readMessages(feed, files, [&](Message &document, const feeds::Origin &) {
        if (isSound(workspace.project(), document))
            sound.push_back(document);
        return publisher.publish(std::move(document));
    }));
    WEIR_TRY(publisher.flush());

    for (QRandomGenerator random(1); sleepFor(Milliseconds(100), stop);) {
        for (int count = random.bounded(1, 4); count > 0; --count) {
            Message document = sound[random.bounded(quint32(sound.size()))];
            feeds::giveFreshId(document);
            WEIR_TRY(publisher.publish(std::move(document)));
        }
        WEIR_TRY(publisher.flush());
    }
    return {};
}

} // namespace

Traffic::Traffic(const std::shared_ptr<const workspace::Workspace> &workspace)
{
    using Part = std::function<Result<>(const workspace::Workspace &, const std::stop_token &)>;
    for (const Part &part : {Part(sendSnapshots), Part(uploadDocuments), Part(handleOrders),
                             Part(std::bind_front(&OutputAudit::run, &m_audit))})
        m_workers.push_back(
            std::make_unique<Worker>("demo", [workspace, part](const std::stop_token &stop) {
                // The window shows what is wrong with the bus; the traffic only has to resume.
                for (int attempt = 1; !part(*workspace, stop); ++attempt) {
                    if (!sleepFor(retryDelay(attempt, Milliseconds(250), std::chrono::seconds(1)),
                                  stop))
                        return;
                }
            }));
}

Traffic::~Traffic()
{
    for (const auto &worker : m_workers)
        worker->requestStop();
}

} // namespace weir::demo
