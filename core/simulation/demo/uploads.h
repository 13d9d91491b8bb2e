#pragma once

#include "core/project/workspace/workspace.h"

namespace weir::demo {

constexpr const char *documentFolder = ":/demo/documents";

/// Uploads the made-up documents, and then goes on uploading them again, a few at a time.
Result<> uploadDocuments(const workspace::Workspace &workspace, const std::stop_token &stop);

} // namespace weir::demo
