#pragma once

#include "tests/support/bus_probe.h"

// What weirctl's work costs on a Standard namespace, as the sandbox counts it.
namespace weir::testing {

struct Billable
{
    const char *name;
    std::string project;
    Texts command;
    /// A receipt and a send. A replay also needs one peek, for its preview.
    int leastEach = 2;
    bool takesDeadLetters = false;
};
/// Dedupe, a consumer and a replay.
std::vector<Billable> billableWork();

struct Bill
{
    std::int64_t credits = 0;
    std::int64_t onPeeks = 0;
};
/// Of the whole command. The seed picks the messages' keys and bodies. It gives up unless each
/// message comes out once.
Bill billFor(const Billable &work, std::int64_t count, std::uint32_t seed,
             const std::string &weirctl = "weirctl");

} // namespace weir::testing
