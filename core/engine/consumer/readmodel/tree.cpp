#include "core/engine/consumer/readmodel/tree.h"

namespace weir::readmodel {
namespace {

constexpr int maxDepth = 16;

void count(Folder &folder, const Entry &entry)
{
    ++folder.total;
    folder.invalid += entry.isValid() ? 0 : 1;
    for (const Step &step : entry.steps) {
        auto &counts = folder.steps[step.consumer];
        if (step.state != StepState::Waiting)
            ++counts.at(std::size_t(step.state));
    }
}

/// `room` is how many more rows the whole tree may have.
void insert(Folder &root, const Entry &entry, const TreeRequest &request, std::int64_t &room)
{
    const std::string &path = entry.place.folder;
    Folder *folder = &root;
    count(*folder, entry);
    for (std::size_t start = 0, depth = 1; start < path.size(); ++depth) {
        const bool splits = entry.place.kind == Kind::Document && depth < maxDepth;
        const std::size_t end = splits ? std::min(path.find('/', start), path.size()) : path.size();
        const std::string name = path.substr(start, end - start);
        if (!folder->folders.contains(name)) {
            if (folder->folders.size() >= Folder::maxChildren || room-- <= 0) {
                ++folder->leftOut;
                return;
            }
            folder->folders[name] = std::make_shared<Folder>(
                Folder{.isOpen = !request.query.text.empty()
                                 || request.openFolders.contains(path.substr(0, end))});
        }
        folder = folder->folders[name].get();
        count(*folder, entry);
        if (!folder->isOpen)
            return;
        start = end + 1;
    }
    if (folder->entries.size() < Folder::maxChildren && room-- > 0)
        folder->entries.push_back(entry);
    else
        ++folder->leftOut;
}

std::int64_t roomFor(const TreeRequest &request)
{
    return request.query.text.empty() ? 5000 : 600;
}

} // namespace

Result<Folder> readTree(const Reader &reader, const TreeRequest &request,
                        const std::stop_token &stop)
{
    Folder root{.isOpen = true};
    const bool isSearch = !request.query.text.empty();
    std::int64_t room = roomFor(request);
    const auto visit = [&](const Entry &entry) {
        if (entry.place.kind == request.kind)
            insert(root, entry, request, room);
        return !stop.stop_requested();
    };
    WEIR_TRY(isSearch ? reader.search(request.query, visit) : reader.list({request.kind}, visit));
    return root;
}

Folder treeOf(const std::vector<Entry> &entries, const TreeRequest &request)
{
    Folder root{.isOpen = true};
    std::int64_t room = roomFor(request);
    for (const Entry &entry : entries) {
        if (entry.place.kind == request.kind)
            insert(root, entry, request, room);
    }
    return root;
}

} // namespace weir::readmodel
