#pragma once

#include "core/engine/consumer/delivery.h"
#include "core/engine/consumer/last_handled.h"
#include "core/engine/consumer/readmodel/writer.h"
#include "core/project/project.h"

#include <unordered_map>

namespace weir::storage {
class FileLock;
}

namespace weir::consumer {

/// What a consumer keeps on disk: each key's newest handled position, and its part of the read
/// model. One thread may ask while another saves.
class Records
{
public:
    /// Fails if another engine has the file.
    static Result<std::unique_ptr<Records>> open(const std::string &path,
                                                 project::ConsumerSettings settings,
                                                 std::shared_ptr<readmodel::Writer> readModel);
    ~Records();

    /// Of deliveries whose turn has come. It sets `isStale` on one with full state that is older
    /// than one which has been handled for its key, and gives one whose id is in use again a new
    /// identity.
    Result<> recall(const Deliveries &deliveries);
    /// Drops the positions from before this time, which no message in the queue is from.
    Result<> prune(std::int64_t enqueuedMs) { return m_lastHandled->prune(enqueuedMs); }
    bool hasAnythingToSave(const DeliveryPointer &delivery) const;
    /// The deliveries have their verdicts. It must come before their settlement.
    Result<> save(const Deliveries &deliveries);

private:
    Records(project::ConsumerSettings settings, std::shared_ptr<readmodel::Writer> readModel);

    void countTurn(Delivery &delivery, const std::optional<LastHandled::Mark> &lastOfKey);
    std::optional<readmodel::Place> placeOf(const Delivery &delivery) const;
    readmodel::Step stepOf(const Delivery &delivery) const;

    project::ConsumerSettings m_settings;
    bool m_validates;
    std::shared_ptr<readmodel::Writer> m_readModel;
    std::unique_ptr<storage::FileLock> m_lock;
    std::unique_ptr<LastHandled> m_lastHandled;
    /// Of messages without a key, by their first turn: the last turn, and its fingerprint.
    std::unordered_map<std::int64_t, std::pair<dedupe::Turn, std::int64_t>> m_unkeyedTurns;
};

} // namespace weir::consumer
