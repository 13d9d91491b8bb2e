#include "core/message/filter/expression.h"
#include "core/message/filter/filter.h"
#include "core/message/filter/iso_time.h"
#include "core/message/typed_text.h"
#include "core/support/text.h"

#include <QUuid>

#include <algorithm>
#include <cmath>
#include <compare>

namespace weir::filter {
namespace {

Operand toOperand(const Value &value)
{
    if (value.isNull())
        return Unknown();
    if (const std::optional<bool> boolean = value.asBoolean())
        return *boolean;
    if (const std::optional<std::int64_t> integer = value.asInteger())
        return *integer;
    if (const std::optional<double> real = value.asReal())
        return *real;
    return value.toText();
}

std::optional<double> asReal(const Operand &operand)
{
    if (const auto *integer = std::get_if<std::int64_t>(&operand))
        return double(*integer);
    const auto *real = std::get_if<double>(&operand);
    return real ? std::optional(*real) : std::nullopt;
}

bool is(const Operand &operand, bool truth)
{
    return operand == Operand(truth);
}

bool isUnknown(const Operand &operand)
{
    return std::holds_alternative<Unknown>(operand);
}

/// Numbers widen. Nothing else converts, so the string 'TRUE' is not the boolean.
Operand compare(Operation operation, const Operand &left, const Operand &right)
{
    std::partial_ordering order = std::partial_ordering::unordered;
    if (left.index() == right.index() && !isUnknown(left))
        order = left <=> right;
    else if (asReal(left) && asReal(right))
        order = *asReal(left) <=> *asReal(right);
    else
        return Unknown();

    switch (operation) {
    case Operation::Equal:
        return std::is_eq(order);
    case Operation::NotEqual:
        return std::is_neq(order);
    case Operation::Less:
        return std::is_lt(order);
    case Operation::LessOrEqual:
        return std::is_lteq(order);
    case Operation::Greater:
        return std::is_gt(order);
    default:
        return std::is_gteq(order);
    }
}

/// `decisive` is the value that settles the result alone: true for OR, false for AND.
Operand combine(bool decisive, const Operand &left, const Operand &right)
{
    if (is(left, decisive) || is(right, decisive))
        return decisive;
    return is(left, !decisive) && is(right, !decisive) ? Operand(!decisive) : Unknown();
}

Result<Operand> integerArithmetic(Operation operation, std::int64_t a, std::int64_t b)
{
    // Unsigned arithmetic wraps on overflow, as the broker's does.
    const auto x = std::uint64_t(a);
    const auto y = std::uint64_t(b);
    switch (operation) {
    case Operation::Add:
        return std::int64_t(x + y);
    case Operation::Subtract:
        return std::int64_t(x - y);
    case Operation::Multiply:
        return std::int64_t(x * y);
    default:
        if (b == 0)
            return fail(ErrorKind::Refused, "The filter divides by zero.");
        if (operation == Operation::Divide)
            return b == -1 ? std::int64_t(0 - x) : a / b;
        return b == -1 ? std::int64_t(0) : a % b;
    }
}

Result<Operand> arithmetic(Operation operation, const Operand &left, const Operand &right)
{
    if (std::holds_alternative<std::int64_t>(left) && std::holds_alternative<std::int64_t>(right))
        return integerArithmetic(operation, std::get<std::int64_t>(left),
                                 std::get<std::int64_t>(right));
    if (operation == Operation::Add && std::holds_alternative<std::string>(left)
        && std::holds_alternative<std::string>(right))
        return std::get<std::string>(left) + std::get<std::string>(right);

    const std::optional<double> a = asReal(left);
    const std::optional<double> b = asReal(right);
    if (!a || !b)
        return Unknown();
    switch (operation) {
    case Operation::Add:
        return *a + *b;
    case Operation::Subtract:
        return *a - *b;
    case Operation::Multiply:
        return *a * *b;
    case Operation::Divide:
        return *a / *b;
    default:
        return std::fmod(*a, *b);
    }
}

/// Goes back only to the latest %, so that no pattern takes exponential time.
bool isLike(const std::u32string &text, const std::u32string &pattern,
            std::optional<char32_t> escape)
{
    std::size_t t = 0;
    std::size_t p = 0;
    std::optional<std::pair<std::size_t, std::size_t>> resume;
    while (t < text.size() || p < pattern.size()) {
        const bool escaped = p + 1 < pattern.size() && pattern[p] == escape;
        const std::size_t at = escaped ? p + 1 : p;
        if (!escaped && p < pattern.size() && pattern[p] == '%') {
            resume = {t, ++p};
        } else if (t < text.size() && p < pattern.size()
                   && (pattern[at] == text[t] || (!escaped && pattern[p] == '_'))) {
            ++t;
            p = at + 1;
        } else if (resume && resume->first < text.size()) {
            t = ++resume->first;
            p = resume->second;
        } else {
            return false;
        }
    }
    return true;
}

Operand like(const std::vector<Operand> &operands)
{
    std::vector<std::u32string> texts;
    for (const Operand &operand : operands) {
        const auto *text = std::get_if<std::string>(&operand);
        if (!text)
            return Unknown();
        texts.push_back(QString::fromStdString(*text).toStdU32String());
    }
    return isLike(texts[0], texts[1], texts.size() > 2 ? std::optional(texts[2][0]) : std::nullopt);
}

Operand isIn(const std::vector<Operand> &operands)
{
    Operand found = false;
    for (std::size_t i = 1; i < operands.size(); ++i)
        found = combine(true, found, compare(Operation::Equal, operands[0], operands[i]));
    return found;
}

Result<Operand> evaluate(const Expression &expression, const Message &message);

Result<std::optional<Value>> lookUp(const Expression &property, const Message &message)
{
    WEIR_ASSIGN(const Operand operand, evaluate(property.operands.front(), message));
    const auto *name = std::get_if<std::string>(&operand);
    if (!name)
        return std::nullopt;
    if (property.operation == Operation::UserProperty)
        return message.property(*name);
    const Value value = systemProperty(message, *name);
    return value.isNull() ? std::nullopt : std::optional(value);
}

/// Text counts only where it is put in order and begins with a date, since ids can look like times.
std::optional<Instant> timeIn(const Value &value, bool takesText)
{
    constexpr std::int64_t ticksBefore1970 = 621'355'968'000'000'000;
    constexpr std::int64_t mostTicks = 3'155'378'976'000'000'000; // The year 10000.
    constexpr Milliseconds reach(mostTicks / 10'000);
    if (const std::optional<Timestamp> time = value.asTime())
        return Instant(std::clamp(time->time_since_epoch(), -reach, reach));
    if (value.kind() == Value::Kind::Text) {
        const std::string text = takesText ? value.toText() : "";
        return text.size() >= 10 && text[4] == '-' && text[7] == '-' ? instantOf(text)
                                                                     : std::nullopt;
    }
    const auto [type, ticks] = TypedText::of(value);
    if (type != "datetime-offset")
        return std::nullopt;
    return Instant(Instant::duration(std::clamp<std::int64_t>(std::stoll(ticks), 0, mostTicks)
                                     - ticksBefore1970));
}

/// If a property in the comparison holds a time, puts each operand's instant in its place.
Result<> takeAsTimes(const Expression &comparison, const Message &message,
                     std::vector<Operand> &operands)
{
    std::vector<std::optional<Instant>> times(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (!comparison.operands[i].isProperty()
            || !std::holds_alternative<std::string>(operands[i]))
            continue;
        WEIR_ASSIGN(const std::optional<Value> value, lookUp(comparison.operands[i], message));
        times[i] = timeIn(value.value_or(Value()), comparison.operation >= Operation::Less);
    }
    if (std::ranges::count(times, std::optional<Instant>()) == std::ssize(times))
        return {};
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const std::string text = toValue(operands[i]).toText();
        if (!times[i] && std::holds_alternative<std::string>(operands[i]))
            times[i] = instantOf(text);
        if (!times[i] && !isUnknown(operands[i]) && !comparison.operands[i].isProperty())
            return fail(
                ErrorKind::BadInput,
                "The filter compares a time with {}. Write it in ISO 8601 and in single quotes: "
                "'2026-01-31', '2026-01-31 14:30' (UTC) or '2026-01-31T14:30:00+02:00'.",
                oneLine(text, 60));
        operands[i] = times[i] ? Operand(times[i]->time_since_epoch().count()) : Unknown();
    }
    return {};
}

/// Stops at a decisive left side, so that `n <> 0 AND 1 / n > 0` is safe.
Result<Operand> connect(const Expression &expression, const Message &message)
{
    const bool decisive = expression.operation == Operation::Or;
    WEIR_ASSIGN(const Operand left, evaluate(expression.operands[0], message));
    if (is(left, decisive))
        return left;
    WEIR_ASSIGN(const Operand right, evaluate(expression.operands[1], message));
    return combine(decisive, left, right);
}

Result<Operand> compute(Operation operation, const std::vector<Operand> &operands)
{
    switch (operation) {
    case Operation::NewId:
        return QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
    case Operation::IsNull:
        return isUnknown(operands[0]);
    case Operation::In:
        return isIn(operands);
    case Operation::Like:
        return like(operands);
    case Operation::Not:
        return std::holds_alternative<bool>(operands[0]) ? Operand(is(operands[0], false))
                                                         : Unknown();
    default:
        if (operation < Operation::Add)
            return compare(operation, operands[0], operands[1]);
        return arithmetic(operation, operands[0], operands[1]);
    }
}

Result<Operand> evaluate(const Expression &expression, const Message &message)
{
    switch (expression.operation) {
    case Operation::Constant:
        return expression.constant;
    case Operation::UserProperty:
    case Operation::SystemProperty: {
        WEIR_ASSIGN(const std::optional<Value> value, lookUp(expression, message));
        return toOperand(value.value_or(Value()));
    }
    case Operation::Exists: {
        WEIR_ASSIGN(const std::optional<Value> value, lookUp(expression.operands[0], message));
        return value.has_value();
    }
    case Operation::And:
    case Operation::Or:
        return connect(expression, message);
    default:
        std::vector<Operand> operands;
        for (const Expression &operand : expression.operands) {
            WEIR_ASSIGN(operands.emplace_back(), evaluate(operand, message));
        }
        if (expression.readsTimes)
            WEIR_TRY(takeAsTimes(expression, message, operands));
        return compute(expression.operation, operands);
    }
}

} // namespace

Result<bool> Filter::selects(const Message &message) const
{
    WEIR_ASSIGN(const Operand result, evaluate(*m_root, message));
    return is(result, true);
}

Value toValue(const Operand &operand)
{
    if (const auto *text = std::get_if<std::string>(&operand))
        return Value::text(*text);
    if (const auto *integer = std::get_if<std::int64_t>(&operand))
        return Value::int64(*integer);
    if (const auto *boolean = std::get_if<bool>(&operand))
        return Value::boolean(*boolean);
    return isUnknown(operand) ? Value() : Value::real(std::get<double>(operand));
}

Result<> Action::applyTo(Message &message) const
{
    for (const auto &[property, value] : m_statements) {
        if (!value) {
            // As everywhere in a rule, the name ignores case.
            for (const Property &present : message.properties()) {
                if (equalIgnoringCase(present.name, property))
                    message.removeProperties({present.name});
            }
            continue;
        }
        WEIR_ASSIGN(const Operand result, evaluate(*value, message));
        message.setProperty(property, toValue(result));
    }
    return {};
}

} // namespace weir::filter
