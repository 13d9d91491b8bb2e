#pragma once

#include "core/bus/catalog.h"
#include "core/message/filter/filter.h"

#include <map>
#include <optional>

namespace weir::workspace {

class Workspace;

/// Where the bus would take one message.
struct Reach
{
    std::vector<std::string> recipients; ///< Where it comes to rest.
    std::vector<std::string> extras; ///< The subscriptions that take it although it is not theirs.

    std::string obstacle; ///< Why it should not be sent.
};

/// The bus's entities and rules, evaluated here without sending anything. Owned by one worker.
class Routing
{
public:
    /// Reading them needs the Manage right. Without it, see `problem`.
    Routing(const Workspace &workspace, const std::stop_token &stop);

    /// Reads them again.
    void refresh();

    /// Why some or all of the rules are unknown.
    const std::string &problem() const { return m_problem; }
    /// Whether an entity that it does not know is known not to exist.
    bool listsAll() const { return m_listsAll; }
    /// Null if it is unknown.
    const dialect::EntityStatus *entity(std::string_view path) const;
    /// As the bus spells it.
    std::string spelling(const std::string &path) const;
    /// Where a message for this destination must be sent.
    std::string entranceOf(const std::string &destination) const;
    std::vector<std::string> subscriptionsOf(const std::string &topic) const;
    /// The longest time for which any way from the entity, whatever the rules, drops a repeated id.
    /// Empty if that cannot be known.
    std::optional<std::chrono::seconds> duplicateWindowOf(const std::string &path,
                                                          int hops = 0) const;

    /// `destination` may be a subscription, which is then the only one meant.
    /// It fails if rules that it needs cannot be read just now.
    Result<Reach> follow(const std::string &destination, const Message &message);
    /// The changes of rules after which this subscription would leave its neighbours' replays
    /// alone.
    std::vector<std::string> ruleChangesFor(const std::string &subscription) const;

private:
    struct Node
    {
        dialect::EntityStatus status;
        std::vector<Node *> subscriptions;
        std::optional<std::vector<dialect::Rule>> rules;
        std::vector<filter::Filter> filters;
        /// Its rules could not be read, so it is taken to select everything.
        bool isOpaque = false;
    };

    Node *find(std::string_view path);
    Reach reachOf(const std::string &destination, const Message &message);
    void readRules(Node &subscription);
    bool selects(Node &subscription, const Message &message);
    void enter(Node &node, const Message &message, int hops, Reach &reach);

    const Workspace &m_workspace;
    std::stop_token m_stop;
    std::unique_ptr<bus::Catalog> m_catalog;          ///< Null if the bus has none.
    std::map<std::string, Node, std::less<>> m_nodes; ///< By case-folded path.
    bool m_isListed = false;
    bool m_listsAll = false;
    std::string m_problem;
    std::optional<Error> m_passingFailure;
};

} // namespace weir::workspace
