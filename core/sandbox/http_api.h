#pragma once

#include "core/dialect/endpoint.h"
#include "core/sandbox/broker.h"

#include <QByteArray>

namespace weir::sandbox {

/// Answers one request of the Atom management API. `head` is the request up to its empty line.
QByteArray answerHttpRequest(const QByteArray &head, const Broker &broker,
                             const dialect::Endpoint &identity);

} // namespace weir::sandbox
