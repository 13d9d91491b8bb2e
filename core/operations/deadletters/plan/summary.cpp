#include "core/operations/deadletters/plan/summary.h"

#include "core/operations/deadletters/plan/copy.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

Summary summaryOf(const Message &letter)
{
    constexpr std::size_t longest = 400;
    const dialect::Position position = positionOf(letter);
    std::string name = labelOf(letter);
    if (name.empty())
        name = letter.field(Message::Field::MessageId).toText();
    return {position.sequence,
            fromUnixMs(position.enqueuedMs),
            oneLine(name, longest),
            oneLine(reasonOf(letter), longest),
            oneLine(descriptionOf(letter), longest),
            !dialect::isActive(letter),
            false,
            letter.property(replayCountProperty).value_or(Value()).asInteger().value_or(0)};
}

} // namespace

Result<std::vector<Summary>> summarize(const Cache &cache, Supersession &supersession,
                                       std::span<const std::int64_t> sequences)
{
    constexpr std::size_t batchBytes = 8 << 20;
    std::vector<Summary> summaries;
    std::vector<Message> batch;
    std::size_t bytes = 0;
    const auto flush = [&] {
        const std::vector<Standing> standings =
            supersession.checkAll(batch).value_or(std::vector(batch.size(), Standing::Unknown));
        for (std::size_t i = 0; i < batch.size(); ++i)
            summaries.emplace_back(summaryOf(batch[i])).isSuperseded =
                standings[i] == Standing::Superseded;
        batch.clear();
        bytes = 0;
    };
    WEIR_TRY(cache.read(sequences, [&](Message &letter) {
        bytes += batch.emplace_back(std::move(letter)).size();
        if (bytes >= batchBytes)
            flush();
        return Result<>();
    }));
    flush();
    return summaries;
}

} // namespace weir::deadletters
