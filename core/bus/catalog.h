#pragma once

#include "core/bus/connection.h"
#include "core/bus/dialect/team_logs.h"

#include <map>
#include <memory>
#include <stop_token>

namespace weir::bus {

/// A bus's entities and rules, whatever its kind. Each call blocks. Owned by one worker thread.
class Catalog
{
public:
    /// By their keys in the project file.
    using Settings = std::map<std::string, std::string>;
    using Facts = std::vector<std::pair<std::string, std::string>>;
    struct Comparison
    {
        Settings onBus;
        Settings wanted;
    };

    /// An entity as it is on the bus, for a project file.
    struct Definition
    {
        dialect::EntitySettings settings;
        Settings addresses;               ///< Those that do not follow from its name.
        std::vector<std::string> remarks; ///< What a project cannot say.
    };

    /// For a question that work can go on without, since a firewall may swallow it.
    static constexpr std::chrono::seconds briefly{10};

    struct Access
    {
        std::function<Result<Endpoint>()> endpoint; ///< The sandbox may move between two calls.
        Connection::Options options;
        Milliseconds timeout = std::chrono::minutes(1);
        /// As far as it is known.
        std::function<std::string()> tier = [] { return std::string(); };
    };

    virtual ~Catalog() = default;

    virtual Result<std::vector<dialect::EntityStatus>> entities() = 0;
    /// Fails if `entities` gives only those of the project.
    virtual Result<> checkListsAll() { return {}; }
    virtual Result<dialect::EntityStatus> entity(const std::string &path) = 0;
    virtual Result<std::vector<dialect::Rule>> rules(const std::string &subscription) = 0;

    /// The project's entities as this bus is to have them. It fails on what the bus cannot
    /// express, and adds a note for each setting that will have no effect.
    virtual Result<std::vector<dialect::EntitySettings>>
    wanted(std::vector<std::string> &notes) = 0;
    virtual Result<Comparison> compare(const dialect::EntitySettings &onBus,
                                       const dialect::EntitySettings &wanted) = 0;

    /// Its status and settings, for people.
    virtual Result<Facts> factsOf(const dialect::EntitySettings &onBus) = 0;
    virtual Result<Definition> definitionOf(const dialect::EntitySettings &onBus)
    {
        return Definition{onBus};
    }
    /// "Basic", "Standard" or "Premium"; empty if the bus does not say.
    virtual Result<std::string> tier() { return {}; }
    /// The bus's clock, if it tells.
    virtual std::optional<Timestamp> time() { return {}; }

    /// With all its messages.
    virtual Result<> remove(const std::string &path) = 0;
    /// These two are for a bus that cannot close an entity. The first only reads: it fails if the
    /// entity must stay, and counts the messages that would go with it.
    virtual Result<dialect::EntityStatus> planRemoval(const std::string &path)
    {
        return entity(path);
    }
    virtual Result<> removeIfEmpty(const std::string & /*path*/)
    {
        return fail(ErrorKind::Refused, "This bus cannot tell that an entity is empty.");
    }
    virtual Result<> create(const dialect::EntitySettings &entity) = 0;
    /// Only reads. Fails if these keys cannot get the values that they have in `to`. Gives what
    /// else the change would bring about, a sentence each.
    virtual Result<std::vector<std::string>> planUpdate(const dialect::EntitySettings & /*to*/,
                                                        const std::vector<std::string> & /*keys*/)
    {
        return {};
    }

    virtual Result<> createLog(const dialect::TeamLog &log)
    {
        return create({.path = log.path, .timeToLive = log.retention});
    }
    /// Changes the settings in which the two differ, and leaves all others as the bus has them.
    virtual Result<> update(const dialect::EntitySettings & /*from*/,
                            const dialect::EntitySettings & /*to*/)
    {
        return fail(ErrorKind::Refused, "This bus cannot change an entity's settings.");
    }
    virtual Result<> setAvailability(const std::string &path,
                                     dialect::Availability availability) = 0;
    virtual Result<> addRule(const std::string &subscription, const dialect::Rule &rule) = 0;
    virtual Result<> removeRule(const std::string &subscription, const std::string &name) = 0;
};

} // namespace weir::bus
