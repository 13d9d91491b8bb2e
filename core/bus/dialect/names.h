#pragma once

#include <chrono>
#include <cstddef>

/// The words and limits of Azure Service Bus on the wire, shared by the client and the sandbox.
namespace weir::dialect {

constexpr const char *tokenNode = "$cbs";
constexpr const char *sasTokenType = "servicebus.windows.net:sastoken";
constexpr const char *entraTokenType = "jwt";
constexpr const char *sessionFilter = "com.microsoft:session-filter";
constexpr const char *sessionLockEnd = "com.microsoft:locked-until-utc";
constexpr const char *sessionWait = "com.microsoft:timeout";
constexpr const char *transferDestination = "com.microsoft:transfer-destination-address";
constexpr const char *deadLetterReason = "DeadLetterReason";
constexpr const char *deadLetterDescription = "DeadLetterErrorDescription";
/// Weir's own. The bus's reason after too many deliveries does not say why they failed.
constexpr const char *lastErrorProperty = "WeirLastError";
/// Weir's own, on what stands in for a peeked message that cannot be parsed. It says why.
constexpr const char *unreadableProperty = "WeirUnreadable";
constexpr const char *processProperty = "ProcessName";
constexpr const char *keyProperty = "PrimaryKey";

namespace annotation {
constexpr const char *sequenceNumber = "x-opt-sequence-number";
constexpr const char *enqueuedTime = "x-opt-enqueued-time";
constexpr const char *lockedUntil = "x-opt-locked-until";
constexpr const char *messageState = "x-opt-message-state";
constexpr const char *deadLetterSource = "x-opt-deadletter-source";
constexpr const char *scheduledTime = "x-opt-scheduled-enqueue-time";
constexpr const char *partitionId = "x-opt-partition-id";
constexpr const char *partitionKey = "x-opt-partition-key";
constexpr const char *viaPartitionKey = "x-opt-via-partition-key";
} // namespace annotation

namespace operation {
constexpr const char *putToken = "put-token";
constexpr const char *peek = "com.microsoft:peek-message";
constexpr const char *renewLock = "com.microsoft:renew-lock";
constexpr const char *receiveDeferred = "com.microsoft:receive-by-sequence-number";
constexpr const char *updateDisposition = "com.microsoft:update-disposition";
constexpr const char *schedule = "com.microsoft:schedule-message";
constexpr const char *cancelScheduled = "com.microsoft:cancel-scheduled-message";
constexpr const char *renewSessionLock = "com.microsoft:renew-session-lock";
constexpr const char *getSessionState = "com.microsoft:get-session-state";
constexpr const char *setSessionState = "com.microsoft:set-session-state";
constexpr const char *addRule = "com.microsoft:add-rule";
constexpr const char *removeRule = "com.microsoft:remove-rule";
constexpr const char *enumerateRules = "com.microsoft:enumerate-rules";
} // namespace operation

namespace condition {
constexpr const char *alreadyExists = "com.microsoft:entity-already-exists";
constexpr const char *argumentError = "com.microsoft:argument-error";
constexpr const char *busy = "com.microsoft:server-busy";
constexpr const char *deadLetter = "com.microsoft:dead-letter";
constexpr const char *decodeError = "amqp:decode-error";
constexpr const char *detachForced = "amqp:link:detach-forced";
constexpr const char *disabled = "com.microsoft:entity-disabled";
constexpr const char *forced = "amqp:connection:forced";
constexpr const char *internalError = "amqp:internal-error";
constexpr const char *lockLost = "com.microsoft:message-lock-lost";
constexpr const char *messageNotFound = "com.microsoft:message-not-found";
constexpr const char *notAllowed = "amqp:not-allowed";
constexpr const char *notFound = "amqp:not-found";
constexpr const char *notImplemented = "amqp:not-implemented";
constexpr const char *quotaExceeded = "amqp:resource-limit-exceeded";
constexpr const char *sessionBusy = "com.microsoft:session-cannot-be-locked";
constexpr const char *sessionLockLost = "com.microsoft:session-lock-lost";
constexpr const char *sizeExceeded = "amqp:link:message-size-exceeded";
constexpr const char *timeout = "com.microsoft:timeout";
constexpr const char *transactionRolledBack = "amqp:transaction:rollback";
constexpr const char *transactionTimedOut = "amqp:transaction:timeout";
constexpr const char *transactionUnknown = "amqp:transaction:unknown-id";
constexpr const char *unauthorized = "amqp:unauthorized-access";
} // namespace condition

/// Of the Standard tier.
namespace limit {
constexpr std::size_t messageBytes = 256 << 10;
constexpr std::size_t envelopeBytes = 64 << 10;
constexpr std::size_t propertyBytes = 32 << 10;
constexpr std::size_t idLength = 128;
constexpr std::size_t pathLength = 260;
constexpr std::size_t subscriptionNameLength = 50;
constexpr std::size_t filterLength = 1024;
constexpr std::size_t messagesPerTransaction = 100;
constexpr std::chrono::minutes transactionTime{2};
constexpr std::size_t linksPerAmqpSession = 255;
constexpr std::chrono::days basicTimeToLive{14};
constexpr int peekPage = 250;
constexpr int listPage = 100;
constexpr int forwardingHops = 4;
constexpr int creditsPerSecond = 1000;
constexpr int entityOperationCredits = 10;
} // namespace limit

} // namespace weir::dialect
