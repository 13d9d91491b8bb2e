#pragma once

#include "core/engine/team/crew.h"
#include "core/operations/feeds/remembered.h"

#include <QString>

namespace weir::ui {

/// What has been sent from here, then the project's feeds, then what the stages in sight know.
/// `path` is the file to be sent. It blocks.
std::vector<feeds::RememberedFeed> knownFeeds(const workspace::Workspace &workspace,
                                              const team::Crew &crew, const QString &path,
                                              const std::stop_token &stop);

/// The process that a file with such a name was last sent as, or else one named after the file.
std::string suggestProcess(const QString &path, const std::vector<feeds::RememberedFeed> &known);

} // namespace weir::ui
