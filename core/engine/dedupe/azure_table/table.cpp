#include "core/engine/dedupe/azure_table/table.h"

#include "core/support/http/client.h"
#include "core/support/retry.h"
#include "core/support/text.h"

#include <QRegularExpression>

#include <numeric>

namespace weir::tables {
namespace {

constexpr std::chrono::seconds timeout(5);
enum Status { Forbidden = 403, Missing = 404, Conflict = 409, Outdated = 412 };

std::string parameter(const char *name, const std::string &value)
{
    return value.empty() ? std::string()
                         : fmt::format("{}={}", name,
                                       QByteArray::fromStdString(value).toPercentEncoding().data());
}

std::string queryOf(std::vector<std::string> parameters)
{
    std::erase(parameters, "");
    return joined(parameters, "&");
}

} // namespace

struct Table::Call
{
    std::string path;
    std::string query;
    std::string body; ///< With one it is a POST.
    const char *contentType = "application/json";
};

struct Table::Reply : http::Answer
{
    std::vector<std::string> etags;

    bool isGood() const { return status / 100 == 2; }
    bool mayPass() const
    {
        return status == 408 || status == 429 || status >= 500
               || (status == Conflict && code() == "TableBeingDeleted");
    }

    /// The service's name for its error. The text beside it can repeat a signature.
    std::string code() const
    {
        static const QRegularExpression pattern(
            R"re((?:"code":\s*"|<(?:m:)?[Cc]ode>)(\w{1,80}))re");
        return pattern.match(QString::fromStdString(body)).captured(1).toStdString();
    }
};

Table::Table(Account account, std::string name, std::stop_token stop, http::Way way)
    : m_account(std::move(account)), m_name(std::move(name)), m_stop(std::move(stop)),
      m_way(std::move(way))
{
    m_way.takesSystemProxy = QUrl(QString::fromStdString(m_account.url)).scheme() == "https";
}

Table::~Table()
{
    m_thread.call([this] { m_client.reset(); });
}

Result<> Table::create()
{
    const std::string body = json::compact(json::Node::object().add("TableName", m_name));
    WEIR_ASSIGN(const auto replies, perform({{.path = "Tables", .body = body}}));
    if (!replies[0].isGood() && replies[0].code() != "TableAlreadyExists")
        return refusal(replies[0]);
    return {};
}

// A filter that names several rows would scan their partition, so each is asked for by itself.
Result<std::vector<std::optional<Entity>>> Table::read(const std::vector<Address> &addresses,
                                                       const std::string &columns)
{
    std::vector<Call> calls;
    calls.reserve(addresses.size());
    for (const Address &address : addresses)
        calls.push_back({address.pathIn(m_name), parameter("$select", columns)});
    WEIR_ASSIGN(const auto replies, perform(calls));

    std::vector<std::optional<Entity>> entities;
    for (const Reply &reply : replies) {
        std::optional<Entity> &entity = entities.emplace_back();
        if (reply.status == Missing && !reply.code().empty())
            continue;
        Result<Entity> parsed = json::parse(reply.body);
        if (!reply.isGood() || !parsed || !parsed->find("odata.etag"))
            return refusal(reply);
        entity = std::move(*parsed);
    }
    return entities;
}

Result<> Table::query(const std::string &filter, const std::string &columns,
                      const std::function<Result<>(const Entity &)> &visit)
{
    Address next;
    do { // A page may be empty although more follow.
        const std::string query = queryOf(
            {parameter("$filter", filter), parameter("$select", columns),
             parameter("NextPartitionKey", next.partition), parameter("NextRowKey", next.row)});
        WEIR_ASSIGN(auto replies, perform({{m_name + "()", query}}));
        Reply &reply = replies[0];
        const Result<json::Node> page = json::parse(reply.body);
        if (!reply.isGood() || !page || !page->find("value"))
            return refusal(reply);
        for (const Entity &entity : (*page)["value"].children)
            WEIR_TRY(visit(entity));
        next = {reply.headers["x-ms-continuation-nextpartitionkey"],
                reply.headers["x-ms-continuation-nextrowkey"]};
    } while (!next.partition.empty() || !next.row.empty());
    return {};
}

Result<std::vector<std::vector<std::string>>>
Table::submit(const std::vector<Transaction> &transactions)
{
    std::vector<Call> calls;
    calls.reserve(transactions.size());
    for (const Transaction &transaction : transactions)
        calls.push_back(
            {"$batch", {}, transaction.encode(m_account.url, m_name), Transaction::contentType});
    WEIR_ASSIGN(auto replies, perform(calls));

    std::vector<std::vector<std::string>> etags(replies.size());
    for (std::size_t i = 0; i < replies.size(); ++i) {
        Reply &reply = replies[i];
        const bool isContested = reply.status == Outdated || reply.status == Conflict
                                 || (reply.status == Missing && reply.code() != "TableNotFound");
        if (reply.isGood() && reply.etags.size() == transactions[i].size())
            etags[i] = std::move(reply.etags);
        else if (!isContested)
            return refusal(reply);
    }
    return etags;
}

Result<std::vector<Table::Reply>> Table::perform(const std::vector<Call> &calls)
{
    std::vector<Reply> replies(calls.size());
    std::vector<const Call *> open(calls.size());
    std::iota(open.begin(), open.end(), calls.data());
    for (Backoff backoff(timeout); !open.empty();) {
        std::vector<Result<Reply>> outcomes = performOnce(open);
        std::vector<const Call *> again;
        std::optional<Error> problem;
        for (std::size_t i = 0; i < open.size(); ++i) {
            if (outcomes[i] && !outcomes[i]->mayPass()) {
                replies[std::size_t(open[i] - calls.data())] = std::move(*outcomes[i]);
                continue;
            }
            problem = outcomes[i] ? refusal(*outcomes[i]).value() : outcomes[i].error();
            if (!outcomes[i] && problem->kind != ErrorKind::Cancelled)
                problem->message =
                    fmt::format("The table {} is out of reach. {}", m_name, problem->message);
            again.push_back(open[i]);
        }
        if (again.size() < open.size())
            backoff.reset();
        if (problem)
            WEIR_TRY(backoff.waitAfter(*problem, m_stop));
        open = std::move(again);
    }
    return replies;
}

std::vector<Result<Table::Reply>> Table::performOnce(const std::vector<const Call *> &calls)
{
    std::vector<http::Request> requests;
    for (const Call *call : calls) {
        requests.push_back({call->body.empty() ? "GET" : "POST",
                            m_account.request(call->path, call->query), call->body});
        if (!call->body.empty())
            requests.back().head.setRawHeader("Content-Type", call->contentType);
    }
    std::vector<Result<http::Answer>> answers;
    m_thread.call([&] {
        if (!m_client)
            m_client = std::make_unique<http::Client>(http::Client::Options{m_way});
        answers = m_client->sendAll(requests, m_stop);
    });

    std::vector<Result<Reply>> replies;
    replies.reserve(answers.size());
    for (Result<http::Answer> &answer : answers) {
        replies.push_back(std::move(answer).map([](http::Answer &&whole) {
            Reply reply{std::move(whole)};
            if (reply.status == 202) { // The true statuses of a transaction are in its body.
                TransactionReply inner = TransactionReply::parse(reply.body);
                reply.status = inner.status;
                reply.etags = std::move(inner.etags);
            }
            return reply;
        }));
    }
    return replies;
}

Failure Table::refusal(const Reply &reply) const
{
    const std::string code = reply.code();
    const std::string answer = fmt::format("{}{}{}", reply.status, code.empty() ? "" : " ", code);
    if (reply.status == Forbidden || reply.status == 401)
        return fail(ErrorKind::Denied,
                    "The storage account denies access to the table {} ({}). Check the key or the "
                    "signature, the account's firewall, and this machine's clock.",
                    m_name, answer);
    if (code == "TableNotFound")
        return fail(ErrorKind::NotFound, "The storage account has no table {}.", m_name);
    if (reply.mayPass())
        return fail(ErrorKind::Transient, "The table {} is busy or failing ({}).", m_name, answer);
    return fail(ErrorKind::Storage, "Cannot use the table {}: its answer ({}) is not as expected.",
                m_name, answer);
}

} // namespace weir::tables
