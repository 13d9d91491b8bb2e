#pragma once

#include "core/project/profiles/keychain.h"

namespace weir::ui {

/// Asks for a profile's secret in a dialog, and blocks meanwhile.
std::optional<std::string> askForSecret(const profiles::Profile &profile);

} // namespace weir::ui
