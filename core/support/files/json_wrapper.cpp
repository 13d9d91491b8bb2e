#include "core/support/files/json_wrapper.h"

#include "core/support/files/key_field.h"
#include "core/support/text.h"

#include <algorithm>
#include <utility>

namespace weir::files {
namespace {

constexpr std::size_t longestName = 4096;

struct FirstObject
{
    json::Node outline; ///< Null if the file starts with anything but a sound object.
    bool isAlone = true;
};

Result<FirstObject> readFirstObject(TextReader &reader, std::size_t maxBytes)
{
    JsonOutline outline(maxBytes);
    FirstObject first;
    for (;;) {
        WEIR_ASSIGN(const std::string text, reader.read());
        if (text.empty())
            return first;
        for (const char character : text) {
            if (!outline.isOpen() && isBetweenValues(character))
                continue;
            first.isAlone = !first.outline.isContainer();
            // Reading the records will name any mistake, and its line.
            if (!first.isAlone || (!outline.isOpen() && character != '{')
                || !outline.add(character))
                return first;
            if (!outline.isComplete())
                continue;
            first.outline = outline.take().value_or(json::Node());
            if (!first.outline.isContainer())
                return first;
        }
    }
}

void addArrays(const json::Node &object, const std::string &above, std::vector<std::string> &found)
{
    using Kind = json::Node::Kind;
    for (const json::Node &member : object.children) {
        if (member.children.empty() || above.size() + member.name.size() > longestName)
            continue;
        if (member.kind == Kind::Object)
            addArrays(member, above + json::pointerStep(member.name), found);
        else if (member.children.front().kind == Kind::Object)
            found.push_back(above + json::pointerStep(member.name));
    }
}

bool hasEmptyResults(const json::Node &object)
{
    return std::ranges::any_of(object.children, [](const json::Node &member) {
        return member.kind == json::Node::Kind::Array
                   ? member.children.empty()
                         && matches(member.name,
                                    "(?i)(data|entries|items|records|results?|rows|values?)")
                   : hasEmptyResults(member);
    });
}

/// On a day without records, the only array of objects may be another one.
RecordsPlace onlyArray(const json::Node &wrapper, const std::string &array)
{
    RecordsPlace place{json::parsePointer(array).value_or(json::Pointer())};
    const std::string taken = "the records were taken from " + listOfNames({array});
    if (hasEmptyResults(wrapper) || matches(array, "(?i).*/(errors?|warnings?)"))
        place.doubt =
            taken + ", but their own array may be empty or missing. Name it with --records.";
    place.notes = {place.doubt.empty() ? taken + ", and what is around them was skipped."
                                       : place.doubt};
    return place;
}

} // namespace

bool isBetweenValues(char character)
{
    return std::string_view(" \n\t\x1A\uFEFF").find(character) != std::string_view::npos;
}

Result<> JsonOutline::add(char character)
{
    m_openedArray = false;
    if (!m_inString && isBetweenValues(character))
        return {};
    if (m_levels.empty() && character != '{' && character != '[')
        return fail(ErrorKind::BadInput, "there is text outside the object around the records.");
    if (m_inString || character == '"') {
        Level &level = m_levels.back();
        if (!level.isArray && level.expectsName && level.name.size() < longestName)
            level.name += character;
        m_inString = !m_inString || m_escaped || character != '"';
        m_escaped = !m_escaped && character == '\\';
    } else {
        addStructure(character);
    }
    if (m_skippedDepth == 0)
        m_text += character;
    if (m_levels.size() > json::maxDepth)
        return fail(ErrorKind::BadInput, "this is nested deeper than {} levels.", json::maxDepth);
    if (m_text.size() > m_maxBytes)
        return fail(ErrorKind::BadInput, "there is more than {} MiB around the records.",
                    m_maxBytes >> 20);
    return {};
}

void JsonOutline::addStructure(char character)
{
    if (character == '{' || character == '[') {
        m_openedArray = character == '[';
        m_levels.push_back({.isArray = m_openedArray});
    } else if (character == '}' || character == ']') {
        if (m_skippedDepth == m_levels.size())
            m_skippedDepth = 0;
        m_levels.pop_back();
    } else if (character == ':') {
        m_levels.back().expectsName = false;
    } else if (character == ',') {
        Level &level = m_levels.back();
        level = {.isArray = level.isArray, .index = level.index + 1};
        if (level.isArray && m_skippedDepth == 0)
            m_skippedDepth = m_levels.size();
    }
}

bool JsonOutline::hasJustOpened(const json::Pointer &array) const
{
    const auto isStep = [](const std::string &step, const Level &level) {
        return step
               == (level.isArray ? std::to_string(level.index)
                                 : json::parse(level.name).value_or(json::Node()).text);
    };
    return m_openedArray && m_levels.size() == array.size() + 1
           && std::equal(array.begin(), array.end(), m_levels.begin(), isStep);
}

Result<json::Node> JsonOutline::take()
{
    return json::parse(std::exchange(m_text, {}));
}

std::vector<std::string> arraysOfObjects(const json::Node &wrapper)
{
    std::vector<std::string> found;
    if (wrapper.kind == json::Node::Kind::Object)
        addArrays(wrapper, {}, found);
    return found;
}

Result<RecordsPlace> findRecords(TextReader &reader, const RecordOptions &options,
                                 std::size_t maxBytes)
{
    if (const std::string &given = options.records; !given.empty()) {
        const auto array = json::parsePointer(given.starts_with('/') ? given : '/' + given);
        if (!array)
            return fail(ErrorKind::BadInput, "--records takes a JSON pointer, such as /items.");
        return RecordsPlace{*array};
    }
    WEIR_ASSIGN(const FirstObject first, readFirstObject(reader, maxBytes));
    const std::vector<std::string> arrays = arraysOfObjects(first.outline);
    if (arrays.empty())
        return RecordsPlace();
    const auto hasKey = [&](const json::Node *record) {
        return record && std::ranges::all_of(options.keyFields, [&](const std::string &field) {
                   return findKeyValue(*record, field) != nullptr;
               });
    };
    const auto holdsRecords = [&](const std::string &array) {
        return hasKey(json::valueAt(first.outline, array + "/0"));
    };
    const bool mayWrap = std::ranges::any_of(arrays, holdsRecords);
    const bool isClear = first.isAlone && arrays.size() == 1;
    const std::string list = listOfNames(arrays);
    if (options.keyFields.empty() ? !isClear : hasKey(&first.outline)) {
        if (!mayWrap || !first.isAlone)
            return RecordsPlace();
        return RecordsPlace{{},
                            {fmt::format("the whole file was taken as one record, because it has "
                                         "the key. If the records are in {}, give --records.",
                                         list)}};
    }
    if (isClear)
        return onlyArray(first.outline, arrays.front());
    if (!mayWrap)
        return RecordsPlace();
    return fail(ErrorKind::BadInput,
                "{}: the first object has no key. If the records are inside it, name their array "
                "with --records. Its arrays of objects are: {}.",
                reader.path(), list);
}

} // namespace weir::files
