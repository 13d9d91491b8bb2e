#pragma once

#include "tests/bench/arena.h"

namespace weir::testing {

/// Gives a lap for each of the contest's titles. Runs count from 0.
using Contestant = std::function<std::vector<Lap>(int run)>;

struct Contest
{
    Venue venue;
    Texts titles;
    std::int64_t count = 0; ///< Of the messages in each lap.
    int runs = 3;           ///< Afar the round trip sets the pace, so one does.
    const char *rival = "bare";
};
/// They take turns at going first. Prints the ratio of their rates for each title.
void takeTurns(const Contest &contest, const Contestant &rival, const Contestant &weir);

} // namespace weir::testing
