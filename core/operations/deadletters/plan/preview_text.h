#pragma once

#include "core/operations/deadletters/plan/preview.h"

namespace weir::deadletters {

/// One fact of a preview, in the same words for the window and the command line.
struct Fact
{
    enum class Weight { Plain, Caution, Obstacle };

    std::string label;
    std::string text;
    Weight weight = Weight::Plain;
};

/// "Replay 37 messages to orders on contoso-prod"
std::string headlineOf(const Preview &preview, const std::string &busName);
std::vector<Fact> factsOf(const Preview &preview);

} // namespace weir::deadletters
