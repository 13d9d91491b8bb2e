#pragma once

#include "core/message/message.h"
#include "core/project/workspace/workspace.h"

// A test's own hands on a bus, through the real client.
namespace weir::testing {

using Texts = std::vector<std::string>;

void send(const workspace::Workspace &workspace, const std::string &entity,
          const std::vector<Message> &messages);
std::vector<Message> peekAll(const workspace::Workspace &workspace, const std::string &address);
/// Receives and completes them, which works on any bus.
std::vector<Message> takeAll(const workspace::Workspace &workspace, const std::string &address);
dialect::EntityCounts countsOf(const workspace::Workspace &workspace, const std::string &entity);

/// For the process "P".
Message keyed(const std::string &key, std::string_view body);
/// The rows of a whole snapshot of "P". A row "k=A" has the key "k" and the body "A".
std::vector<Message> snapshotOf(const std::string &id, const Texts &rows);
/// What a backend has after these outputs of a stage, as such rows in order.
Texts backendAfter(const std::vector<Message> &outputs);
std::string propertyOf(const Message &message, const char *name);
std::string idOf(const Message &message);
Texts bodiesOf(const std::vector<Message> &messages);
Texts propertiesOf(const std::vector<Message> &messages, const char *name);

} // namespace weir::testing
