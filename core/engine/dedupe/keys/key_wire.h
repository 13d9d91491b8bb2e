#pragma once

#include "core/engine/dedupe/key_browser.h"
#include "core/engine/team/inquiry.h"
#include "core/support/text.h"

// The format of the questions about keys. A member that a later release adds must be optional.
namespace weir::keys::wire {

constexpr const char *processesVerb = "keys.processes";
constexpr const char *searchVerb = "keys.search";
constexpr const char *findVerb = "keys.find";
constexpr const char *keptVerb = "keys.kept";
constexpr const char *seedVerb = "keys.seed";
constexpr const char *contentVerb = "keys.content";
constexpr const char *forgetVerb = "keys.forget";
constexpr const char *forgetProcessVerb = "keys.forget_process";

/// In one question or one answer.
constexpr int mostKeys = 4000;

struct Key
{
    std::string process;
    std::string id;

    static Key of(const dedupe::Key &key)
    {
        return {team::escaped(key.process), team::escaped(key.id)};
    }
    dedupe::Key value() const { return {team::unescaped(process), team::unescaped(id)}; }

    template<typename Fields>
    void read(Fields &field)
    {
        field("p", process);
        field("k", id);
    }
};

/// Each verb reads the members that it needs.
struct Question
{
    std::string stage;
    std::vector<Key> keys;
    std::string process;
    std::string containing;
    std::optional<Key> after;
    std::int64_t number = 0; ///< A limit or an offset.
    std::string signature;

    template<typename Fields>
    void read(Fields &field)
    {
        field("stage", stage);
        field("keys", keys);
        field("process", process);
        field("containing", containing);
        field("after", after);
        field("number", number);
        field("signature", signature);
    }
};

inline Digest digestFrom(const std::string &text)
{
    std::string bytes = fromBase64(text).value_or("");
    bytes.resize(sizeof(Digest));
    return Digest::fromBytes(bytes);
}

struct Record
{
    Key key;
    std::int64_t seenMs = 0;
    std::int64_t sequence = 0;
    bool confirmed = false;
    std::string digest; ///< All zeros for an unknown key.

    static Record of(const dedupe::KeyRecord &record)
    {
        return {Key::of(record.key), toUnixMs(record.lastSeen), record.sequence, record.confirmed,
                toBase64(record.content.view())};
    }
    dedupe::KeyRecord value() const
    {
        return {key.value(), team::timeFrom(seenMs), sequence, confirmed, 0, digestFrom(digest)};
    }

    template<typename Fields>
    void read(Fields &field)
    {
        field("key", key);
        field("seen_ms", seenMs);
        field("sequence", sequence);
        field("confirmed", confirmed);
        field("digest", digest);
    }
};

struct Kept
{
    std::int64_t changedMs = 0;
    std::optional<std::string> digest; ///< Empty if nothing is kept.

    template<typename Fields>
    void read(Fields &field)
    {
        field("changed_ms", changedMs);
        field("digest", digest);
    }
};

struct Process
{
    std::string name;
    std::int64_t keys = 0;

    template<typename Fields>
    void read(Fields &field)
    {
        field("name", name);
        field("keys", keys);
    }
};

struct Seed
{
    std::optional<std::uint64_t> value;

    template<typename Fields>
    void read(Fields &field)
    {
        field("seed", value);
    }
};

struct Forgotten
{
    std::uint32_t count = 0;
    std::optional<Key> last; ///< Set if the process has more keys.

    template<typename Fields>
    void read(Fields &field)
    {
        field("count", count);
        field("last", last);
    }
};

} // namespace weir::keys::wire
