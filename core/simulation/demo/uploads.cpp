#include "core/simulation/demo/uploads.h"

#include "core/operations/feeds/feed.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/operations/feeds/publisher.h"

#include <QRandomGenerator>

#include <algorithm>

// Resources in a static library are linked only if something names them.
static void linkDocuments()
{
    Q_INIT_RESOURCE(demo_documents);
}

namespace weir::demo {
namespace {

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

} // namespace

Result<> uploadDocuments(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    linkDocuments();
    const feeds::Feed feed{{documentFolder}};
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

} // namespace weir::demo
