#include "ui/models/body_text.h"

#include "core/support/escapes.h"
#include "ui/theme/figures.h"

#include <QCoreApplication>

namespace weir::ui {

QString bodyText(std::string_view bytes, std::optional<bodies::View> view)
{
    constexpr qsizetype longest = 32 << 10; // Laying out more would stall the window.
    const bodies::View chosen = view ? *view : bodies::bestViewOf(bytes);
    const std::string laidOut = bodies::laidOut(bytes, chosen, 4 * longest);
    // Twelve bytes of escapes make two code units, so this much is more than is shown.
    const std::string_view start = std::string_view(laidOut).substr(0, 8 * longest);
    const QString text = chosen == bodies::View::Json ? qt(withFewestEscapes(start)) : qt(start);
    if (text.size() <= longest)
        return text;
    return text.left(longest)
           + QCoreApplication::translate("bodyText", "\n\n… cut here. The whole has %1.")
                 .arg(countText(std::ssize(bytes), "byte"));
}

} // namespace weir::ui
