#pragma once

#include "core/support/result.h"

#include <array>
#include <cstdint>

namespace weir::simulation {

/// Who handles the documents. All of them get the same ones at the same times.
enum Lane : std::size_t { Synchronous, EventDriven, Validation, Indexing, Notification, LaneCount };

constexpr std::array<const char *, LaneCount> laneKeys{"synchronous", "event_driven", "validation",
                                                       "indexing", "notification"};
constexpr std::array<const char *, LaneCount> laneNames{"Synchronous", "Event-driven", "Validation",
                                                        "Indexing", "Notification"};

/// One subscription of the topic that fans out.
struct Step
{
    double serviceMs = 0;
    int consumers = 1;

    bool operator==(const Step &) const = default;
};

struct Scenario
{
    static constexpr double maxArrivals = 50e6;
    static constexpr double maxAttempts = 500e6;
    static constexpr int maxConsumers = 100'000;
    static constexpr double burstFactor = 8;
    static constexpr double burstSeconds = 3;

    double arrival = 13; ///< Documents a second.
    double serviceMs = 100;
    bool isServiceFixed = false;
    int consumers = 4;
    int syncWorkers = 1;
    double failure = 0;
    int maxDeliveries = 10;
    bool retries = true;
    double seconds = 60;
    std::uint64_t seed = 1;
    double burstAt = 0; ///< Zero is never.
    std::array<Step, 3> steps{{{40, 2}, {120, 4}, {20, 1}}};

    /// An error names the flag, or with `isFile` the key.
    Result<> check(bool isFile = false) const;
    /// Fails if running it to its end would take too long or too much memory.
    Result<> checkSize() const;

    static Result<Scenario> load(const std::string &path);
    static Result<Scenario> parse(std::string_view json);
    std::string toJson() const;

    bool operator==(const Scenario &) const = default;
};

} // namespace weir::simulation
