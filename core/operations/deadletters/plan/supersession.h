#pragma once

#include "core/bus/dialect/address.h"
#include "core/engine/dedupe/keys/downstream.h"
#include "core/engine/dedupe/keys/key_access.h"
#include "core/operations/deadletters/edit.h"

namespace weir::deadletters {

/// How a dead letter compares with the newest content of its key. It is unchecked if a stage lies
/// before it whose state cannot be had, on a bus where engines can be asked.
enum class Standing { Unknown, Current, Superseded, Unchecked };

constexpr const char *supersededNote = "Superseded: its key has newer content.";

struct NewerContent
{
    Timestamp seen; ///< Zero for a key that was imported without a body and not seen since.
    std::optional<std::string> body;                          ///< If the stage keeps bodies.
    std::optional<std::vector<json::Difference>> differences; ///< If both are JSON.
    bool isDeleted = false;
};

/// Asks the dedupe stages that feed one queue about its dead letters, wherever their state is. It
/// looks for engines once, at the first letter that has a key. Owned by one worker thread.
class Supersession
{
public:
    enum class Asking {
        Engines,
        RecentEngines, ///< Those of an earlier look will do.
        Nobody,        ///< Letters whose state is at an engine are unchecked.
    };

    /// It knows of no stage.
    Supersession() = default;
    /// A letter is judged under the key that the edit gives it, and by its unedited body.
    Supersession(const workspace::Workspace &workspace, dialect::Address queue,
                 const Edit &edit = {}, std::stop_token stop = {}, Asking asking = Asking::Engines);

    // These three are known after a check.
    /// The end of a sentence. Empty if there is state to ask.
    const std::string &whyNoState() const { return m_whyNoState; }
    /// A sentence. Empty unless a letter was unchecked.
    const std::string &whyUnchecked() const { return m_whyUnchecked; }
    /// Of the engines that have answered.
    const std::set<std::string> &enginesAsked() const { return m_enginesAsked; }

    Result<std::vector<Standing>> check(const std::vector<const Message *> &letters);
    Result<std::vector<Standing>> checkAll(const std::vector<Message> &letters);
    /// Empty unless the letter is superseded.
    Result<std::optional<NewerContent>> newerThan(const Message &letter);
    std::optional<dedupe::Key> keyOf(const Message &letter) const;

private:
    struct Stage
    {
        keys::KeyAccess state;
        dedupe::Comparison comparison;
        bool readsTheQueue = false;
        /// Empty unless a project leads from the stage to the queue. A handler still may.
        std::optional<keys::Bodies> bodies;
        std::optional<std::uint64_t> seed; ///< An engine is asked for it when it is needed.
        std::string whyOutOfReach;

        bool hasFed(const Message &letter) const;
    };

    struct Asked
    {
        const Message *letter;
        dedupe::Key key;
        Standing *standing;
    };

    Result<> findStages(bool looksForEngines);
    Result<Stage> reach(const project::DedupeSettings &settings, const team::Crew &crew) const;
    Result<> checkAt(Stage &stage, const std::vector<Asked> &letters);
    static Result<> judge(Stage &stage, const std::vector<Asked> &letters);
    void leaveUnchecked(const Asked &letter, const std::string &why);

    const workspace::Workspace *m_workspace = nullptr;
    dialect::Address m_queue;
    Edit m_edit;
    std::stop_token m_stop;
    Asking m_asking = Asking::Engines;
    bool m_hasStages = false;
    bool m_hasLooked = false;
    bool m_hasLogs = false;
    std::vector<Stage> m_stages;
    std::string m_whyNoState;
    std::string m_whyUnchecked;
    std::set<std::string> m_enginesAsked;
};

} // namespace weir::deadletters
