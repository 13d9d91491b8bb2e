#include "tests/support/credits.h"

#include "tests/support/program.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRandomGenerator>

namespace weir::testing {

std::vector<Billable> billableWork()
{
    return {{"dedupe", stageProject(), {"run", "--until-idle"}},
            {"forward", consumerProject("handler = 'forward'"), {"run", "--until-idle"}},
            {"replay", "[queues.in]", {"dlq", "replay", "in", "--yes"}, 3, true}};
}

Bill billFor(const Billable &work, std::int64_t count, std::uint32_t seed,
             const std::string &weirctl)
{
    QRandomGenerator random(seed);
    std::vector<Message> messages(count);
    for (Message &message : messages) {
        const std::string key = std::to_string(random.bounded(int(count)));
        message = keyed(key, key + std::string(random.bounded(3) * 500, 'x'));
    }
    const TestBus bus(work.project);
    if (work.takesDeadLetters)
        bury(*bus, "in", messages);
    else
        send(*bus, "in", messages);

    Texts arguments = work.command;
    arguments.insert(arguments.end(), {"--data", bus.folder().path("data"), "--config",
                                       bus.folder().write("weir.toml", work.project), "--bus",
                                       bus.endpoint().connectionString()});
    const sandbox::Spending &spending = bus.spending();
    const Bill before{spending.credits, spending.onPeeks};
    if (const Program::Ending ending = Program(arguments, {weirctl}).finish(); ending.status != 0)
        giveUp(ending.err);
    const Bill bill{spending.credits - before.credits, spending.onPeeks - before.onPeeks};

    const std::vector<Message> outputs = peekAll(*bus, work.takesDeadLetters ? "in" : "out");
    if (sorted(bodiesOf(outputs)) != sorted(bodiesOf(messages)))
        giveUp(fmt::format("{} outputs differ from the {} inputs", outputs.size(), count));
    return bill;
}

} // namespace weir::testing
