#pragma once

#include <string>

namespace weir::readmodel {

/// The first three are stored, as numbers.
enum class StepState {
    Done = 0,
    Retrying = 1,
    Failed = 2,
    Waiting, ///< The consumer has not seen the newest content.
};

/// What one consumer made of a document.
struct Step
{
    std::string consumer;
    bool validates = false;
    StepState state = StepState::Waiting;
    std::string detail;
};

} // namespace weir::readmodel
