#include "core/operations/feeds/remembered.h"

#include "core/project/workspace/workspace.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QFile>

namespace weir::feeds {
namespace {

constexpr int rememberedVersion = 1;

struct SavedFeed : RememberedFeed
{
    template<typename Fields>
    void read(Fields &field)
    {
        field("process", process);
        field("entity", entity);
        field("key", records.keyFields);
        field("encoding", records.encoding);
        field("separator", records.separator);
        field("records", records.records);
        field("sheet", records.sheet);
        field("snapshot", isSnapshot);
        field("file", fileName);
        field("sent_ms", sentMs);
    }
};

Result<std::string> rememberedPath(const workspace::Workspace &workspace)
{
    WEIR_ASSIGN(const std::string path, workspace.statePath("@sent-feeds"));
    return path.substr(0, path.rfind('.')) + ".json";
}

/// A damaged file counts as none, since the next send makes up for it.
Result<std::vector<SavedFeed>> savedFeedsIn(const std::string &path)
{
    constexpr qint64 mostBytes = 16 << 20;
    QFile file(QString::fromStdString(path));
    if (!file.open(QFile::ReadOnly))
        return {};
    const json::Node root = json::parse(file.read(std::min(file.size(), mostBytes)).toStdString())
                                .value_or(json::Node());
    if (json::decode<int>(root["version"]).value_or(0) > rememberedVersion)
        return fail(ErrorKind::Storage, "{} was written by a newer release of Weir.", path);
    return json::decode<std::vector<SavedFeed>>(root["feeds"]).value_or(std::vector<SavedFeed>());
}

} // namespace

Result<std::vector<RememberedFeed>> rememberedFeeds(const workspace::Workspace &workspace)
{
    WEIR_ASSIGN(const auto saved, rememberedPath(workspace).and_then(savedFeedsIn));
    return std::vector<RememberedFeed>(saved.begin(), saved.end());
}

Result<> remember(const workspace::Workspace &workspace, const RememberedFeed &feed)
{
    constexpr std::size_t mostProcesses = 1000;
    static std::mutex oneAtATime;
    WEIR_ASSIGN(const std::string path, rememberedPath(workspace));
    const std::scoped_lock lock(oneAtATime);
    WEIR_ASSIGN(auto saved, savedFeedsIn(path));
    std::erase_if(saved, [&](const SavedFeed &each) { return each.process == feed.process; });
    saved.insert(saved.begin(), SavedFeed{feed});
    saved.resize(std::min(saved.size(), mostProcesses));
    const std::string text = json::compact(
        json::Node::object().add("version", rememberedVersion).add("feeds", json::encode(saved)));
    if (!isUtf8(text))
        return fail(ErrorKind::BadInput, "The feed's settings are not in UTF-8.");
    return storage::writePrivately(path, json::indented(text) + '\n');
}

} // namespace weir::feeds
