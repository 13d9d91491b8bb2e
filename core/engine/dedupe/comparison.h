#pragma once

#include "core/message/message.h"
#include "core/project/project.h"
#include "core/support/digest.h"
#include "core/support/json/difference.h"
#include "core/support/json/pointer.h"

namespace weir::dedupe {

/// What "the same content" means for one stage.
class Comparison
{
public:
    explicit Comparison(const project::DedupeSettings &settings);

    /// The same for settings that compare alike. When it changes, stored digests mean nothing.
    const std::string &signature() const { return m_signature; }
    const std::vector<json::Pointer> &ignored() const { return m_ignored; }
    /// It sets the places in `matched` of those of `ignored` that the body has.
    Digest digestOf(const Message::Body &body, std::uint64_t seed,
                    std::vector<bool> *matched = nullptr) const;

    /// The values that differ, ignored ones left out. Empty unless both bodies are JSON.
    std::optional<std::vector<json::Difference>> differences(std::string_view before,
                                                             std::string_view after) const;

private:
    std::optional<json::Node> relevantPart(std::string_view body,
                                           std::vector<bool> *matched = nullptr) const;

    bool m_asJson;
    std::vector<json::Pointer> m_ignored;
    std::string m_signature;
};

} // namespace weir::dedupe
