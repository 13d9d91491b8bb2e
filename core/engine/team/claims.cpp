#include "core/engine/team/claims.h"
#include <algorithm>

namespace weir::team {

void Claims::hear(Claim claim, SteadyClock::time_point at)
{
    constexpr std::size_t mostClaimants = 200;
    std::erase_if(m_others, [](const auto &entry) {
        return SteadyClock::now() - entry.second.second > claimTimeout;
    });
    if (claim.engine == m_ownEngine
        || (m_others.size() >= mostClaimants && !m_others.contains(claim.engine)))
        return;
    const std::string engine = claim.engine;
    m_others[engine] = {std::move(claim), at};
}

const Claim *Claims::contest(const std::string &input)
{
    const auto own = m_own.find(input);
    auto first =
        std::pair(own == m_own.end() ? INT64_MAX : own->second, std::string_view(m_ownEngine));
    const Claim *holder = nullptr;
    for (const auto &[engine, heard] : m_others) {
        const auto &[claim, at] = heard;
        const auto claimed = std::ranges::find(claim.inputs, input, &Claim::Input::path);
        if (claimed == claim.inputs.end() || SteadyClock::now() - at > claimTimeout)
            continue;
        if (const auto rank = std::pair(claimed->sinceMs, std::string_view(engine)); rank < first) {
            first = rank;
            holder = &claim;
        }
    }
    if (holder)
        m_own.erase(input);
    else
        m_own.emplace(input, toUnixMs(now()));
    return holder;
}

void Claims::keepOnly(const std::set<std::string> &inputs)
{
    std::erase_if(m_own, [&inputs](const auto &entry) { return !inputs.contains(entry.first); });
}

std::vector<Claim::Input> Claims::own() const
{
    std::vector<Claim::Input> inputs;
    inputs.reserve(m_own.size());
    for (const auto &[path, since] : m_own)
        inputs.push_back({path, since});
    return inputs;
}

} // namespace weir::team
