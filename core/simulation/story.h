#pragma once

#include "core/simulation/live_run.h"

// The simulation in words.
namespace weir::simulation {

struct Preset
{
    std::string name;
    std::string story;
    Scenario scenario;
    bool isAboutSteps = false;
};

std::vector<Preset> presets();

/// The difference between the two sides, in one sentence.
std::string verdictOf(const LiveRun &run);

/// A heading, and a row for each sample and lane.
std::vector<std::vector<std::string>> tableOf(const std::deque<LiveRun::Sample> &samples);

} // namespace weir::simulation
