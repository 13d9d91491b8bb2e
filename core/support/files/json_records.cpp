#include "core/support/files/json_records.h"

#include "core/support/files/key_field.h"
#include "core/support/json/node.h"

#include <algorithm>
#include <utility>

namespace weir::files {
namespace {

/// Finds where each record ends, so that a file of any size is parsed one record at a time.
class Splitter
{
public:
    Splitter(TextReader &reader, std::size_t maxBytes, ObjectVisitor visit,
             json::Pointer array = {})
        : m_reader(reader), m_maxBytes(maxBytes), m_visit(std::move(visit)),
          m_array(std::move(array)), m_outline(maxBytes)
    {}

    Result<> run()
    {
        for (;;) {
            WEIR_ASSIGN(const std::string text, m_reader.read());
            if (text.empty())
                return finish();
            WEIR_TRY(add(text));
        }
    }

private:
    enum class Place { Start, AfterLine, ArrayStart, AfterItem, AfterComma, End };

    Result<> add(std::string_view text)
    {
        for (const char character : text) {
            const bool isAround = !m_array.empty() && m_place == Place::Start;
            WEIR_TRY(m_depth > 0 ? addInside(character)
                     : isAround  ? addAround(character)
                                 : addBetween(character));
            m_location.advance(character);
        }
        return {};
    }

    Result<> finish() const
    {
        if (m_depth > 0)
            return error(m_recordStart.line,
                         "this record is not closed; a brace or a quote is missing.");
        if (m_place != Place::Start && m_place != Place::AfterLine && m_place != Place::End)
            return error(m_location.line, "the file ends before its array is closed.");
        if (m_outline.isOpen())
            return error(m_location.line,
                         "the file ends before the object around its records is closed.");
        return {};
    }

    Failure error(std::int64_t line, std::string_view problem) const
    {
        return errorAt(m_reader.path(), line, problem);
    }

    Result<> addAround(char character)
    {
        if (const Result<> added = m_outline.add(character); !added)
            return error(m_location.line, added.error().message);
        if (m_outline.hasJustOpened(m_array)) {
            m_place = Place::ArrayStart;
            m_hasArray = true;
        }
        if (!m_outline.isComplete())
            return {};
        const Result<json::Node> wrapper = m_outline.take();
        if (!wrapper)
            return error(m_location.line, "the text around the records is not valid JSON.");
        if (!std::exchange(m_hasArray, false))
            return error(m_location.line,
                         fmt::format("what ends here has no array where --records points. Its "
                                     "arrays of objects are: {}.",
                                     listOfNames(arraysOfObjects(*wrapper))));
        return {};
    }

    Result<> addBetween(char character)
    {
        using enum Place;
        if (isBetweenValues(character))
            return {};
        if (character == '[' && m_place == Start) {
            m_place = ArrayStart;
        } else if (character == ']' && (m_place == ArrayStart || m_place == AfterItem)) {
            m_place = m_array.empty() ? End : Start;
            if (!m_array.empty())
                return addAround(character);
        } else if (character == ',' && m_place == AfterItem) {
            m_place = AfterComma;
        } else if (m_place == AfterItem || m_place == End) {
            return error(m_location.line, m_place == End
                                              ? "there is text after the end of the array."
                                              : "a comma or the end of the array is missing.");
        } else if (character != '{') {
            return error(m_location.line, "a record must be a JSON object, in braces.");
        } else {
            m_place = m_place == Start || m_place == AfterLine ? AfterLine : AfterItem;
            m_recordStart = m_location;
            m_record = '{';
            m_escapeBytes = 0;
            m_depth = 1;
        }
        return {};
    }

    Result<> addInside(char character)
    {
        m_record += character;
        if (m_escaped)
            m_escapeBytes += character == 'u' ? 5 : 1;
        if (m_record.size() > m_maxBytes + std::min(m_escapeBytes, 5 * m_maxBytes))
            return error(m_recordStart.line,
                         fmt::format("this record is not closed within {} MiB. It is too large, or "
                                     "a brace or a quote is missing.",
                                     m_maxBytes >> 20));
        if (m_inString) {
            m_inString = m_escaped || character != '"';
            m_escaped = !m_escaped && character == '\\';
        } else if (character == '"') {
            m_inString = true;
        } else if (character == '{' || character == '[') {
            ++m_depth;
        } else if ((character == '}' || character == ']') && --m_depth == 0) {
            return completeRecord();
        }
        return {};
    }

    Result<> completeRecord()
    {
        const Result<json::Node> object = json::parse(m_record, m_recordStart);
        if (!object)
            return error(m_recordStart.line,
                         fmt::format("this record is {}.", object.error().message));
        return m_visit(m_recordStart.line, m_record, *object);
    }

    TextReader &m_reader;
    std::size_t m_maxBytes;
    ObjectVisitor m_visit;
    json::Pointer m_array; ///< Empty unless the records are inside a wrapper.
    JsonOutline m_outline;
    bool m_hasArray = false;
    Place m_place = Place::Start;
    std::string m_record;
    std::size_t m_escapeBytes = 0; ///< What its escapes take beyond one byte each.
    json::Location m_location;
    json::Location m_recordStart;
    int m_depth = 0;
    bool m_inString = false;
    bool m_escaped = false;
};

} // namespace

Result<> readJsonObjects(TextReader &reader, std::size_t maxBytes, const ObjectVisitor &visit)
{
    return Splitter(reader, maxBytes, visit).run();
}

Result<> readJsonRecords(TextReader &reader, const RecordsPlace &place,
                         const std::vector<std::string> &keyFields, std::size_t maxBytes,
                         const RecordVisitor &visit)
{
    std::vector<std::string> notes = place.notes;
    std::string doubt = place.doubt;
    const auto toRecord = [&](std::int64_t line, std::string_view text,
                              const json::Node &object) -> Result<> {
        Result<std::string> key = keyOf(object, keyFields);
        if (!key)
            return errorAt(reader.path(), line, key.error().message);
        Record record{line,
                      reader.bytesRead(),
                      std::move(*key),
                      json::minified(text),
                      std::exchange(notes, {}),
                      std::exchange(doubt, {})};
        return visit(record);
    };
    return Splitter(reader, maxBytes, toRecord, place.array).run();
}

Result<std::vector<std::string>> readJsonFieldNames(TextReader &reader, const RecordsPlace &place,
                                                    std::size_t maxBytes)
{
    std::vector<std::string> names;
    const auto takeFirst = [&names](std::int64_t, std::string_view, const json::Node &object) {
        names = fieldNamesOf(object);
        return fail(ErrorKind::Cancelled, "One record is enough.");
    };
    const Result<> outcome = Splitter(reader, maxBytes, takeFirst, place.array).run();
    if (!outcome && outcome.error().kind != ErrorKind::Cancelled)
        return Failure(outcome.error());
    return names;
}

} // namespace weir::files
