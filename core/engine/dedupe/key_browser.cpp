#include "core/engine/dedupe/key_browser.h"

namespace weir::dedupe {

Result<KeptDigests> KeySource::digestsOfKept(const std::vector<KeyRecord> &records,
                                             const Comparison &comparison, std::uint64_t seed)
{
    KeptDigests digests(records.size());
    for (std::size_t i = 0; i < records.size(); ++i) {
        WEIR_ASSIGN(auto kept, contentOf(records[i]));
        if (kept)
            digests[i] = {kept->changed, comparison.digestOf({std::move(kept->body)}, seed)};
    }
    return digests;
}

} // namespace weir::dedupe
