#pragma once

#include "core/project/project.h"

namespace weir::engine {

/// What an operator can change about one stage while it runs.
struct Tuning
{
    bool paused = false;
    int concurrency = 1;
    bool transactions = true;
    int resumes = 0; ///< Raising it ends a pause that a consumer has made by itself.

    static Tuning of(const project::ConsumerSettings &settings)
    {
        return {.concurrency = settings.concurrency, .transactions = settings.transactions};
    }
};

} // namespace weir::engine
