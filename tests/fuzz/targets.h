#pragma once

#include <map>
#include <string>
#include <vector>

namespace weir::fuzz {

/// A parser under test. It must survive any input, and it aborts if a property does not hold.
struct Target
{
    void (*run)(std::string_view input);
    std::vector<std::string> seeds;
};

const std::map<std::string, Target> &targets();

Target listenerTarget();
/// Stops the sandbox that the listener's target has started.
void stopListener();

} // namespace weir::fuzz
