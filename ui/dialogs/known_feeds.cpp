#include "ui/dialogs/known_feeds.h"

#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/operations/feeds/proposal.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

#include <QFileInfo>

namespace weir::ui {
namespace {

void adoptLastArrival(feeds::RememberedFeed &feed, ledger::Reader &reader)
{
    for (const ledger::Arrival &arrival :
         reader.arrivals(feed.process).value_or(std::vector<ledger::Arrival>())) {
        if (arrival.keyFields.empty())
            continue;
        for (const QString &field : QString::fromStdString(arrival.keyFields).split(", "))
            feed.records.keyFields.push_back(field.toStdString());
        feed.isSnapshot = arrival.isSnapshot;
        return;
    }
}

} // namespace

std::vector<feeds::RememberedFeed> knownFeeds(const workspace::Workspace &workspace,
                                              const team::Crew &crew, const QString &path,
                                              const std::stop_token &stop)
{
    auto known = feeds::rememberedFeeds(workspace).value_or(std::vector<feeds::RememberedFeed>());
    const auto add = [&known](const feeds::RememberedFeed &feed) {
        const bool isNew =
            std::ranges::count(known, feed.process, &feeds::RememberedFeed::process) == 0;
        if (isNew)
            known.push_back(feed);
        return isNew;
    };
    for (const project::FeedSettings &feed : workspace.project().feeds)
        add({feed.process, feed.to, feed.records, feed.snapshot});

    const std::string likeliest = feeds::proposeProcess(path.toStdString());
    int questionsLeft = 20; // Each may be a round trip to an engine.
    for (const project::DedupeSettings &stage : keys::stagesInSight(workspace, crew)) {
        const auto processes =
            keys::reachKeys(workspace, crew, stage, stop)
                .and_then([](const keys::KeyAccess &state) { return state.browser.processes(); });
        if (!processes)
            continue;
        const auto reader = keys::reachLedger(workspace, crew, stage, stop);
        for (const dedupe::ProcessCount &count : *processes) {
            if (add({count.process, dialect::topLevelEntity(stage.from)}) && reader
                && (equalIgnoringCase(count.process, likeliest) || questionsLeft-- > 0))
                adoptLastArrival(known.back(), **reader);
        }
    }
    return known;
}

std::string suggestProcess(const QString &path, const std::vector<feeds::RememberedFeed> &known)
{
    const std::string own = feeds::proposeProcess(path.toStdString());
    const std::string folder = QFileInfo(path).absolutePath().toStdString() + '/';
    std::vector<std::string> names;
    for (const feeds::RememberedFeed &feed : known) {
        if (!feed.fileName.empty() && feeds::proposeProcess(folder + feed.fileName) == own)
            return feed.process;
        names.push_back(feed.process);
    }
    return feeds::proposeProcess(path.toStdString(), names);
}

} // namespace weir::ui
