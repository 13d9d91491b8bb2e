#pragma once

#include "core/operations/deadletters/job.h"

#include <map>

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// Notices that an import may deliver its messages a second time.
class ImportRepeats
{
public:
    void add(const Message &imported);

    /// Of all that was added, whatever the file is called and however it is laid out.
    std::string digest() const;
    /// On earlier imports of the same, and on originals that are still dead letters of the
    /// destination. It blocks.
    Result<std::vector<std::string>> cautions(const workspace::Workspace &workspace,
                                              const Request &request,
                                              const std::stop_token &stop) const;

private:
    std::uint64_t m_digest = 0;
    std::multimap<dialect::Position, std::string> m_originals; ///< With their ids.
};

} // namespace weir::deadletters
