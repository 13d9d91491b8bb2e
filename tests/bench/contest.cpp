#include "tests/bench/contest.h"

#include "core/support/text.h"

namespace weir::testing {
namespace {

/// The medians of one side's laps.
std::string summaryOf(const std::vector<Lap> &laps, const Contest &contest)
{
    const auto middle = [&laps](double Lap::*figure) {
        std::vector<double> values;
        std::ranges::transform(laps, std::back_inserter(values), figure);
        return median(values);
    };
    const std::int64_t peak = std::ranges::max(laps, {}, &Lap::peakMegabytes).peakMegabytes;
    return fmt::format(
        "{} in {:.2f} s; CPU: client {:.2f} s, broker {:.2f} s{}{}",
        rateText(double(contest.count) / middle(&Lap::seconds)), middle(&Lap::seconds),
        middle(&Lap::clientCpu), middle(&Lap::brokerCpu),
        contest.venue.isAfar ? fmt::format(", proxy {:.2f} s", middle(&Lap::proxyCpu)) : "",
        peak > 0 ? fmt::format("; peak {} MB", peak) : "");
}

} // namespace

void takeTurns(const Contest &contest, const Contestant &rival, const Contestant &weir)
{
    const int runs = benchOptions().runs.value_or(contest.venue.isAfar ? 1 : contest.runs);
    std::vector<std::vector<Lap>> theirs(contest.titles.size()), ours(contest.titles.size());
    for (int run = 0; run < runs; ++run) {
        for (const bool isWeir : {run % 2 == 1, run % 2 == 0}) {
            const std::vector<Lap> laps = isWeir ? weir(run) : rival(run);
            for (std::size_t title = 0; title < laps.size(); ++title)
                (isWeir ? ours : theirs).at(title).push_back(laps[title]);
        }
    }
    for (std::size_t title = 0; title < contest.titles.size(); ++title) {
        fmt::print("{}, {}, {}: ", contest.titles[title], grouped(contest.count),
                   contest.venue.name());
        if (ours[title].front().seconds == 0) {
            fmt::print("unknown\n");
            continue;
        }
        std::vector<double> ratios(runs);
        for (int run = 0; run < runs; ++run)
            ratios[run] = theirs[title][run].seconds / ours[title][run].seconds;
        fmt::print("{:.2f} ({:.2f} to {:.2f})\n    {:8}{}\n    {:8}{}\n", median(ratios),
                   std::ranges::min(ratios), std::ranges::max(ratios), contest.rival,
                   summaryOf(theirs[title], contest), "weirctl", summaryOf(ours[title], contest));
    }
}

} // namespace weir::testing
