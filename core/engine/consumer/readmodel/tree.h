#pragma once

#include "core/engine/consumer/readmodel/reader.h"

#include <array>
#include <map>
#include <set>

namespace weir::readmodel {

/// A folder with the totals of all below it. Only an open one has its contents.
struct Folder
{
    static constexpr std::size_t maxChildren = 500;

    std::int64_t total = 0;
    std::int64_t invalid = 0;
    /// For each consumer, how many are done, retrying and failed. The rest are waiting.
    std::map<std::string, std::array<std::int64_t, 3>> steps;

    bool isOpen = false;
    std::map<std::string, std::shared_ptr<Folder>> folders;
    std::vector<Entry> entries;
    std::int64_t leftOut = 0; ///< Entries beyond what is listed; the totals have them.
};

struct TreeRequest
{
    Kind kind = Kind::Document;
    Query query; ///< Without text, everything. With it, every folder is open.
    std::set<std::string> openFolders;
};

Result<Folder> readTree(const Reader &reader, const TreeRequest &request,
                        const std::stop_token &stop);
/// Of what a list or a search for this request has given.
Folder treeOf(const std::vector<Entry> &entries, const TreeRequest &request);

} // namespace weir::readmodel
