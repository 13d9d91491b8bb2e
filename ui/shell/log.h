#pragma once

// The window's log. It gets no secret, and nothing that could quote a message.
namespace weir::ui {

class Console;

/// Until this is called, nothing is logged.
void startLog();
/// Its alerts, and the changes of its bus's and its stages' state.
void logEventsOf(const Console &console);

} // namespace weir::ui
