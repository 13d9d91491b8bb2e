// What work costs besides time: the memory of stages with large messages, and credits.

#include "core/support/text.h"
#include "tests/bench/arena.h"
#include "tests/support/credits.h"
#include "tests/support/test_bus.h"

namespace weir::testing {

void benchmarkMemoryOfPrefetch()
{
    const std::int64_t large = scaled(2000);
    // No setting names the prefetch. A consumer's grows with its concurrency.
    const std::array stages{
        std::pair("dedupe", stageProject()),
        std::pair("forward, 256 at once", consumerOf("handler = 'forward'\nconcurrency = 256"))};
    for (const Venue &venue : venues(Usually::Near)) {
        for (const auto &[name, project] : stages) {
            for (const std::int64_t small : {0, 5000}) {
                const Workload feed{.rows = small + large, .largeRows = large};
                const Arena arena(venue, project);
                const Lap lap = arena.timeStage(feed);
                arena.expectBodies("out", feed);
                fmt::print("{}, {} of 250 KB after {} of 1 KB, {}: peak {} MB, in {:.1f} s\n", name,
                           grouped(large), grouped(small), venue.name(), lap.peakMegabytes,
                           lap.seconds);
            }
        }
    }
}

void benchmarkCredits()
{
    const std::int64_t count = scaled(20'000);
    for (const Billable &work : billableWork()) {
        const Bill bill = billFor(work, count, 1, benchOptions().weirctl);
        const double each = double(bill.credits) / double(count);
        fmt::print("credits, {} of {}: {:.3f} each, and the least is {} ({:.1f}% more); {} in all, "
                   "{} of them on peeks\n",
                   work.name, grouped(count), each, work.leastEach,
                   100 * (each / work.leastEach - 1), grouped(bill.credits), grouped(bill.onPeeks));
    }
}

} // namespace weir::testing
