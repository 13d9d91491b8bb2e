#include "core/bus/dialect/entity.h"

#include "core/support/text.h"

#include <QString>

namespace weir::dialect {

std::string nameOf(Availability availability)
{
    return availabilityNames.at(std::size_t(availability));
}

Rule Rule::correlating(std::string name, Properties equalities)
{
    const auto doubled = [](const std::string &text, const QString &mark) {
        return QString::fromStdString(text).replace(mark, mark + mark).toStdString();
    };
    std::vector<std::string> tests;
    for (const auto &[property, value] : equalities) {
        const bool isBare = value.asReal() || value.asBoolean();
        tests.push_back(fmt::format(
            "{} = {}", property.starts_with("sys.") ? property : '[' + doubled(property, "]") + ']',
            isBare ? value.toText() : '\'' + doubled(value.toText(), "'") + '\''));
    }
    return {
        std::move(name), tests.empty() ? "1=1" : joined(tests, " AND "), {}, std::move(equalities)};
}

} // namespace weir::dialect
