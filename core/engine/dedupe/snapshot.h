#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/support/json/node.h"

namespace weir::dedupe {

/// The newest snapshot of one process, as a stage with `deletions = true` follows it.
struct Snapshot
{
    enum class State {
        Arriving,  ///< Or cut short: nothing tells the two apart.
        Held,      ///< Too many keys would go, and a person must decide.
        Deleting,  ///< Its deletions are being put into the stage's input.
        Done,      ///< They are all there, or there were none.
        Refused,   ///< By a person.
        Doubted,   ///< The stage's state may be out of date, so it deletes nothing.
        Overtaken, ///< Only in a ledger: a later one began first.
    };

    std::string process;
    std::string id; ///< Empty if the process has had none.
    State state = State::Arriving;
    dialect::Position start; ///< Of its earliest row. Blank once the state is in doubt.
    std::int64_t size = 0;   ///< 0 until a row has said it.
    std::int64_t judged = 0; ///< Its rows so far, redeliveries included.
    std::int64_t added = 0;  ///< Those of them with a new key.
    std::int64_t gone = 0;   ///< Once it is whole: the keys that it lacks,
    std::int64_t keys = 0;   ///< and how many the process had.
    /// The keys that the process had when it was last known to be right, or 0. What a suspect
    /// snapshot has added must not make the next one's losses look small.
    std::int64_t baseline = 0;
    std::string decidedBy;              ///< Who approved or refused.
    std::vector<std::uint32_t> earlier; ///< The tags of the last ones that it followed.

    bool operator==(const Snapshot &) const = default;
    json::Node toJson() const;
    static Snapshot fromJson(const json::Node &object);
};

/// In lower case.
const char *nameOf(Snapshot::State state);
/// An unknown name is taken for `Doubted`.
Snapshot::State snapshotStateNamed(std::string_view name);

} // namespace weir::dedupe
