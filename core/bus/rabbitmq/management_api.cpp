#include "core/bus/rabbitmq/management_api.h"

#include "core/bus/rabbitmq/words.h"
#include "core/support/http/client.h"
#include "core/support/text.h"

#include <QUrl>

namespace weir::rabbitmq {
namespace {

std::int64_t numberIn(const json::Node &node)
{
    return QByteArray::fromStdString(node.text).toLongLong();
}

std::map<std::string, std::string> scalarsOf(const json::Node &object)
{
    std::map<std::string, std::string> scalars;
    for (const json::Node &member : object.children)
        scalars[member.name] = member.isContainer() ? json::compact(member) : member.text;
    return scalars;
}

Properties argumentsIn(const json::Node &object)
{
    Properties arguments;
    for (const json::Node &member : object.children) {
        Value &value = arguments.emplace_back(Property{member.name}).value;
        if (member.kind == json::Node::Kind::Boolean)
            value = Value::boolean(member.text == "true");
        else if (member.kind != json::Node::Kind::Number)
            value = Value::text(member.isContainer() ? json::compact(member) : member.text);
        else if (matches(member.text, R"(-?\d+)"))
            value = Value::int64(numberIn(member));
        else
            value = Value::real(QByteArrayView(member.text).toDouble());
    }
    return arguments;
}

class ApiClient
{
public:
    // A firewall may swallow a guess, and work goes on without it. After a stop, as on a
    // connection, there are a few seconds to finish what was begun.
    ApiClient(const bus::Endpoint &endpoint, const std::stop_token &stop)
        : m_endpoint(endpoint), m_stop(stop.stop_requested() ? std::stop_token() : stop),
          m_client({endpoint.way(),
                    std::chrono::seconds(
                        endpoint.managementUrl.empty() || stop.stop_requested() ? 3 : 20)})
    {}

    Result<json::Node> get(std::string_view collection, const std::string &rest)
    {
        WEIR_ASSIGN(const http::Answer answer, send("GET", collection, rest, {}, "management"));
        Result<json::Node> parsed = json::parse(answer.body);
        if (answer.status != 200 || !parsed || !parsed->isContainer())
            return fail(answer.status >= 500 ? ErrorKind::Transient : ErrorKind::Refused,
                        "{} does not answer as RabbitMQ's management API does (status {}).",
                        managementUrlOf(m_endpoint), answer.status);
        return parsed;
    }

    Result<> changePolicy(const char *verb, const std::string &name, const std::string &body)
    {
        WEIR_TRY(m_endpoint.checkWritable());
        WEIR_ASSIGN(const http::Answer answer,
                    send(verb, "policies", '/' + percentEncoded(name), body, "policymaker"));
        if (answer.status / 100 != 2)
            return fail(answer.status >= 500 ? ErrorKind::Transient : ErrorKind::Refused,
                        "RabbitMQ did not change the policy {} (status {}). {}", oneLine(name, 300),
                        answer.status, oneLine(answer.body, 500));
        return {};
    }

private:
    Result<http::Answer> send(const char *verb, std::string_view collection,
                              const std::string &rest, const std::string &body,
                              std::string_view neededTag)
    {
        const std::string &host = m_endpoint.virtualHost;
        const std::string base = managementUrlOf(m_endpoint);
        QNetworkRequest head(QUrl::fromEncoded(QByteArray::fromStdString(fmt::format(
            "{}/api/{}/{}{}", base, collection, percentEncoded(host.empty() ? "/" : host), rest))));
        head.setRawHeader("Authorization",
                          QByteArray::fromStdString(
                              "Basic " + toBase64(m_endpoint.keyName + ':' + m_endpoint.key)));
        if (!body.empty())
            head.setRawHeader("Content-Type", "application/json");
        Result<http::Answer> answer = m_client.send({verb, head, body}, m_stop);
        if (!answer)
            return fail(answer.error().kind, "RabbitMQ's management API at {} did not answer. {}",
                        base, answer.error().message);
        if (answer->status == 401 || answer->status == 403)
            return fail(ErrorKind::Denied,
                        "RabbitMQ's management API at {} wants a user with the tag '{}'.", base,
                        neededTag);
        return answer;
    }

    const bus::Endpoint &m_endpoint;
    std::stop_token m_stop;
    http::Client m_client;
};

} // namespace

std::string managementUrlOf(const bus::Endpoint &endpoint)
{
    if (!endpoint.managementUrl.empty())
        return endpoint.managementUrl;
    if (endpoint.amqpPort() != (endpoint.useTls ? bus::tlsPort : bus::plainPort))
        return {};
    bus::Endpoint api = endpoint;
    api.port = endpoint.useTls ? 15671 : 15672;
    return (endpoint.useTls ? "https://" : "http://") + api.authority();
}

Result<Survey> readSurvey(const bus::Endpoint &endpoint, const std::stop_token &stop)
{
    ApiClient api(endpoint, stop);
    Survey survey;
    WEIR_ASSIGN(const json::Node queues,
                api.get("queues", "?columns=name,type,messages_ready,consumers,arguments,policy,"
                                  "effective_policy_definition,auto_delete"));
    for (const json::Node &queue : queues.children) {
        const json::Node &policy = queue["policy"];
        survey.queues[queue["name"].text] = {
            .type = queue["type"].text,
            .ready = numberIn(queue["messages_ready"]),
            .consumers = numberIn(queue["consumers"]),
            .arguments = argumentsIn(queue["arguments"]),
            .policyName = policy.kind == json::Node::Kind::String ? policy.text : "",
            .policy = scalarsOf(queue["effective_policy_definition"]),
            .showsPolicy = queue.find("effective_policy_definition") != nullptr,
            .isAutoDelete = queue["auto_delete"].text != "false"};
    }
    WEIR_ASSIGN(const json::Node exchanges, api.get("exchanges", "?columns=name,type"));
    for (const json::Node &exchange : exchanges.children)
        survey.exchanges[exchange["name"].text].type = exchange["type"].text;
    WEIR_ASSIGN(const json::Node bindings,
                api.get("bindings", "?columns=source,destination,destination_type,routing_key"));
    for (const json::Node &binding : bindings.children) {
        const std::string &source = binding["source"].text;
        const std::string &destination = binding["destination"].text;
        const std::string &key = binding["routing_key"].text;
        const bool isToQueue = binding["destination_type"].text == "queue";
        survey.exchanges[source].bindings.emplace(key, Survey::Target{destination, isToQueue});
        if (const auto queue = survey.queues.find(destination);
            isToQueue && queue != survey.queues.end() && !source.empty())
            queue->second.bindings.emplace_back(source, key);
    }
    survey.followDeadLetters();
    return survey;
}

Result<std::vector<Properties>> readBindings(const bus::Endpoint &endpoint,
                                             const std::string &exchange, const std::string &target,
                                             const std::string &key, const std::stop_token &stop)
{
    WEIR_ASSIGN(const json::Node bindings,
                ApiClient(endpoint, stop)
                    .get("bindings", fmt::format("/e/{}/{}/{}", percentEncoded(exchange),
                                                 isExchange(target) ? 'e' : 'q',
                                                 percentEncoded(nameAt(target)))));
    std::vector<Properties> all;
    for (const json::Node &binding : bindings.children) {
        if (binding["routing_key"].text == key)
            all.push_back(argumentsIn(binding["arguments"]));
    }
    return all;
}

// Only a policymaker may read a single one.
Result<json::Node> readPolicy(const bus::Endpoint &endpoint, const std::string &name,
                              const std::stop_token &stop)
{
    WEIR_ASSIGN(const json::Node all, ApiClient(endpoint, stop).get("policies", ""));
    for (const json::Node &policy : all.children) {
        if (policy["name"].text == name)
            return policy;
    }
    return json::Node();
}

Result<> putPolicy(const bus::Endpoint &endpoint, const std::string &name, const json::Node &policy,
                   const std::stop_token &stop)
{
    return ApiClient(endpoint, stop).changePolicy("PUT", name, json::compact(policy));
}

Result<> removePolicy(const bus::Endpoint &endpoint, const std::string &name,
                      const std::stop_token &stop)
{
    return ApiClient(endpoint, stop).changePolicy("DELETE", name, {});
}

} // namespace weir::rabbitmq
