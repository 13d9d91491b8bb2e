#include "core/handlers/catalog.h"

namespace weir::handlers {
namespace {

std::map<std::string, Factory> &factories()
{
    static std::map<std::string, Factory> all;
    return all;
}

} // namespace

bool add(const std::string &name, Factory factory)
{
    factories()[name] = std::move(factory);
    return true;
}

const std::map<std::string, Factory> &added()
{
    return factories();
}

} // namespace weir::handlers
