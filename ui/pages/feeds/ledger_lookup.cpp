#include "ui/pages/feeds/ledger_lookup.h"

#include "core/operations/feeds/stages.h"

#include <algorithm>

namespace weir::ui {
namespace {

Result<LedgerReading> readStageLedger(const KeyLookup &way, const std::string &process,
                                      const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto reader, openLedger(way, stop));
    LedgerReading reading{.stage = way.stage.name,
                          .origin = way.crew.engines.empty() ? "" : reader->origin()};
    WEIR_ASSIGN(reading.processes, reader->processes());
    const project::Project &own = way.workspace->project();
    for (const project::FeedSettings &feed : own.feeds) {
        const auto fed = feeds::stagesFedBy(feed.to, own);
        if (std::ranges::count(fed, way.stage.name, &project::DedupeSettings::name) > 0
            && std::ranges::count(reading.processes, feed.process) == 0)
            reading.processes.push_back(feed.process);
    }
    if (reading.processes.empty())
        return reading;
    reading.process =
        std::ranges::count(reading.processes, process) > 0 ? process : reading.processes.front();
    WEIR_ASSIGN(reading.arrivals, reader->arrivals(reading.process));
    const auto held = std::ranges::find_if(reading.arrivals, &ledger::Arrival::holdsDeletions);
    if (held != reading.arrivals.end()) {
        const ledger::Query someKeys{.process = held->process,
                                     .arrival = held->id,
                                     .change = ledger::Change::Held,
                                     .limit = 5};
        WEIR_ASSIGN(ledger::Page page, reader->entries(someKeys));
        reading.held = *held;
        reading.heldKeys = std::move(page.entries);
    }
    return reading;
}

} // namespace

Result<LedgerReading> readLedger(const std::vector<KeyLookup> &ways, const std::string &process,
                                 const std::stop_token &stop)
{
    Result<LedgerReading> first;
    for (const KeyLookup &way : ways) {
        Result<LedgerReading> reading = readStageLedger(way, process, stop);
        if (reading && reading->process == process)
            return reading;
        if (&way == &ways.front())
            first = std::move(reading);
    }
    return first;
}

} // namespace weir::ui
