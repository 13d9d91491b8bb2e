// A sandbox of the fuzzer's own, and a connection to it for each input. The first byte says how the
// rest is sent: as it is, as AMQP frames after a valid sign-in, or as a signed HTTP request.

#include "core/bus/dialect/names.h"
#include "core/bus/sandbox/sandbox.h"
#include "core/bus/servicebus/atom.h"
#include "core/bus/servicebus/sas_token.h"
#include "core/project/project.h"
#include "tests/fuzz/targets.h"
#include "tests/support/system.h"

#include <QNetworkProxy>
#include <QTcpSocket>
#include <QTemporaryDir>
#include <QtEndian>

namespace weir::fuzz {
namespace {

using namespace std::string_literals;
using Fields = std::vector<std::string>;

enum Performative {
    Open = 0x10,
    Begin,
    Attach,
    Flow,
    Transfer,
    Disposition,
    Detach,
    SaslInit = 0x41
};
enum Described { Accepted = 0x24, Source = 0x28, Terminus, Coordinator = 0x30, Declare };
constexpr std::string_view nextFrame = "\n--\n";
const std::string nothing(encoding::null);

std::string composite(unsigned char code, const Fields &fields)
{
    return encoding::described(code, encoding::list({fields.begin(), fields.end()}));
}

std::string number(std::uint32_t value)
{
    return Value::uint32(value).encoded();
}

std::string text(std::string_view value)
{
    return Value::text(value).encoded();
}

std::string framed(std::string_view body, char type = 0)
{
    const quint32_be size(quint32(body.size() + 8));
    return std::string(reinterpret_cast<const char *>(&size), 4) + '\2' + type + "\0\0"s
           + std::string(body);
}

std::string attach(std::uint32_t handle, bool receives, const std::string &address)
{
    const std::string target = address.empty()
                                   ? composite(Coordinator, {})
                                   : composite(Terminus, {text(receives ? "replies" : address)});
    return composite(Attach,
                     {text(std::to_string(handle)), number(handle),
                      Value::boolean(receives).encoded(), nothing, nothing,
                      composite(Source, {text(address)}), target, nothing, nothing, number(0)});
}

std::string credit(std::uint32_t handle)
{
    return composite(Flow, {number(0), number(1000), number(0), number(1000), number(handle),
                            number(0), number(10)});
}

std::string transfer(std::uint32_t handle, std::uint32_t id, const std::string &payload)
{
    return composite(Transfer, {number(handle), number(id),
                                Value::binary(std::to_string(id)).encoded(), number(0)})
           + payload;
}

std::string request(const Properties &properties, const Value &body)
{
    Message message;
    message.setField(Message::Field::MessageId, Value::text("1"));
    message.setField(Message::Field::ReplyTo, Value::text("replies"));
    for (const auto &[name, value] : properties)
        message.setProperty(name, value);
    return message.encode() + encoding::described(0x77, body.encoded());
}

std::string signIn(const std::string &audience, const std::string &token)
{
    std::string bytes = "AMQP\3\1\0\0"s
                        + framed(composite(SaslInit, {Value::symbol("ANONYMOUS").encoded()}), 1)
                        + "AMQP\0\1\0\0"s;
    const std::string putToken = request({{"operation", Value::text("put-token")},
                                          {"type", Value::text("servicebus.windows.net:sastoken")},
                                          {"name", Value::text(audience)}},
                                         Value::text(token));
    for (const std::string &body :
         {composite(Open, {text("fuzzer")}),
          composite(Begin, {nothing, number(0), number(1000), number(1000)}),
          attach(0, false, dialect::tokenNode), attach(1, true, dialect::tokenNode), credit(1),
          transfer(0, 0, putToken)})
        bytes += framed(body);
    return bytes;
}

class Listener
{
public:
    void exchange(std::string_view input) const
    {
        QTcpSocket socket;
        socket.setProxy(QNetworkProxy::NoProxy);
        socket.connectToHost(QHostAddress::LocalHost, m_sandbox->endpoint().port);
        if (!socket.waitForConnected())
            qFatal("The sandbox has stopped listening.");
        socket.write(QByteArray::fromStdString(bytesFor(input)));
        while (socket.bytesToWrite() > 0 && socket.waitForBytesWritten()) {
        }
        socket.waitForReadyRead(input.starts_with('R') ? 0 : 200);
        if (socket.state() == QTcpSocket::ConnectedState) {
            testing::shutDownWriting(socket);
            socket.waitForDisconnected();
        }
    }

private:
    std::string bytesFor(std::string_view input) const
    {
        const QByteArray rest(input.data() + 1, qsizetype(input.size()) - 1);
        const std::string audience = "sb://" + m_sandbox->endpoint().authority() + '/';
        const std::string token =
            servicebus::sasToken(m_sandbox->endpoint(), audience, now() + std::chrono::hours(1));
        if (input.starts_with('H')) {
            const qsizetype end = rest.indexOf('\n');
            return fmt::format("{} HTTP/1.1\r\nAuthorization: {}\r\nContent-Length: {}\r\n\r\n{}",
                               rest.left(end).toStdString(), token, rest.mid(end + 1).size(),
                               rest.mid(end + 1).toStdString());
        }
        if (!input.starts_with('A'))
            return rest.toStdString();
        std::string bytes = signIn(audience, token);
        for (std::size_t start = 1, end = 0; end < input.size(); start = end + nextFrame.size()) {
            end = std::min(input.find(nextFrame, start), input.size());
            bytes += framed(input.substr(start, end - start));
        }
        return bytes;
    }

    QTemporaryDir m_folder;
    std::unique_ptr<sandbox::Sandbox> m_sandbox =
        sandbox::Sandbox::start(
            {m_folder.filePath("bus.sqlite").toStdString(),
             project::Project::parse("[queues.q]\n[queues.s]\nsessions = true\n"
                                     "[topics.t.subscriptions.a]\nfilter = 'n > 1'",
                                     "fuzz")
                 ->topology()})
            .value();
};

std::optional<Listener> listener;

void listen(std::string_view input)
{
    constexpr int inputsForOneSandbox = 2000; // What inputs send and create would pile up.
    static int inputs = 0;
    if (!listener || ++inputs % inputsForOneSandbox == 0)
        listener.emplace();
    if (!input.empty())
        listener->exchange(input);
}

std::string frames(const Fields &bodies)
{
    std::string input = "A";
    for (const std::string &body : bodies)
        input += (input.size() > 1 ? std::string(nextFrame) : "") + body;
    return input;
}

} // namespace

Target listenerTarget()
{
    const std::string message = Message::withBody("x").encode();
    const std::string yes = Value::boolean(true).encoded();
    Target target{
        listen,
        {"R" + signIn("sb://h/", "SharedAccessSignature sr=a&sig=b&se=1&skn=c"),
         "RGET /$Resources/queues HTTP/1.1\r\nHost: h\r\n\r\n", "HGET /$Resources/queues?$top=1\n",
         "HPUT /made\n" + servicebus::writeAtomEntry({{.path = "made"}}, "http://h"),
         "HPUT /t/Subscriptions/a/Rules/r\n" + servicebus::writeAtomRule({"r", "n = 1"}),
         "HDELETE /made\n",
         frames({attach(2, false, "q"), transfer(2, 1, message), attach(3, true, "q"), credit(3),
                 composite(Disposition, {yes, number(0), number(5), yes, composite(Accepted, {})}),
                 composite(Detach, {number(3), yes})}),
         frames({attach(2, false, ""),
                 transfer(2, 1, encoding::described(0x77, composite(Declare, {})))})}};
    const Value arguments = mapOf({{"from-sequence-number", Value::int64(0)},
                                   {"message-count", Value::int32(2)},
                                   {"session-id", Value::text("a")},
                                   {"rule-name", Value::text("r")}},
                                  Value::text);
    namespace operation = dialect::operation;
    for (const char *name : {operation::peek, operation::renewLock, operation::receiveDeferred,
                             operation::updateDisposition, operation::schedule,
                             operation::setSessionState, operation::addRule})
        target.seeds.push_back(
            frames({attach(2, false, "q/$management"), attach(3, true, "q/$management"), credit(3),
                    transfer(2, 1, request({{"operation", Value::text(name)}}, arguments))}));
    return target;
}

void stopListener()
{
    listener.reset();
}

} // namespace weir::fuzz
