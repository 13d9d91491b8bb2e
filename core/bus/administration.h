#pragma once

#include "core/dialect/atom.h"
#include "core/dialect/endpoint.h"

#include <memory>
#include <stop_token>

class QNetworkAccessManager;
class QNetworkReply;

namespace weir::bus {

/// The Atom management API, which needs a key with the Manage right. Owned by one worker thread.
class Administration
{
public:
    explicit Administration(std::stop_token stop);
    ~Administration();

    /// Every queue, topic and subscription with its counts.
    Result<std::vector<dialect::EntityStatus>> entities(const dialect::Endpoint &endpoint);
    Result<std::vector<dialect::Rule>> rules(const dialect::Endpoint &endpoint,
                                             const std::string &subscription);

    Result<> create(const dialect::Endpoint &endpoint, const dialect::EntitySettings &entity);

private:
    template<typename T>
    Result<std::vector<T>> list(const dialect::Endpoint &endpoint, const std::string &path,
                                Result<std::vector<T>> (*read)(const std::string &));
    /// `purpose` completes "The bus would not".
    Result<std::string> await(QNetworkReply *started, const dialect::Endpoint &endpoint,
                              const std::string &purpose);
    QNetworkAccessManager &networkFor(const dialect::Endpoint &endpoint);

    std::stop_token m_stop;
    std::unique_ptr<QNetworkAccessManager> m_network;
};

} // namespace weir::bus
