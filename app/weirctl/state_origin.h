#pragma once

#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/engine/team/crew.h"
#include "core/engine/team/inquiry.h"

// For the commands that read state, which may be at an engine elsewhere.
namespace weir::app {

/// Nobody, with --local. A bus that is out of reach does not keep a desk from its own state.
inline Result<team::Crew> crewFor(const Invocation &invocation, bool isLocal)
{
    Result<team::Crew> crew =
        isLocal ? team::Crew() : team::lookAtCrew(*invocation.workspace, invocation.stop);
    if (crew ? crew->denial.empty() : crew.error().kind == ErrorKind::Cancelled)
        return crew;
    printWarnings({"This is the state of this desk, and an engine elsewhere may have newer. "
                   + (crew ? crew->denial : crew.error().message)});
    return team::Crew();
}

inline Error withLocalHint(Error error)
{
    if (team::isUnanswered(error))
        error.message += " --local uses this desk's own state instead.";
    return error;
}

} // namespace weir::app
