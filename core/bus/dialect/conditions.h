#pragma once

#include "core/support/result.h"

#include <string_view>

namespace weir::dialect {

/// What an AMQP error condition means for the caller. An unknown one counts as transient.
Error errorFrom(std::string_view condition, std::string_view description);

bool isThrottling(const Error &error);
/// The bus has closed what was idle, or is moving the connection to another of its nodes.
bool isRoutine(const Error &error);
/// An entity is disabled or full, which passes once somebody has seen to it.
bool awaitsOperator(const Error &error);
/// For the end of a connection or an AMQP session: one side has heard nothing for too long.
bool isSilence(const Error &error);
/// For the refusal of an operation in a transaction: it might be accepted outside one.
bool objectsToTransactions(const Error &error);

} // namespace weir::dialect
