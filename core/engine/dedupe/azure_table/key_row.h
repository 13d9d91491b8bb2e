#pragma once

#include "core/engine/dedupe/azure_table/table.h"
#include "core/engine/dedupe/stored_key.h"

namespace weir::tablestate {

struct Location;

/// The part of a table that belongs to one stage, with its input, on one bus.
class Scope
{
public:
    explicit Scope(const Location &location);

    /// Its partition goes by the key's session bucket, so a session's batch is one transaction.
    tables::Address addressOf(const dedupe::Key &key) const;
    tables::Address settingsAddress() const { return {m_prefix, "comparison"}; }
    tables::Address evidenceAddress() const { return {m_prefix, "evidence"}; }
    tables::Address snapshotAddress(const std::string &process) const;
    std::string filterForSnapshots() const;
    /// For the keys of a process, or of all, that are not forgotten.
    std::string filterFor(const std::string &process) const;

private:
    std::string m_prefix;
};

/// One key's entity. Its state's `bodyRow` is 1 if it has a body.
struct KeyRow
{
    /// An entity holds 1 MiB, which Azurite counts in base64, and a key keeps two bodies.
    static constexpr std::size_t largestBody = 320 << 10;
    /// All but the bodies.
    static constexpr const char *stateColumns = "RowKey,Timestamp,LongKey0,Enqueued,Sequence,"
                                                "Digest,Confirmed,HasBody,Session,Snapshot,First";

    dedupe::KeyState state;
    std::string session;
    std::optional<dedupe::KeptContent> content; ///< Only if it was read or is to be written.
    std::string etag;                           ///< Empty if there is no entity.
    std::string written;                        ///< By the service's clock, if it was read.

    std::optional<std::string> envelope; ///< Only if it was read or is to be written.

    static KeyRow of(const tables::Entity &entity);
    static dedupe::Key keyOf(const tables::Entity &entity);

    Milliseconds age() const;
    /// Sets or drops the bodies.
    void keep(std::optional<dedupe::KeptContent> bodies);
    std::string toJson(const dedupe::Key &key, const tables::Address &address) const;
};

} // namespace weir::tablestate
