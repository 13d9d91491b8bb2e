#pragma once

#include "core/engine/dedupe/ledger/packing.h"
#include "core/engine/team/inquiry.h"

// The format of the questions about a ledger. A member that a later release adds must be optional.
namespace weir::keys::wire {

constexpr const char *ledgerProcessesVerb = "ledger.processes";
constexpr const char *arrivalsVerb = "ledger.arrivals";
constexpr const char *entriesVerb = "ledger.entries";

/// Each verb reads the members that it needs. Texts other than the stage are escaped.
struct LedgerQuestion
{
    std::string stage;
    std::string process;
    std::int64_t number = 0; ///< A limit or an offset.
    std::string arrival;
    std::optional<std::int64_t> sinceMs;
    std::optional<std::uint8_t> change;
    std::string containing;
    std::string after;

    template<typename Fields>
    void read(Fields &field)
    {
        field("stage", stage);
        field("process", process);
        field("number", number);
        field("arrival", arrival);
        field("since_ms", sinceMs);
        field("change", change);
        field("containing", containing);
        field("after", after);
    }
};

struct LedgerArrival
{
    std::string id;
    std::int64_t firstMs = 0;
    std::int64_t lastMs = 0;
    std::string sender;
    std::string keyFields;
    bool isSnapshot = false;
    std::vector<std::int64_t> counts; ///< In the order of `Arrival`.
    std::string fields;               ///< Packed.
    std::string deletions;
    std::string decidedBy;

    static LedgerArrival of(ledger::Arrival arrival);
    ledger::Arrival value(const std::string &process) const;

    template<typename Fields>
    void read(Fields &field)
    {
        field("id", id);
        field("first_ms", firstMs);
        field("last_ms", lastMs);
        field("sender", sender);
        field("key_fields", keyFields);
        field("snapshot", isSnapshot);
        field("counts", counts);
        field("fields", fields);
        field("deletions", deletions);
        field("decided_by", decidedBy);
    }
};

/// The answer that lists them also has `next`.
struct LedgerEntry
{
    std::string arrival;
    std::string packed;

    template<typename Fields>
    void read(Fields &field)
    {
        field("a", arrival);
        field("e", packed);
    }
};

} // namespace weir::keys::wire
