#include "tests/support/rabbit_shop.h"

namespace weir::testing {

RabbitShop::RabbitShop(int version) : Rabbit(Plugins::Management, version)
{
    shop({"build"});
    waitUntil([&] {
        return at(ctl({"entity", "show", "overruled.dead", "--json"}).json(), "settings/policy")
               == "careful";
    });
}

std::vector<json::Node> RabbitShop::shop(Texts arguments) const
{
    arguments.insert(arguments.begin(), {inSource("tests/interop/shop.py"), std::to_string(port()),
                                         std::to_string(managementPort())});
    const Program::Ending ending = Program(arguments, {.name = "/usr/bin/python3"}).finish();
    if (ending.status != 0)
        giveUp(ending.err);
    return ending.jsonLines();
}

Program::Ending RabbitShop::ctl(Texts arguments, const std::string &url) const
{
    arguments.insert(arguments.end(), {"--bus", url.empty() ? urlWithApi() : url});
    return Desk().ctl(arguments);
}

std::string RabbitShop::countOf(const std::string &queue, const std::string &count,
                                const std::string &url) const
{
    return ctl({"status", queue, "--json"}, url).json()["entities"].children.at(0)[count].text;
}

void RabbitShop::deadLetter(const std::string &queue, const Texts &command) const
{
    const int before = std::stoi(countOf(queue, "dead_letters"));
    shop(command);
    const int more = std::stoi(countOf(queue, "active"));
    shop({"reject", queue});
    waitUntil([&] { return std::stoi(countOf(queue, "dead_letters")) >= before + more; });
}

} // namespace weir::testing
