#pragma once

#include "core/support/files/record_options.h"
#include "core/support/files/text_reader.h"
#include "core/support/json/pointer.h"

namespace weir::files {

/// White space, or a byte of what joined files leave behind: a byte-order mark or Ctrl+Z.
bool isBetweenValues(char character);

/// Follows a JSON value of any size, and keeps it with only the first item of each array.
class JsonOutline
{
public:
    explicit JsonOutline(std::size_t maxBytes) : m_maxBytes(maxBytes) {}

    Result<> add(char character);
    /// Whether the last character opened the array at that place.
    bool hasJustOpened(const json::Pointer &array) const;
    bool isOpen() const { return !m_levels.empty(); }
    bool isComplete() const { return m_levels.empty() && !m_text.empty(); }
    /// What is complete. The next value may follow.
    Result<json::Node> take();

private:
    struct Level
    {
        bool isArray = false;
        bool expectsName = true;
        std::int64_t index = 0;
        std::string name; ///< As it is spelt, with its quotes.
    };

    void addStructure(char character);

    std::size_t m_maxBytes;
    std::vector<Level> m_levels;
    std::string m_text;
    std::size_t m_skippedDepth = 0; ///< Of the array whose later items are passing, or 0.
    bool m_inString = false;
    bool m_escaped = false;
    bool m_openedArray = false;
};

/// Pointers to the arrays that start with an object, apart from those inside other arrays.
std::vector<std::string> arraysOfObjects(const json::Node &wrapper);

struct RecordsPlace
{
    json::Pointer array; ///< Empty if the records have no wrapper.
    std::vector<std::string> notes;
    std::string doubt;
};

/// Where the options say, or else the only array of objects in a lone object that lacks the key.
/// Uses up the reader.
Result<RecordsPlace> findRecords(TextReader &reader, const RecordOptions &options,
                                 std::size_t maxBytes);

} // namespace weir::files
