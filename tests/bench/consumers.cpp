// How consumers scale, and how they keep out of each other's way.
#include "core/support/text.h"
#include "tests/bench/bench.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <thread>

namespace weir::testing {
namespace {

using namespace std::chrono_literals;

void addWaitingHandler(const char *name, Milliseconds time)
{
    struct Waiting : handlers::Handler
    {
        explicit Waiting(Milliseconds wait) : time(wait) {}

        handlers::Handled handle(const Message &message, handlers::HandlerContext &context) override
        {
            std::this_thread::sleep_for(time);
            return echo(message, context);
        }

        Milliseconds time;
    };
    handlers::add(name, [time](const auto &) -> Result<std::unique_ptr<handlers::Handler>> {
        return std::make_unique<Waiting>(time);
    });
}

/// The rate of the first consumer, over about three seconds of work for a handler of 20 ms.
Measurement firstConsumerOf(const std::string &project, const char *entity, int concurrency)
{
    const int count = 150 * concurrency;
    const TestBus bus(project);
    std::vector<Message> messages;
    for (const std::string &key : numbers(count))
        messages.push_back(keyed(key, std::string(1024, 'x')));
    send(*bus, entity, messages);
    const auto engine = must(engine::Engine::start(bus.workspace(), {}));
    const auto first = [&] { return engine->snapshot().stages[0]; };
    waitUntil([&] { return first().consumer->total.completed == count; });
    return {count / toSeconds(*first().lastSettlement - *first().firstReceipt)};
}

void scaling()
{
    double single = 0;
    for (const int concurrency : {1, 4, 16, 64}) {
        const std::string project =
            consumerProject(fmt::format("handler = 'usual'\nconcurrency = {}", concurrency));
        const Measurement run =
            repeated([&] { return firstConsumerOf(project, "in", concurrency); });
        single = concurrency == 1 ? run.rate : single;
        fmt::print("20 ms handler, {} at once: {} ({:.2f} of linear)\n", concurrency,
                   rateText(run.rate), run.rate / (single * concurrency));
    }
}

void neighbours()
{
    const auto besideA = [](const char *handler) {
        std::string project = "[queues.out]\n";
        for (const char name : {'a', 'b', 'c'})
            project += fmt::format("[topics.t.subscriptions.{0}]\n[[consumer]]\nname = '{0}'\n"
                                   "from = 't/Subscriptions/{0}'\nto = 'out'\nconcurrency = 16\n"
                                   "handler = '{1}'\n",
                                   name, name == 'c' ? handler : "usual");
        return repeated([&] { return firstConsumerOf(project, "t", 16); });
    };
    const Measurement even = besideA("usual");
    const Measurement uneven = besideA("slow");
    fmt::print("beside a subscription ten times slower: {} ({:.2f} of {})\n", rateText(uneven.rate),
               uneven.rate / even.rate, rateText(even.rate));
}

} // namespace

void benchmarkConsumers()
{
    addWaitingHandler("usual", 20ms);
    addWaitingHandler("slow", 200ms);
    scaling();
    neighbours();
}

} // namespace weir::testing
