#pragma once

#include "tests/support/bus_probe.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

namespace weir::testing {

/// weirctl on a data folder of its own.
struct Desk
{
    Scratch folder;

    Program::Ending ctl(const Texts &arguments) const;
    /// A count that `status` gives.
    std::string countIn(const std::string &path, const char *count = "active") const;
};

/// Of a file in the source tree.
std::string inSource(const std::string &path);
/// The made-up documents that the demo uploads.
std::string demoDocuments();

} // namespace weir::testing
