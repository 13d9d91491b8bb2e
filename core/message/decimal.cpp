#include "core/message/decimal.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <vector>

namespace weir::encoding {
namespace {

/// The first word has the sign, the exponent and the top of the coefficient. A coefficient too
/// large for that is marked by 11 after the sign, and its own leading 100 is left out.
struct DecimalFormat
{
    codes::Code code;
    std::size_t words;
    int exponentBits;
    int bias;
    int digits;

    int coefficientBitsInTop(bool isLarge) const { return 31 - exponentBits - (isLarge ? 2 : 0); }
    /// Any above stands for infinity or NaN.
    int largestExponent() const { return (3 << (exponentBits - 2)) - 1; }
};

constexpr quint32 signBit = 1U << 31;
constexpr quint32 largeMark = 3U << 29;

const DecimalFormat *decimalFormatOf(codes::Code code)
{
    static constexpr std::array<DecimalFormat, 3> formats{{{codes::Decimal32, 1, 8, 101, 7},
                                                           {codes::Decimal64, 2, 10, 398, 16},
                                                           {codes::Decimal128, 4, 14, 6176, 34}}};
    const auto found = std::ranges::find(formats, code, &DecimalFormat::code);
    return found == formats.end() ? nullptr : &*found;
}

std::string digitsOf(std::vector<quint32> words)
{
    std::string digits;
    do {
        quint64 rest = 0;
        for (quint32 &word : words) {
            rest = rest << 32 | word;
            word = quint32(rest / 10);
            rest %= 10;
        }
        digits.insert(digits.begin(), char('0' + rest));
    } while (std::ranges::max(words) > 0);
    return digits;
}

std::vector<quint32> wordsOf(const QString &digits, std::size_t count)
{
    std::vector<quint32> words(count);
    for (const QChar digit : digits) {
        auto carry = quint64(digit.digitValue());
        for (std::size_t i = count; i-- > 0; carry >>= 32) {
            carry += quint64(words[i]) * 10;
            words[i] = quint32(carry);
        }
    }
    return words;
}

std::string scaled(std::string digits, int exponent)
{
    constexpr int mostPlaces = 40;
    if (exponent == 0)
        return digits;
    if (exponent > 0 || exponent < -mostPlaces)
        return digits + 'E' + std::to_string(exponent);
    const auto places = std::size_t(-exponent);
    digits.insert(0, std::max(places + 1, digits.size()) - digits.size(), '0');
    return digits.insert(digits.size() - places, 1, '.');
}

} // namespace

std::optional<std::string> decimalText(std::string_view encoded)
{
    const DecimalFormat *format =
        encoded.empty() ? nullptr : decimalFormatOf(codes::Code(encoded.front()));
    if (!format || encoded.size() != 1 + 4 * format->words)
        return std::nullopt;
    std::vector<quint32> words(format->words);
    qFromBigEndian<quint32>(&encoded[1], qsizetype(words.size()), words.data());
    const quint32 top = words.front();
    const bool isLarge = (top & largeMark) == largeMark;
    const int bits = format->coefficientBitsInTop(isLarge);
    const int exponent = int(top >> bits) & ((1 << format->exponentBits) - 1);
    words.front() = (top & ((1U << bits) - 1)) | (isLarge ? 4U << bits : 0);
    const std::string digits = digitsOf(words);
    if (exponent > format->largestExponent() || std::ssize(digits) > format->digits)
        return std::nullopt;
    return (top & signBit ? "-" : "") + scaled(digits, exponent - format->bias);
}

std::optional<std::string> encodedDecimal(codes::Code code, std::string_view text)
{
    static const QRegularExpression form(R"(\A(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d{1,4}))?\z)");
    static const QRegularExpression leadingZeros("^0+");
    const DecimalFormat *format = decimalFormatOf(code);
    const QRegularExpressionMatch parts = form.match(QString::fromUtf8(text));
    if (!format || !parts.hasMatch())
        return std::nullopt;
    const QString digits = parts.captured(2).append(parts.captured(3)).remove(leadingZeros);
    const qsizetype exponent = format->bias + parts.captured(4).toInt() - parts.capturedLength(3);
    if (digits.size() > format->digits || exponent < 0 || exponent > format->largestExponent())
        return std::nullopt;
    std::vector<quint32> words = wordsOf(digits, format->words);
    const bool isLarge = words.front() >> format->coefficientBitsInTop(false) != 0;
    const int bits = format->coefficientBitsInTop(isLarge);
    words.front() = (parts.capturedLength(1) > 0 ? signBit : 0) | (isLarge ? largeMark : 0)
                    | quint32(exponent) << bits | (words.front() & ((1U << bits) - 1));
    std::string encoded(1 + 4 * words.size(), char(code));
    qToBigEndian<quint32>(words.data(), qsizetype(words.size()), &encoded[1]);
    return encoded;
}

} // namespace weir::encoding
