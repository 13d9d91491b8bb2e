#pragma once

#include <QString>

#include <vector>

namespace weir::ui {

class Console;

/// A line for the bus and one for each stage. What a handler said is left out, as it may quote a
/// message.
std::vector<std::string> statesOf(const Console &console);
/// A report to attach to a request for help, without secrets or bodies.
QString diagnosticsOf(const Console &console);

} // namespace weir::ui
