#pragma once

#include "core/support/result.h"

#include <functional>
#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::doctor {

struct Finding
{
    enum class Verdict { Passed, Warned, Failed, Skipped };

    std::string subject;
    Verdict verdict = Verdict::Passed;
    std::string text;
    std::string nextStep;
};

/// "passed"
std::string nameOf(Finding::Verdict verdict);

using Report = std::function<void(const Finding &)>;

/// Checks the way to the bus, step by step, and changes nothing. It blocks. Rights are tried on
/// `entity`, or else on one that it finds.
void examine(const workspace::Workspace &workspace, const std::string &entity, const Report &report,
             const std::stop_token &stop);

/// Tries what Service Bus does not document, on scratch entities that it creates and deletes.
Result<> probe(const workspace::Workspace &workspace, const Report &report,
               const std::stop_token &stop);

} // namespace weir::doctor
