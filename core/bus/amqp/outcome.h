#pragma once

#include "core/message/value.h"

struct pn_delivery_t;
struct pn_condition_t;

namespace weir::amqp {

/// An AMQP error.
struct Condition
{
    std::string name;
    std::string description;
};

Condition conditionOf(pn_condition_t *condition);
void setCondition(pn_condition_t *target, const Condition &condition);

/// What one end says about a delivery.
struct Outcome
{
    enum class Kind { None, Accepted, Rejected, Released, Modified, Declared };

    Kind kind = Kind::None;
    std::string transaction;    ///< The one that this is part of, or that was declared.
    Condition error;            ///< Of a rejection.
    Properties details;         ///< A rejection's info, or a modification's annotations.
    bool undeliverable = false; ///< Of a modification.

    static Outcome accepted() { return {Kind::Accepted}; }
    static Outcome released() { return {Kind::Released}; }
    static Outcome rejected(Condition error) { return {Kind::Rejected, {}, std::move(error)}; }
};

Outcome remoteOutcome(pn_delivery_t *delivery);
/// Does not settle.
void setOutcome(pn_delivery_t *delivery, const Outcome &outcome);

} // namespace weir::amqp
