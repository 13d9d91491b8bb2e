#pragma once

#include "core/bus/servicebus/atom.h"
#include "core/bus/endpoint.h"
#include "core/support/time.h"

#include <memory>
#include <stop_token>

namespace weir::bus {

class Budget;
class Web;

/// The Atom management API, which needs the Manage right. Owned by one worker thread.
class Administration
{
public:
    using Endpoint = dialect::Endpoint;

    /// For a question that work can go on without, since a firewall may swallow it.
    static constexpr std::chrono::seconds briefly{10};

    explicit Administration(std::stop_token stop, std::shared_ptr<Budget> budget = {},
                            Milliseconds timeout = std::chrono::minutes(1));
    ~Administration();

    /// Every queue, topic and subscription with its counts, or those under the EntityPath.
    Result<std::vector<dialect::EntityStatus>> entities(const Endpoint &endpoint);
    Result<dialect::EntityStatus> entity(const Endpoint &endpoint, const std::string &path);
    Result<std::vector<dialect::Rule>> rules(const Endpoint &endpoint,
                                             const std::string &subscription);
    /// "Basic", "Standard" or "Premium"; empty if the bus does not say.
    Result<std::string> tier(const Endpoint &endpoint);
    /// The bus's clock. It tells anyone, whatever their rights.
    Result<std::optional<Timestamp>> time(const Endpoint &endpoint);

    Result<> create(const Endpoint &endpoint, const dialect::EntitySettings &entity);
    Result<> setAvailability(const Endpoint &endpoint, const std::string &path,
                             dialect::Availability availability);
    /// With all its messages.
    Result<> remove(const Endpoint &endpoint, const std::string &path);
    Result<> addRule(const Endpoint &endpoint, const std::string &subscription,
                     const dialect::Rule &rule);
    Result<> removeRule(const Endpoint &endpoint, const std::string &subscription,
                        const std::string &name);

private:
    struct Call
    {
        const char *verb;
        std::string path;
        std::string purpose; ///< It completes "The bus would not".
        std::string query;
        std::string body;
        bool replaces = false;
    };

    template<typename T>
    Result<std::vector<T>> list(const Endpoint &endpoint, const std::string &path,
                                Result<std::vector<T>> (*read)(const std::string &));
    Result<> addSubscriptions(const Endpoint &endpoint, const std::string &topic,
                              std::vector<dialect::EntityStatus> &all);
    /// Waits for the budget, and tries again for a while if it is throttled, or if another
    /// change is under way.
    Result<std::string> perform(const Endpoint &endpoint, const Call &call);
    Result<std::string> performOnce(const Endpoint &endpoint, const Call &call);

    std::stop_token m_stop;
    std::shared_ptr<Budget> m_budget;
    SteadyClock::time_point m_readyAt;
    std::unique_ptr<Web> m_web;
};

} // namespace weir::bus
