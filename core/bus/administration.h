#pragma once

#include "core/dialect/atom.h"
#include "core/dialect/endpoint.h"

#include <memory>
#include <stop_token>

class QNetworkAccessManager;

namespace weir::bus {

/// The Atom management API, which needs a key with the Manage right. Owned by one worker thread.
class Administration
{
public:
    explicit Administration(std::stop_token stop);
    ~Administration();

    /// Every queue, topic and subscription with its counts.
    Result<std::vector<dialect::EntityStatus>> entities(const dialect::Endpoint &endpoint);

private:
    Result<std::vector<dialect::EntityStatus>> list(const dialect::Endpoint &endpoint,
                                                    const std::string &path);
    Result<std::string> get(const dialect::Endpoint &endpoint, const std::string &path,
                            const std::string &query);

    std::stop_token m_stop;
    std::unique_ptr<QNetworkAccessManager> m_network;
};

} // namespace weir::bus
