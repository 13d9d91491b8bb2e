// libFuzzer's way in. WEIR_FUZZ names the target, and its seeds are written to the last argument.

#include "tests/fuzz/targets.h"

#include <QCoreApplication>

#include <fstream>

namespace {
const weir::fuzz::Target *target = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const QCoreApplication application(*argc, *argv);
    const auto named = weir::fuzz::targets().find(qgetenv("WEIR_FUZZ").toStdString());
    if (named == weir::fuzz::targets().end())
        qFatal("WEIR_FUZZ must name a target; tests/fuzz/run lists them.");
    target = &named->second;
    for (std::size_t i = 0; i < target->seeds.size(); ++i)
        std::ofstream(std::string((*argv)[*argc - 1]) + "/seed-" + std::to_string(i),
                      std::ios::binary)
            << target->seeds[i];
    return std::atexit(weir::fuzz::stopListener);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size)
{
    target->run({reinterpret_cast<const char *>(data), size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
