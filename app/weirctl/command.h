#pragma once

#include "app/launch.h"

namespace weir::app {

/// What every command gets.
struct Invocation
{
    std::shared_ptr<workspace::Workspace> workspace;
    bool json = false;
    std::stop_token stop;
};

struct SendArguments
{
    std::string entity;
    std::vector<std::string> paths;
    std::string process;
    std::string keyField;
    std::string encoding;
};

struct RunArguments
{
    bool untilIdle = false;
    std::vector<std::string> only;
};

struct PeekArguments
{
    std::string entity;
    std::int64_t limit = INT64_MAX;
};

struct DeadLetterArguments
{
    std::string entity;
    bool transfer = false;
    std::int64_t limit = INT64_MAX;
};

struct QueryArguments
{
    std::vector<std::string> words;
    bool all = false;
    std::int64_t limit = INT64_MAX;
};

struct KeysArguments
{
    std::string process;
    std::optional<std::string> key;
    std::string stage;
};

// Each is in the file of its name. main.cpp declares their arguments.
Result<> sandboxCommand(const Invocation &invocation);
Result<> sendCommand(const Invocation &invocation, const SendArguments &arguments);
Result<> runCommand(const Invocation &invocation, const RunArguments &arguments);
Result<> statusCommand(const Invocation &invocation);
Result<> peekCommand(const Invocation &invocation, const PeekArguments &arguments);
Result<> listDeadLettersCommand(const Invocation &invocation, const DeadLetterArguments &arguments);
Result<> queryCommand(const Invocation &invocation, const QueryArguments &arguments);
Result<> showKeysCommand(const Invocation &invocation, const KeysArguments &arguments);
Result<> forgetKeysCommand(const Invocation &invocation, const KeysArguments &arguments);

} // namespace weir::app
