#include "core/message/filter/expression.h"
#include "core/message/filter/filter.h"

#include <QRegularExpression>

#include <functional>

namespace weir::filter {
namespace {

std::string hintFor(const std::string &name, std::string_view filter)
{
    const std::string fact = fmt::format("None of these messages has a property {}.", name);
    if (isSystemProperty(name))
        return fmt::format("{} Did you mean sys.{}?", fact, name);
    if (filter.find('[' + name + ']') != std::string_view::npos)
        return fact;
    const QRegularExpression wholeWord(
        QString(R"((?<![\w'"-])(?:\w+-)*%1(?:-\w+)*(?![\w'"]))")
            .arg(QRegularExpression::escape(QString::fromStdString(name))),
        QRegularExpression::UseUnicodePropertiesOption);
    const std::string word = wholeWord.match(QString::fromUtf8(filter)).captured().toStdString();
    if (word.find('-') != std::string::npos)
        return fmt::format("{} is read as a subtraction. For a property of that name, write [{}].",
                           word, word);
    return fmt::format("{} If it is meant as text, put it in single quotes: '{}'.", fact, name);
}

bool isComparison(Operation operation)
{
    return operation == Operation::In
           || (operation >= Operation::Equal && operation <= Operation::GreaterOrEqual);
}

/// Each node of the tree.
void visit(Expression &expression, const std::function<void(Expression &)> &visitor)
{
    for (Expression &operand : expression.operands)
        visit(operand, visitor);
    visitor(expression);
}

} // namespace

Result<Filter> Filter::parseSearch(std::string_view text)
{
    WEIR_ASSIGN(Filter search, parse(text));
    // It has the bus's own times, so a mistake in comparing one shows before any message is read.
    Message specimen;
    for (const char *name : {"x-opt-enqueued-time", "x-opt-scheduled-enqueue-time"})
        specimen.setAnnotation(name, Value::time({}));

    Expression root = *search.m_root;
    std::optional<Error> mistake;
    visit(root, [&](Expression &node) {
        node.readsTimes = isComparison(node.operation);
        if (node.readsTimes) {
            // It borrows the node, since a copy of each would take quadratic time.
            const Result<bool> trial = Filter({search.m_root, &node}).selects(specimen);
            if (!trial && trial.error().kind == ErrorKind::BadInput)
                mistake = trial.error();
        } else if (node.operation == Operation::UserProperty) {
            if (const auto *name = std::get_if<std::string>(&node.operands.front().constant))
                search.m_names.push_back({*name, hintFor(*name, text)});
        }
    });
    if (mistake)
        return Failure(*mistake);
    search.m_root = std::make_shared<const Expression>(std::move(root));
    return search;
}

} // namespace weir::filter
