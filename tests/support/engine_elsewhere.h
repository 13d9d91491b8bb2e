#pragma once

#include "tests/support/test_bus.h"

namespace weir::testing {

/// Makes the logs through which engines and desks reach one another.
void giveTeamLogs(const workspace::Workspace &workspace);
/// On the same bus, with no project file.
std::shared_ptr<const workspace::Workspace> bareDeskAt(const std::string &dataFolder,
                                                       const TestBus &bus);

/// An engine of the team, on a data folder of its own. The bus must have the logs.
class EngineElsewhere
{
public:
    /// Returns when desks can see it.
    explicit EngineElsewhere(const TestBus &bus, const Texts &only = {});

    /// Sends to the queue "in", and waits until the first stage has judged all.
    void feed(const std::vector<Message> &messages) const;
    /// Returns when desks can see that.
    void stop();

private:
    void waitUntilSeenAs(const std::string &state) const;

    Scratch m_folder;
    std::shared_ptr<const workspace::Workspace> m_workspace;
    std::unique_ptr<engine::Engine> m_engine;
};

} // namespace weir::testing
