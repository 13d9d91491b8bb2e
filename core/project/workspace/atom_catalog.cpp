#include "core/bus/servicebus/atom_catalog.h"
#include "core/bus/dialect/names.h"
#include "core/bus/catalog.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::workspace {
namespace {

using bus::Administration;
using dialect::EntitySettings;
using dialect::EntityStatus;

class AtomCatalog : public Catalog
{
public:
    AtomCatalog(const Workspace &workspace, const std::stop_token &stop)
        : m_workspace(workspace), m_stop(stop), m_administration(stop, workspace.budget())
    {}

    Result<std::vector<EntityStatus>> entities() override
    {
        Result<std::vector<EntityStatus>> all = call(&Administration::entities);
        if (!all && all.error().kind == ErrorKind::Denied
            && all.error().message.find("HTTP 401") != std::string::npos)
            all.error().message += " A valid key with lesser rights gives no lists or counts, but "
                                   "works on an entity that you name.";
        if (!all)
            return all;
        m_workspace.tier(m_stop);           // The budget depends on it.
        for (EntityStatus &entity : *all) { // The bus may list names in lower case.
            const auto &spellings = m_workspace.project().layout.spellings;
            if (const auto declared = spellings.find(caseFolded(entity.settings.path));
                declared != spellings.end())
                entity.settings.path = declared->second;
        }
        return all;
    }

    Result<EntityStatus> entity(const std::string &path) override
    {
        return call(&Administration::entity, path);
    }
    Result<std::vector<dialect::Rule>> rules(const std::string &subscription) override
    {
        return call(&Administration::rules, subscription);
    }

    Result<std::vector<EntitySettings>> wanted(std::vector<std::string> &notes) override
    {
        std::vector<EntitySettings> all = m_workspace.project().topology();
        if (m_workspace.tier(m_stop) != "Basic")
            return all;
        for (EntitySettings &entity : all) {
            const char *need = entity.kind != dialect::EntityKind::Queue ? "topics"
                               : entity.requiresSession                  ? "sessions"
                               : !entity.forwardTo.empty() || !entity.forwardDeadLettersTo.empty()
                                   ? "forwarding"
                               : entity.duplicateWindow.count() > 0 ? "duplicate detection"
                                                                    : nullptr;
            if (need)
                return fail(ErrorKind::Refused,
                            "{} needs {}, which the Basic tier lacks. Use plain queues, or the "
                            "Standard tier.",
                            entity.path, need);
            constexpr auto longest = dialect::limit::basicTimeToLive;
            if (entity.timeToLive > longest)
                notes.push_back(
                    fmt::format("{} keeps a message for {} days, the most on the Basic tier.",
                                entity.path, longest.count()));
            if (entity.timeToLive.count() == 0 || entity.timeToLive > longest)
                entity.timeToLive = longest;
        }
        return all;
    }

    Result<Comparison> compare(const EntitySettings &onBus, const EntitySettings &wanted) override
    {
        // A tier's own bounds, where the project asks for no more, are no difference.
        EntitySettings actual = onBus;
        actual.maxMessageKilobytes =
            std::min(onBus.maxMessageKilobytes, wanted.maxMessageKilobytes);
        Comparison both{settingsOf(actual), settingsOf(wanted)};
        if (onBus.availability != dialect::Availability::Active) {
            both.onBus["status"] = nameOf(onBus.availability);
            both.wanted["status"] = nameOf(dialect::Availability::Active);
        }
        if (wanted.kind != dialect::EntityKind::Subscription)
            return both;
        WEIR_ASSIGN(const std::vector<dialect::Rule> present, rules(onBus.path));
        std::vector<std::string> filters;
        filters.reserve(present.size());
        for (const dialect::Rule &rule : present)
            filters.push_back(rule.filter);
        both.onBus["filter"] =
            present.empty() ? "no rule, so it gets nothing" : joined(filters, " OR ");
        both.wanted["filter"] = wanted.filter.empty() ? "1=1" : wanted.filter;
        return both;
    }

    Result<> create(const EntitySettings &entity) override
    {
        return call(&Administration::create, entity);
    }
    Result<> setAvailability(const std::string &path, dialect::Availability availability) override
    {
        return call(&Administration::setAvailability, path, availability);
    }
    Result<> addRule(const std::string &subscription, const dialect::Rule &rule) override
    {
        return call(&Administration::addRule, subscription, rule);
    }
    Result<> removeRule(const std::string &subscription, const std::string &name) override
    {
        return call(&Administration::removeRule, subscription, name);
    }

private:
    // The sandbox may move to another port between two calls.
    template<typename T, typename... Parameters, typename... Arguments>
    Result<T> call(Result<T> (Administration::*method)(Parameters...),
                   const Arguments &...arguments)
    {
        WEIR_ASSIGN(const dialect::Endpoint endpoint, m_workspace.endpoint());
        return (m_administration.*method)(endpoint, arguments...);
    }

    const Workspace &m_workspace;
    std::stop_token m_stop;
    Administration m_administration;
};

} // namespace

std::unique_ptr<Catalog> atomCatalog(const Workspace &workspace, const std::stop_token &stop)
{
    return std::make_unique<AtomCatalog>(workspace, stop);
}

} // namespace weir::workspace
