#pragma once

#include "core/engine/dedupe/ledger/ledger.h"

#include <span>

// The ledger's blobs: whole numbers in groups of seven bits, and texts after their lengths.
namespace weir::ledger {

/// An entry that borrows its texts, so that recording copies each only once.
struct EntryView
{
    Timestamp time;
    std::string_view key;
    Change change = Change::New;
    std::span<const json::Difference> fields;
    const std::string *body = nullptr;
};

/// Shortens what is too long, so that any entry fits an answer to a desk.
void packEntry(std::string &chunk, const EntryView &entry);
/// Takes the first entry off any bytes. Empty at their end, or if they are malformed.
std::optional<Entry> unpackEntry(std::string_view &chunk);

std::string packFields(const std::vector<FieldCount> &fields);
std::vector<FieldCount> unpackFields(std::string_view bytes);

constexpr std::size_t longestPointer = 500;
constexpr std::size_t longestBody = 16 << 10;

} // namespace weir::ledger
