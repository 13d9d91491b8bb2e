#pragma once

#include "core/bus/dialect/address.h"
#include "core/engine/dedupe/comparison.h"
#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/keys/downstream.h"
#include "core/operations/deadletters/edit.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// How a dead letter compares with the newest content of its key.
enum class Standing { Unknown, Current, Superseded };

constexpr const char *supersededNote = "Superseded: its key has newer content.";

struct NewerContent
{
    Timestamp seen; ///< Zero for a key that was imported without a body and not seen since.
    std::optional<std::string> body;                          ///< If the stage keeps bodies.
    std::optional<std::vector<json::Difference>> differences; ///< If both are JSON.
};

/// Asks the dedupe stages that feed one queue about its dead letters. One thread at a time.
class Supersession
{
public:
    /// A letter is judged under the key that the edit gives it, and by its unedited body.
    static Result<Supersession> open(const workspace::Workspace &workspace,
                                     const dialect::Address &queue, const Edit &edit = {});

    /// Empty if there is state to ask.
    const std::string &whyUnchecked() const { return m_whyUnchecked; }

    Result<std::vector<Standing>> check(const std::vector<const Message *> &letters) const;
    Result<std::vector<Standing>> checkAll(const std::vector<Message> &letters) const;
    /// Empty unless the letter is superseded.
    Result<std::optional<NewerContent>> newerThan(const Message &letter) const;
    std::optional<dedupe::Key> keyOf(const Message &letter) const;

private:
    struct Stage
    {
        std::string input;
        dedupe::KeyBrowser keys;
        dedupe::Comparison comparison;
        std::uint64_t seed;
        bool readsTheQueue;
        /// Empty unless the project leads from the stage to the queue. A handler still may.
        std::optional<weir::keys::Bodies> bodies;

        bool hasFed(const Message &letter) const;
    };

    static Result<Standing> judge(const Stage &stage, const dedupe::KeyRecord &record,
                                  const Message &letter);

    std::vector<Stage> m_stages;
    Edit m_edit;
    std::string m_whyUnchecked;
};

} // namespace weir::deadletters
