#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

#include <QFileInfo>

namespace weir::app {

Result<> checkCanAsk()
{
    if (!hasKeyboard())
        return fail(ErrorKind::BadInput,
                    "There is no terminal to ask on. Add --yes, or --dry-run.");
    return {};
}

Result<> confirmReplacing(const Invocation &invocation, const std::string &file, bool force)
{
    if (force || !QFileInfo(QString::fromStdString(file)).isFile())
        return {};
    if (!hasKeyboard())
        return fail(ErrorKind::BadInput,
                    "{} exists already, and was left as it is. Name another file, or add --force.",
                    file);
    if (!ask(fmt::format("{} exists already. Replace it?", file), invocation.stop))
        return fail(ErrorKind::Cancelled, "Nothing was changed.");
    return {};
}

Result<> confirmChange(const Invocation &invocation, std::string name)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (name.empty() && workspace.profile())
        name = workspace.profile()->name;
    return workspace.checkConfirmed(name, confirmationFor(invocation, name));
}

std::string confirmationFor(const Invocation &invocation, const std::string &entity)
{
    if (!invocation.confirmation.empty() || !invocation.workspace->isProduction() || !hasKeyboard())
        return invocation.confirmation;
    return readLine(fmt::format("This is production. To go on, type {}:", oneLine(entity, 300)),
                    invocation.stop)
        .value_or("");
}

} // namespace weir::app
