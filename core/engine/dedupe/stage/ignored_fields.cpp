#include "core/engine/dedupe/stage/ignored_fields.h"

#include "core/support/text.h"

namespace weir::engine {

Digest IgnoredFields::digestOf(const Message::Body &body, std::uint64_t seed)
{
    if (m_firstBody.empty() && !m_matched.empty())
        m_firstBody = body.bytes;
    m_hasNews = true;
    return m_comparison.digestOf(body, seed, &m_matched);
}

void IgnoredFields::report(StageContext &context)
{
    if (!std::exchange(m_hasNews, false))
        return;
    for (std::size_t i = 0; i < m_matched.size(); ++i) {
        std::string pointer;
        for (const std::string &step : m_comparison.ignored()[i])
            pointer += json::pointerStep(step);
        std::string text;
        if (!m_matched[i]) {
            text = fmt::format("'{}' is to be ignored, but no message so far has had that field.",
                               oneLine(pointer, 200));
            for (const std::string &field :
                 json::fieldsIn(json::parse(m_firstBody).value_or(json::Node()))) {
                if (equalIgnoringCase(field, pointer))
                    text += fmt::format(" Did you mean '{}'?", oneLine(field, 200));
            }
        }
        context.warn("ignore " + pointer, text);
    }
}

} // namespace weir::engine
