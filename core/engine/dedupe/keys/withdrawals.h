#pragma once

#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/keys/downstream.h"
#include "core/engine/dedupe/keys/stage_inputs.h"

namespace weir::keys {

/// A keyed message that is sent or removed behind a dedupe stage leaves the backend with other
/// content than the stage believes. This tells the stage, by a message through its own input, which
/// reaches whichever engine has the state. Owned by one worker thread. Each call may block.
class Withdrawals
{
public:
    /// How a stage hears of it.
    enum class Way { ThroughItsInput, InThisDataFolder };

    Withdrawals(const workspace::Workspace &workspace, std::stop_token stop);

    /// Notes that the message goes to these places or leaves them. It fails if a stage that must be
    /// told cannot be.
    Result<> add(const Message &message, const std::vector<dialect::Address> &places);
    /// Whether the project has the place behind a stage.
    bool isBehindAStage(const dialect::Address &place) const
    {
        return !inputsFor({}, {place}).empty();
    }
    bool isEmpty() const { return m_groups.empty(); }
    /// The inputs of all the stages that have been concerned.
    const std::map<std::string, Way> &ways() const { return m_ways; }
    void clear() { m_groups.clear(); }

    /// The messages that tell of all that was added. Where none can, the state is changed at once.
    Result<std::vector<Outgoing>> take();
    /// Takes them and sends them, on a connection of its own, until the bus has accepted them.
    Result<> send();

private:
    struct Group
    {
        std::optional<Outgoing> notice; ///< Without its keys. Empty if the input is out of reach.
        std::vector<std::string> ids;
    };
    struct GroupName
    {
        std::string input;
        std::string process;
        std::string lane; ///< The session or the partition key that the keys have in the input.

        auto operator<=>(const GroupName &) const = default;
    };

    std::set<std::string> inputsFor(const Message &message,
                                    const std::vector<dialect::Address> &places) const;
    Result<> add(const Message &message, const dedupe::Key &key, const std::string &input);
    Result<dedupe::KeyBrowser> stateOf(const std::string &input);

    const workspace::Workspace &m_workspace;
    std::stop_token m_stop;
    std::vector<std::pair<std::string, std::map<std::string, Bodies>>> m_behind; ///< Each input.
    std::map<GroupName, Group> m_groups;
    std::map<std::string, Way> m_ways;
    std::map<std::string, dedupe::KeyBrowser> m_states;
    StageInputs m_inputs;
};

} // namespace weir::keys
