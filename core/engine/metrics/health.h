#pragma once

#include "core/engine/metrics/snapshot.h"
#include "core/support/json/node.h"

namespace weir::metrics {

/// Decides whether each stage is as it should be. It has no clock and no I/O.
class Health
{
public:
    /// For so long a stage may start, reconnect or wait.
    static constexpr std::chrono::seconds troubleTimeout{30};

    void observe(const EngineSnapshot &engine, Timestamp time);

    bool isGood() const;
    bool isGood(const std::string &stage) const;
    /// Only names and states, since anybody may ask and a problem's text may quote a message.
    json::Node toJson() const;

private:
    struct Stage
    {
        const char *state = "";
        bool isGood = true;
        std::optional<Timestamp> troubledSince;
        Timestamp troubledAt;
    };

    std::map<std::string, Stage> m_stages;
};

} // namespace weir::metrics
