#include "core/message/filter/expression.h"
#include "core/message/filter/filter.h"

#include <algorithm>

namespace weir::filter {
namespace {

using Alternatives = std::vector<Properties>;

constexpr std::size_t maxAlternatives = 256;

Failure inexpressible(const Expression &expression)
{
    const auto name = [&expression] {
        switch (expression.operation) {
        case Operation::SystemProperty:
            return "a sys. property";
        case Operation::Exists:
            return "EXISTS";
        case Operation::IsNull:
            return "IS NULL";
        case Operation::Like:
            return "LIKE";
        case Operation::Not:
            return "NOT";
        case Operation::NotEqual:
            return "<>";
        case Operation::Less:
        case Operation::LessOrEqual:
        case Operation::Greater:
        case Operation::GreaterOrEqual:
            return "< or >";
        default:
            return expression.operation >= Operation::Add
                       ? "arithmetic"
                       : "a test that does not compare a property with a constant";
        }
    };
    return fail(ErrorKind::BadInput, "{}", name());
}

Result<Alternatives> equality(const Expression &property, const Expression &constant)
{
    if (property.operation == Operation::Constant && constant.operation != Operation::Constant)
        return equality(constant, property);
    if (constant.operation != Operation::Constant || toValue(constant.constant).isNull())
        return inexpressible(constant);
    if (property.operation == Operation::Constant)
        return Alternatives(property.constant == constant.constant ? 1 : 0);
    const auto *name = property.operation == Operation::UserProperty
                           ? std::get_if<std::string>(&property.operands.front().constant)
                           : nullptr;
    if (!name)
        return inexpressible(property);
    return Alternatives{{{*name, toValue(constant.constant)}}};
}

Alternatives both(const Alternatives &left, const Alternatives &right)
{
    Alternatives combined;
    for (const Properties &first : left) {
        for (Properties merged : right) {
            const bool agrees = std::ranges::all_of(first, [&merged](const Property &test) {
                const Value other = valueIn(merged, test.name);
                if (other.isNull())
                    merged.push_back(test);
                return other.isNull() || other == test.value;
            });
            if (agrees)
                combined.push_back(std::move(merged));
        }
    }
    return combined;
}

Result<Alternatives> alternativesOf(const Expression &expression)
{
    const std::vector<Expression> &operands = expression.operands;
    Alternatives all;
    if (expression.operation == Operation::Equal || expression.operation == Operation::In) {
        for (std::size_t i = 1; i < operands.size(); ++i) {
            WEIR_ASSIGN(const Alternatives one, equality(operands[0], operands[i]));
            all.insert(all.end(), one.begin(), one.end());
        }
    } else if (expression.operation == Operation::And || expression.operation == Operation::Or) {
        WEIR_ASSIGN(all, alternativesOf(operands[0]));
        WEIR_ASSIGN(const Alternatives right, alternativesOf(operands[1]));
        if (expression.operation == Operation::And)
            all = both(all, right);
        else
            all.insert(all.end(), right.begin(), right.end());
    } else {
        return inexpressible(expression);
    }
    if (all.size() > maxAlternatives)
        return fail(ErrorKind::BadInput, "more than {} alternatives", maxAlternatives);
    return all;
}

} // namespace

Result<Alternatives> Filter::asEqualities() const
{
    return alternativesOf(*m_root);
}

} // namespace weir::filter
