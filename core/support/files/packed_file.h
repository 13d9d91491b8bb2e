#pragma once

#include "core/support/files/byte_source.h"

#include <vector>

namespace weir::files {

/// `Compound` is the container of old Office files, and of new ones that have a password.
enum class Packing { None, Gzip, Xz, Zip, Tar, Compound };

Packing packingOf(std::string_view firstBytes);
Result<Packing> packingOfFile(const std::string &path);

/// Unpacks gzip and xz, and gives any other file as it is.
Result<std::unique_ptr<ByteSource>> openStream(const std::string &path, Packing packing);

/// In UTF-8. Folders and links have an empty name.
Result<std::vector<std::string>> zipEntries(const std::string &path);
Result<std::unique_ptr<ByteSource>> openZipEntry(const std::string &path, std::size_t index);
/// The entry that has the data: the only one beside litter and notes, or else `wanted`.
Result<std::size_t> dataEntry(const std::string &path, const std::vector<std::string> &entries,
                              const std::string &wanted);

/// Fails if a file unpacks to more than real data does.
Result<> checkInflation(const std::string &path, std::int64_t packed, std::int64_t unpacked);

/// "'a', 'b'", kept short enough for an error message.
std::string quotedNames(const std::vector<std::string> &names);

} // namespace weir::files
