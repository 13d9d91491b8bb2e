#pragma once

#include "core/operations/deadletters/plan/summary.h"

namespace weir::ui {

/// The way to one queue's messages. A task can take a copy to its thread, and open it there.
struct LetterSource
{
    std::shared_ptr<const workspace::Workspace> workspace;
    dialect::Address queue;
    /// They are looked at as waiting messages. The address cannot tell, since an error queue
    /// holds dead letters under a plain one.
    bool areActive = false;

    Result<deadletters::Cache> cache() const { return deadletters::Cache::open(*workspace, queue); }

    /// From this desk's own state, unless that is not the stage's. It asks no engine.
    deadletters::Supersession supersession() const
    {
        using deadletters::Supersession;
        return areActive ? Supersession()
                         : Supersession(*workspace, queue, {}, {}, Supersession::Asking::Nobody);
    }

    Result<Message> letter(std::int64_t sequence) const
    {
        Result<Message> found = fail(ErrorKind::NotFound, "This message has left the queue.");
        WEIR_ASSIGN(const deadletters::Cache letters, cache());
        WEIR_TRY(letters.read({&sequence, 1}, [&found](Message &letter) {
            found = std::move(letter);
            return Result<>();
        }));
        return found;
    }
};

} // namespace weir::ui
