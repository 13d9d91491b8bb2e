#pragma once

#include "core/bus/route.h"
#include "core/project/workspace/routing.h"

namespace weir::keys {

/// Whether trying again would not help.
bool isFinal(const Error &error);

/// The way for Weir's own messages into the inputs of dedupe stages, on a connection of its own.
/// Owned by one worker thread. Each call may block.
class StageInputs
{
public:
    StageInputs(const workspace::Workspace &workspace, std::stop_token stop);
    ~StageInputs();

    Result<bus::Sender *> senderTo(const std::string &input);
    /// The session or the partition key that a keyed message has there. Empty if it needs none.
    std::string laneOf(const Message &message, const std::string &input) const;
    /// Makes the notice reach that input and nothing else, in the session or partition `lane` if
    /// the input has those. Where only its topic takes messages, it gets the model's properties.
    Result<Outgoing> address(Message notice, const std::string &input, const std::string &lane,
                             const Message &model = {});
    /// Until the bus has accepted them all.
    Result<> send(const std::vector<Outgoing> &notices);

private:
    const workspace::Workspace &m_workspace;
    std::stop_token m_stop;
    std::map<std::string, Error> m_refusals; ///< Of attaching.
    std::optional<workspace::Routing> m_routing;
    std::optional<bus::Route> m_route;
};

} // namespace weir::keys
