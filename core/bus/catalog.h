#pragma once

#include "core/bus/servicebus/atom.h"

#include <map>
#include <memory>
#include <stop_token>

namespace weir::workspace {

class Workspace;

/// A bus's entities and rules, whatever its kind. Each call blocks. Owned by one worker thread.
class Catalog
{
public:
    /// By their keys in the project file.
    using Settings = std::map<std::string, std::string>;
    struct Comparison
    {
        Settings onBus;
        Settings wanted;
    };

    /// Fails on a bus that has no management.
    static Result<std::unique_ptr<Catalog>> open(const Workspace &workspace,
                                                 const std::stop_token &stop);
    virtual ~Catalog() = default;

    virtual Result<std::vector<dialect::EntityStatus>> entities() = 0;
    virtual Result<dialect::EntityStatus> entity(const std::string &path) = 0;
    virtual Result<std::vector<dialect::Rule>> rules(const std::string &subscription) = 0;

    /// The project's entities as this bus is to have them. It fails on what the bus cannot
    /// express, and adds a note for each setting that will have no effect.
    virtual Result<std::vector<dialect::EntitySettings>>
    wanted(std::vector<std::string> &notes) = 0;
    virtual Result<Comparison> compare(const dialect::EntitySettings &onBus,
                                       const dialect::EntitySettings &wanted) = 0;

    virtual Result<> create(const dialect::EntitySettings &entity) = 0;
    virtual Result<> setAvailability(const std::string &path,
                                     dialect::Availability availability) = 0;
    virtual Result<> addRule(const std::string &subscription, const dialect::Rule &rule) = 0;
    virtual Result<> removeRule(const std::string &subscription, const std::string &name) = 0;
};

/// All that an entity of this kind has, for people.
Catalog::Settings settingsOf(const dialect::EntitySettings &entity);

// Each is in the file of its name.
std::unique_ptr<Catalog> atomCatalog(const Workspace &workspace, const std::stop_token &stop);
std::unique_ptr<Catalog> rabbitCatalog(const Workspace &workspace, const std::stop_token &stop);

} // namespace weir::workspace
