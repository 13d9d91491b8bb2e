#pragma once

#include <stop_token>

namespace weir::engine {
struct FolderContext;
}

namespace weir::feeds {

/// Sends the files that arrive in a feed's folder, until a stop or the end of the stages. It is
/// what `Engine::Options::watchFolder` takes.
void watchFolder(engine::FolderContext &context, const std::stop_token &stop);

} // namespace weir::feeds
