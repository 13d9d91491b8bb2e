#include "core/support/digest.h"

#include <QRandomGenerator>
#include <xxhash.h>

#include <cstring>
#include <vector>

namespace weir {

Digest Digest::of(std::string_view data, std::uint64_t seed)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_withSeed(data.data(), data.size(), seed));
    Digest digest;
    std::memcpy(digest.bytes.data(), canonical.digest, digest.bytes.size());
    return digest;
}

Digest Digest::fromBytes(std::string_view stored)
{
    Digest digest;
    stored.copy(digest.bytes.data(), digest.bytes.size());
    return digest;
}

std::string randomBytes(std::size_t count)
{
    std::vector<quint32> words(count / sizeof(quint32) + 1);
    QRandomGenerator::system()->fillRange(words.data(), qsizetype(words.size()));
    return {reinterpret_cast<const char *>(words.data()), count};
}

} // namespace weir
