#include "core/operations/feeds/field_survey.h"

#include "core/support/files/json_wrapper.h"
#include "core/support/files/records.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"
#include "core/support/time.h"

#include <unordered_map>

namespace weir::feeds {
namespace {

class Surveyor
{
public:
    explicit Surveyor(FieldSurvey &survey) : m_survey(survey) {}

    void add(const json::Node &record)
    {
        addChildren(record, {.depth = -1});
        ++m_survey.records;
    }

private:
    struct Place
    {
        std::string pointer;
        std::string_view name;
        int depth = 0;
        bool isInArray = false;
    };

    void addChildren(const json::Node &parent, const Place &above)
    {
        constexpr int deepest = 8;
        const bool isArray = parent.kind == json::Node::Kind::Array;
        for (const json::Node &child : parent.children) {
            if (child.name == "*") // To ignore it would be to ignore all its neighbours.
                continue;
            const Place place{above.pointer + (isArray ? "/*" : json::pointerStep(child.name)),
                              isArray ? above.name : std::string_view(child.name), above.depth + 1,
                              above.isInArray || isArray};
            if (!child.isContainer())
                addValue(child, place);
            else if (place.depth < deepest)
                addChildren(child, place);
        }
    }

    void addValue(const json::Node &value, const Place &place)
    {
        constexpr std::size_t mostFields = 500;
        constexpr std::size_t mostValues = 50;
        constexpr std::size_t longestValue = 200;
        auto known = m_places.find(place.pointer);
        if (known == m_places.end()) {
            if (m_places.size() == mostFields)
                return;
            known = m_places.emplace(place.pointer, m_survey.fields.size()).first;
            m_survey.fields.push_back(
                {place.pointer, std::string(place.name), place.depth, place.isInArray});
        }
        const std::string_view whole = trimmed(value.text);
        if (whole.empty() || value.kind == json::Node::Kind::Null)
            return;
        SurveyedField &field = m_survey.fields[known->second];
        const std::string_view text = whole.substr(0, longestValue);
        if (field.lowest.empty() || text < field.lowest)
            field.lowest = text;
        if (text > field.highest)
            field.highest = text;
        if (field.firstValues.size() < mostValues)
            field.firstValues.push_back(shortened(whole, longestValue));
        if (!place.isInArray && value.kind != json::Node::Kind::Boolean
            && field.hashes.size() == m_survey.records)
            field.hashes.push_back(std::hash<std::string_view>()(whole));
    }

    FieldSurvey &m_survey;
    std::unordered_map<std::string, std::size_t> m_places; ///< In the survey, by pointer.
};

constexpr std::size_t mostSurveyedBytes = 32 << 20;

std::string arrayOfRecords(const std::string &path, const files::RecordOptions &options)
{
    const Result<files::RecordsPlace> place =
        files::TextReader::open(path, options).and_then([&](const auto &reader) {
            return files::findRecords(*reader, options, 4 * mostSurveyedBytes);
        });
    std::string pointer;
    for (const std::string &step : place ? place->array : json::Pointer())
        pointer += json::pointerStep(step);
    return pointer;
}

} // namespace

std::string arrayHiddenByKey(const std::string &path, files::RecordOptions options)
{
    if (options.keyFields.empty() || !arrayOfRecords(path, options).empty())
        return {};
    options.keyFields.clear();
    return arrayOfRecords(path, options);
}

Result<FieldSurvey> surveyFields(const std::string &path, files::RecordOptions options,
                                 const std::stop_token &stop)
{
    constexpr std::size_t mostRecords = 100'000;
    FieldSurvey survey;
    Surveyor surveyor(survey);
    std::size_t bytes = 0;
    if (arrayHiddenByKey(path, options).empty())
        options.keyFields.clear();
    const auto visit = [&](const files::Record &record) -> Result<> {
        if (survey.records == mostRecords || bytes > mostSurveyedBytes)
            return fail(ErrorKind::Cancelled, "The sample is large enough.");
        WEIR_ASSIGN(const json::Node object, json::parse(record.body));
        surveyor.add(object);
        bytes += record.body.size();
        return unlessStopped(stop);
    };
    const Result<> read = files::readRecords(path, options, visit, mostSurveyedBytes);
    WEIR_TRY(unlessStopped(stop));
    survey.isWhole = read.has_value();
    if (survey.records > 0)
        return survey;
    WEIR_TRY(read);
    return fail(ErrorKind::BadInput, "{} has no records.", path);
}

} // namespace weir::feeds
