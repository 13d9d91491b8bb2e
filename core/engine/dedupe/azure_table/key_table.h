#pragma once

#include "core/engine/dedupe/azure_table/key_row.h"
#include "core/engine/dedupe/azure_table/table_state.h"
#include "core/engine/dedupe/state_store.h"

namespace weir::tablestate {

/// A stage's rows in a table that others write to as well. One thread at a time.
class KeyTable
{
public:
    enum class Edit { Nothing, State, Everything };
    /// Each gets a key's place in the list. After a race both are called again, on the new row.
    struct Editor
    {
        std::function<Edit(std::size_t, KeyRow &)> edit;
        std::function<bool(std::size_t, const KeyRow &)> needsBodies;
    };
    struct Settings
    {
        std::string comparison;
        std::uint64_t seed = 0;
        std::string etag;
    };

    KeyTable(const Location &location, const std::stop_token &stop);

    /// Blank if the stage has never run. Fails on a newer format, or another bus's.
    Result<Settings> settings();
    /// It makes the table if needed. Gives false if another engine was quicker.
    Result<bool> save(const Settings &settings);

    /// Empty if none was saved.
    Result<std::optional<dedupe::Evidence>> evidence();
    /// Merges it with what other engines have saved.
    Result<> save(const dedupe::Evidence &evidence);

    Result<std::vector<dedupe::Snapshot>> snapshots();
    Result<dedupe::Snapshot> editSnapshot(const std::string &process,
                                          const std::function<void(dedupe::Snapshot &)> &edit);
    Result<> forEachState(const std::string &process,
                          const dedupe::StateStore::StateVisitor &visit);

    /// An unknown key gives a blank row.
    Result<std::vector<KeyRow>> read(const std::vector<dedupe::Key> &keys, dedupe::Bodies bodies);
    Result<> forEach(const std::string &process, dedupe::Bodies bodies,
                     const dedupe::KeyVisitor &visit);
    /// Reads, edits and writes each key's row, as if nobody else did so meanwhile. No key may be
    /// listed twice.
    Result<> change(const std::vector<dedupe::Key> &keys, const Editor &editor);

private:
    struct Work
    {
        std::size_t place = 0;
        const dedupe::Key *key = nullptr;
        KeyRow row;
        bool isFresh = false;
    };

    /// Gives the new ETag, or nothing if another engine was quicker.
    Result<std::string> write(const tables::Address &address, tables::Entity entity,
                              const std::string &etag);
    Result<> refresh(std::vector<Work> &all, dedupe::Bodies bodies,
                     const std::function<bool(const Work &)> &isWanted);
    /// Gives what must be tried again.
    Result<std::vector<Work>> tryToChange(std::vector<Work> all, const Editor &editor);

    tables::Table m_table;
    Scope m_scope;
    std::string m_bus;
    Result<> m_mayWrite;
    dedupe::Evidence m_evidence; ///< As last read or written.
    std::string m_evidenceEtag;
    /// Rows as we last wrote them. One is trusted only through a write, which checks its ETag.
    std::unordered_map<dedupe::Key, KeyRow, dedupe::KeyHash> m_written;
};

} // namespace weir::tablestate
