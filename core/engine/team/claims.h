#pragma once

#include "core/support/time.h"

#include <map>
#include <set>
#include <vector>

namespace weir::team {

constexpr const char *claimKind = "claim";
constexpr Milliseconds claimInterval = std::chrono::seconds(15);
/// A standby takes over after so long without a claim.
constexpr Milliseconds claimTimeout = std::chrono::seconds(35);

/// An engine's word to the others: which inputs it reads alone.
struct Claim
{
    struct Input
    {
        std::string path; ///< In lower case.
        std::int64_t sinceMs = 0;

        template<typename Fields>
        void read(Fields &field)
        {
            field("path", path);
            field("since_ms", sinceMs);
        }
    };

    std::string engine;
    std::string place;
    std::string name; ///< For people.
    std::vector<Input> inputs;

    template<typename Fields>
    void read(Fields &field)
    {
        field("engine", engine);
        field("place", place);
        field("name", name);
        field("inputs", inputs);
    }
};

/// Decides which engine reads an input: of those that claim it, the one that did so first. This
/// only keeps engines out of each other's way. What keeps changes safe is each stage's custody.
class Claims
{
public:
    explicit Claims(std::string ownEngine) : m_ownEngine(std::move(ownEngine)) {}

    void hear(Claim claim, SteadyClock::time_point at);
    /// Claims the input unless another has it. Gives that one's claim, or null.
    const Claim *contest(const std::string &input);
    /// Gives up all other inputs.
    void keepOnly(const std::set<std::string> &inputs);
    std::vector<Claim::Input> own() const;

private:
    std::string m_ownEngine;
    std::map<std::string, std::int64_t> m_own; ///< Since when.
    std::map<std::string, std::pair<Claim, SteadyClock::time_point>> m_others;
};

} // namespace weir::team
