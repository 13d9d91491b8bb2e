#include "ui/models/body_text.h"

#include "ui/theme/figures.h"

#include <QCoreApplication>

namespace weir::ui {

QString bodyText(std::string_view bytes, std::optional<bodies::View> view)
{
    constexpr qsizetype longest = 32 << 10; // Laying out more would stall the window.
    const QString text =
        qt(bodies::laidOut(bytes, view ? *view : bodies::bestViewOf(bytes), 4 * longest));
    if (text.size() <= longest)
        return text;
    return text.left(longest)
           + QCoreApplication::translate("bodyText", "\n\n… cut here. The whole has %1.")
                 .arg(countText(std::ssize(bytes), "byte"));
}

} // namespace weir::ui
