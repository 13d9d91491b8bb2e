#include "core/engine/state_answers.h"

#include "core/engine/consumer/readmodel/questions.h"
#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/engine/dedupe/keys/remote_keys.h"
#include "core/support/text.h"

namespace weir::engine {

Result<json::Node> answerAboutState(const workspace::Workspace &workspace, const std::string &verb,
                                    const json::Node &arguments, const std::stop_token &stop)
{
    if (verb.starts_with("keys."))
        return keys::answerAboutKeys(workspace, verb, arguments, stop);
    if (verb.starts_with("ledger."))
        return keys::answerAboutLedger(workspace, verb, arguments);
    if (verb.starts_with("documents."))
        return readmodel::answerAboutDocuments(workspace, verb, arguments);
    return fail(ErrorKind::Refused, "It does not know the request '{}'.", oneLine(verb, 80));
}

} // namespace weir::engine
