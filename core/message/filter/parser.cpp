#include "core/message/filter/expression.h"
#include "core/message/filter/filter.h"
#include "core/message/filter/lexer.h"
#include "core/support/text.h"

#include <algorithm>
#include <charconv>

namespace weir::filter {
namespace {

using Operators = std::initializer_list<std::pair<std::string_view, Operation>>;

template<typename... Operands>
Expression apply(Operation operation, Operands &&...operands)
{
    Expression expression{operation};
    (expression.operands.push_back(std::forward<Operands>(operands)), ...);
    return expression;
}

Expression constant(Operand value)
{
    return {.constant = std::move(value)};
}

template<typename Number>
Result<Expression> numberFrom(const Token &token)
{
    Number number{};
    const char *end = token.text.data() + token.text.size();
    const std::from_chars_result read = std::from_chars(token.text.data(), end, number);
    if (read.ec != std::errc() || read.ptr != end)
        return errorAt(token.column, fmt::format("{} is not a number within range", token.text));
    return constant(number);
}

/// Recursive descent; each method reads one level of precedence, loosest first.
class Parser
{
public:
    explicit Parser(std::vector<Token> tokens) : m_tokens(std::move(tokens)) {}

    Result<Expression> wholeFilter()
    {
        WEIR_ASSIGN(Expression filter, disjunction());
        if (current().kind != Token::Kind::End)
            return expected("AND, OR or the end");
        const bool isCondition =
            (filter.operation >= Operation::Exists && filter.operation < Operation::Add)
            || filter.isProperty() || std::holds_alternative<bool>(filter.constant);
        if (!isCondition)
            return expected("a comparison");
        return filter;
    }

    /// Gives each statement's property, and its value unless it is removed.
    template<typename Add>
    Result<> wholeAction(Add add)
    {
        while (current().kind != Token::Kind::End) {
            const bool sets = take("SET");
            if (!sets)
                WEIR_TRY(expect("REMOVE"));
            const std::size_t column = current().column;
            WEIR_ASSIGN(const Expression target, property());
            const auto *name = std::get_if<std::string>(&target.operands.front().constant);
            if (!name || target.operation != Operation::UserProperty)
                return errorAt(column, "an action can change only an application property");
            std::shared_ptr<const Expression> value;
            if (sets) {
                WEIR_TRY(expect("="));
                WEIR_ASSIGN(Expression expression, sum());
                value = std::make_shared<const Expression>(std::move(expression));
            }
            add(*name, std::move(value));
            take(";");
        }
        return {};
    }

private:
    using Level = Result<Expression> (Parser::*)();

    Result<Expression> disjunction()
    {
        return chain(&Parser::conjunction, {{"OR", Operation::Or}});
    }
    Result<Expression> conjunction() { return chain(&Parser::negation, {{"AND", Operation::And}}); }

    Result<Expression> negation()
    {
        if (!take("NOT"))
            return predicate();
        WEIR_ASSIGN(Expression operand, nested(&Parser::negation));
        return apply(Operation::Not, std::move(operand));
    }

    Result<Expression> predicate()
    {
        WEIR_ASSIGN(Expression left, sum());
        const std::optional<Operation> comparison = takeOneOf({{"=", Operation::Equal},
                                                               {"<>", Operation::NotEqual},
                                                               {"!=", Operation::NotEqual},
                                                               {"<", Operation::Less},
                                                               {"<=", Operation::LessOrEqual},
                                                               {">", Operation::Greater},
                                                               {">=", Operation::GreaterOrEqual}});
        if (comparison) {
            WEIR_ASSIGN(Expression right, sum());
            return apply(*comparison, std::move(left), std::move(right));
        }

        const bool isNullTest = take("IS");
        const bool negated = take("NOT");
        if (isNullTest) {
            WEIR_TRY(expect("NULL"));
            left = apply(Operation::IsNull, std::move(left));
        } else if (take("IN")) {
            WEIR_ASSIGN(left, membership(std::move(left)));
        } else if (take("LIKE")) {
            WEIR_ASSIGN(left, likeness(std::move(left)));
        } else if (negated) {
            return expected("IN or LIKE");
        }
        return negated ? apply(Operation::Not, std::move(left)) : std::move(left);
    }

    Result<Expression> membership(Expression candidate)
    {
        Expression in = apply(Operation::In, std::move(candidate));
        WEIR_TRY(expect("("));
        do {
            WEIR_ASSIGN(in.operands.emplace_back(), nested(&Parser::sum));
        } while (take(","));
        WEIR_TRY(expect(")"));
        return in;
    }

    Result<Expression> likeness(Expression text)
    {
        Expression like = apply(Operation::Like, std::move(text));
        WEIR_ASSIGN(like.operands.emplace_back(), sum());
        if (take("ESCAPE")) {
            if (current().kind != Token::Kind::String || current().text.size() != 1)
                return expected("one character in quotes");
            like.operands.push_back(constant(advance().text));
        }
        return like;
    }

    Result<Expression> sum()
    {
        return chain(&Parser::product, {{"+", Operation::Add}, {"-", Operation::Subtract}});
    }

    Result<Expression> product()
    {
        return chain(
            &Parser::signedTerm,
            {{"*", Operation::Multiply}, {"/", Operation::Divide}, {"%", Operation::Remainder}});
    }

    Result<Expression> signedTerm()
    {
        const auto sign = takeOneOf({{"+", Operation::Add}, {"-", Operation::Subtract}});
        if (!sign)
            return term();
        WEIR_ASSIGN(Expression operand, nested(&Parser::signedTerm));
        return apply(*sign, constant(std::int64_t(0)), std::move(operand));
    }

    Result<Expression> term()
    {
        if (current().kind == Token::Kind::String)
            return constant(advance().text);
        if (current().kind == Token::Kind::Number) {
            const bool isInteger = current().text.find_first_of(".eE") == std::string::npos;
            return isInteger ? numberFrom<std::int64_t>(advance()) : numberFrom<double>(advance());
        }
        if (take("TRUE"))
            return constant(true);
        if (take("FALSE"))
            return constant(false);
        if (take("NULL"))
            return constant(Unknown());
        if (take("("))
            return closed(nested(&Parser::disjunction));
        if (take("EXISTS", "(")) {
            WEIR_ASSIGN(Expression tested, closed(property()));
            return apply(Operation::Exists, std::move(tested));
        }
        if (take("newid", "("))
            return closed(apply(Operation::NewId));
        return property();
    }

    Result<Expression> property()
    {
        if (take("property", "(") || take("p", "(")) {
            WEIR_ASSIGN(Expression computedName, closed(nested(&Parser::sum)));
            return apply(Operation::UserProperty, std::move(computedName));
        }
        const bool isSystem = take("sys", ".");
        const bool isScoped = isSystem || take("user", ".");
        const bool isName = current().kind == Token::Kind::QuotedName
                            || (current().kind == Token::Kind::Word && (isScoped || !atKeyword()));
        if (!isName)
            return expected("a property or a value");
        const Token &name = advance();
        if (isSystem && !isSystemProperty(name.text))
            return errorAt(name.column, fmt::format("there is no property sys.{}", name.text));
        return apply(isSystem ? Operation::SystemProperty : Operation::UserProperty,
                     constant(name.text));
    }

    Result<Expression> chain(Level operand, Operators operators)
    {
        WEIR_ASSIGN(Expression left, (this->*operand)());
        while (const std::optional<Operation> operation = takeOneOf(operators)) {
            WEIR_ASSIGN(Expression right, (this->*operand)());
            left = apply(*operation, std::move(left), std::move(right));
        }
        return left;
    }

    Result<Expression> nested(Level level)
    {
        if (++m_nesting > maxNesting)
            return errorAt(current().column,
                           fmt::format("the filter is nested deeper than {} levels", maxNesting));
        Result<Expression> expression = (this->*level)();
        --m_nesting;
        return expression;
    }

    Result<Expression> closed(Result<Expression> expression)
    {
        WEIR_TRY(expression);
        WEIR_TRY(expect(")"));
        return expression;
    }

    const Token &current() const { return m_tokens[m_next]; }
    const Token &advance() { return m_tokens[m_next++]; }

    static bool spells(const Token &token, std::string_view text)
    {
        return (token.kind == Token::Kind::Word || token.kind == Token::Kind::Sign)
               && equalIgnoringCase(token.text, text);
    }

    bool atKeyword() const
    {
        const auto keywords = {"AND", "OR", "NOT", "IS", "IN", "LIKE", "ESCAPE", "EXISTS"};
        return std::ranges::any_of(keywords,
                                   [this](const char *word) { return spells(current(), word); });
    }

    bool take(std::string_view first, std::string_view second = {})
    {
        if (!spells(current(), first) || (!second.empty() && !spells(m_tokens[m_next + 1], second)))
            return false;
        m_next += second.empty() ? 1 : 2;
        return true;
    }

    std::optional<Operation> takeOneOf(Operators operators)
    {
        for (const auto &[text, operation] : operators) {
            if (take(text))
                return operation;
        }
        return std::nullopt;
    }

    Result<> expect(std::string_view text) { return take(text) ? Result<>() : expected(text); }

    Failure expected(std::string_view what) const
    {
        const std::string found = current().kind == Token::Kind::End
                                      ? "the filter ends"
                                      : fmt::format("found '{}'", oneLine(current().text, 40));
        return errorAt(current().column, fmt::format("expected {} but {}", what, found));
    }

    std::vector<Token> m_tokens;
    std::size_t m_next = 0;
    int m_nesting = 0;
};

} // namespace

Result<Filter> Filter::parse(std::string_view text)
{
    if (text.size() > maxLength)
        return errorAt(maxLength, fmt::format("the filter is longer than {} bytes", maxLength));
    WEIR_ASSIGN(std::vector<Token> tokens, tokenize(text));
    WEIR_ASSIGN(Expression root, Parser(std::move(tokens)).wholeFilter());
    return Filter(std::make_shared<const Expression>(std::move(root)));
}

Result<Action> Action::parse(std::string_view text)
{
    if (text.size() > maxLength)
        return errorAt(maxLength, fmt::format("the action is longer than {} bytes", maxLength));
    WEIR_ASSIGN(std::vector<Token> tokens, tokenize(text));
    Action action;
    WEIR_TRY(Parser(std::move(tokens)).wholeAction([&action](const std::string &name, auto value) {
        action.m_statements.push_back({name, std::move(value)});
    }));
    return action;
}

} // namespace weir::filter
