#include "core/message/filter/lexer.h"

#include <array>

namespace weir::filter {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isLetter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

class Lexer
{
public:
    explicit Lexer(std::string_view text) : m_text(text) {}

    Result<Token> next()
    {
        skipWhile([](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
        m_start = m_at;
        if (m_at == m_text.size())
            return scanned(Token::Kind::End);
        if (isLetter(peek())) {
            skipWhile([](char c) { return isLetter(c) || isDigit(c); });
            return scanned(Token::Kind::Word);
        }
        if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1))))
            return number();
        if (peek() == '\'')
            return quoted(Token::Kind::String, '\'');
        if (peek() == '"' || peek() == '[')
            return quoted(Token::Kind::QuotedName, peek() == '[' ? ']' : '"');
        return sign();
    }

private:
    char peek(std::size_t ahead = 0) const
    {
        return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : '\0';
    }

    void skipWhile(bool (*matches)(char))
    {
        while (matches(peek()))
            ++m_at;
    }

    Token scanned(Token::Kind kind) const
    {
        return {kind, std::string(m_text.substr(m_start, m_at - m_start)), m_start + 1};
    }

    Token number()
    {
        skipWhile([](char c) { return isDigit(c) || c == '.'; });
        if (peek() == 'e' || peek() == 'E') {
            m_at += peek(1) == '+' || peek(1) == '-' ? 2 : 1;
            skipWhile(isDigit);
        }
        return scanned(Token::Kind::Number);
    }

    /// A doubled closing character stands for itself.
    Result<Token> quoted(Token::Kind kind, char closing)
    {
        std::string content;
        for (++m_at; m_at < m_text.size(); ++m_at) {
            if (peek() == closing) {
                ++m_at;
                if (peek() != closing)
                    return Token{kind, content, m_start + 1};
            }
            content += peek();
        }
        return errorAt(m_start + 1, fmt::format("the closing {} is missing", closing));
    }

    Result<Token> sign()
    {
        constexpr std::array<std::string_view, 17> signs = {"<>", "!=", "<=", ">=", "=", "<",
                                                            ">",  "+",  "-",  "*",  "/", "%",
                                                            "(",  ")",  ",",  ".",  ";"};
        for (const std::string_view candidate : signs) {
            if (m_text.substr(m_at).starts_with(candidate)) {
                m_at += candidate.size();
                return scanned(Token::Kind::Sign);
            }
        }
        return errorAt(m_start + 1, fmt::format("'{}' has no meaning here", peek()));
    }

    std::string_view m_text;
    std::size_t m_start = 0;
    std::size_t m_at = 0;
};

} // namespace

Result<std::vector<Token>> tokenize(std::string_view text)
{
    Lexer lexer(text);
    std::vector<Token> tokens;
    do {
        WEIR_ASSIGN(tokens.emplace_back(), lexer.next());
    } while (tokens.back().kind != Token::Kind::End);
    return tokens;
}

Failure errorAt(std::size_t column, std::string_view problem)
{
    return fail(ErrorKind::BadInput, "at column {}, {}", column, problem);
}

} // namespace weir::filter
