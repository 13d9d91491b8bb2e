#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/engine/consumer/readmodel/step.h"
#include "core/project/builtin/place.h"

#include <mutex>
#include <span>

namespace weir::storage {
class Database;
}

namespace weir::readmodel {

struct Update
{
    Place place;
    dialect::Position position;
    std::string body;
    Step step;
    std::optional<std::string> searchText; ///< Set if the body is to be kept and found.
    bool deletes = false;
};

/// The read model's only way in. An engine's consumers share one, from any thread.
class Writer
{
public:
    /// Does nothing if it is open.
    Result<> open(const std::string &path);
    /// On disk when it returns. A repeat changes nothing, and neither does an older message.
    Result<> apply(std::span<const Update> updates);

private:
    void store(const Update &update);
    void remove(const Update &update);

    std::mutex m_mutex;
    std::shared_ptr<storage::Database> m_database;
};

} // namespace weir::readmodel
