#pragma once

#include "core/bus/endpoint.h"
#include "core/bus/sandbox/broker.h"

#include <QByteArray>

namespace weir::sandbox {

/// Whether the bytes hold a request's head and all of its body.
bool isWholeHttpRequest(const QByteArray &bytes);

/// Answers one request of the Atom management API. The answer holds once the broker has committed.
QByteArray answerHttpRequest(const QByteArray &bytes, Broker &broker,
                             const bus::Endpoint &identity);

} // namespace weir::sandbox
