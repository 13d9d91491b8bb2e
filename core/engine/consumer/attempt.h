#pragma once

#include "core/engine/consumer/delivery.h"
#include "core/project/project.h"

namespace weir::consumer {

struct Attempt
{
    handlers::Handled verdict;
    handlers::HandlerContext::Effects effects;
};

/// Calls the handler, turns an exception into a transient failure, and makes its outputs ready to
/// send: each gets an id that is the same on every attempt.
Attempt attempt(handlers::Handler &handler, const Delivery &delivery,
                const project::ConsumerSettings &settings, const std::stop_token &stop);

} // namespace weir::consumer
