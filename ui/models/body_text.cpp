#include "ui/models/body_text.h"

#include "core/base/text.h"
#include "core/json/node.h"
#include "ui/theme/figures.h"

#include <QCoreApplication>

namespace weir::ui {

QString bodyText(std::string_view bytes)
{
    constexpr qsizetype longest = 32 << 10; // Laying out more would stall the window.
    QString text;
    if (const Result<json::Node> value = json::parse(bytes))
        text = qt(json::indented(*value));
    else if (isUtf8(bytes))
        text = qt(bytes);
    else
        text = QByteArray(bytes.data(), std::min<qsizetype>(bytes.size(), longest)).toHex(' ');
    if (text.size() <= longest)
        return text;
    return text.left(longest)
           + QCoreApplication::translate("bodyText", "\n\n… cut here. The whole has %1.")
                 .arg(countText(std::ssize(bytes), "byte"));
}

} // namespace weir::ui
