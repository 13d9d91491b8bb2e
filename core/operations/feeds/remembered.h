#pragma once

#include "core/support/files/record_options.h"
#include "core/support/result.h"

namespace weir::workspace {
class Workspace;
}

// How each process was last sent to this bus from this data folder. These wait on the disk.
namespace weir::feeds {

struct RememberedFeed
{
    std::string process;
    std::string entity;
    files::RecordOptions records;
    bool isSnapshot = false;
    std::string fileName;    ///< Of its first file, without the folder.
    std::int64_t sentMs = 0; ///< Since 1970.
};

/// The last one sent comes first.
Result<std::vector<RememberedFeed>> rememberedFeeds(const workspace::Workspace &workspace);
/// `send` calls it. A file from a newer release is left as it is.
Result<> remember(const workspace::Workspace &workspace, const RememberedFeed &feed);

} // namespace weir::feeds
