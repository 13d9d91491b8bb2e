#include "core/operations/feeds/proposal.h"

#include "core/operations/feeds/field_survey.h"
#include "core/support/files/key_field.h"
#include "core/support/text.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <span>

namespace weir::feeds {
namespace {

/// "exportedAt" and "EXPORTED_AT" give "exported at".
std::string wordsOfName(const std::string &name)
{
    static const QRegularExpression gap(R"([^\p{L}\p{N}#]+|(?<=\p{Ll})(?=\p{Lu}))");
    return QString::fromStdString(name).replace(gap, " ").simplified().toLower().toStdString();
}

bool valuesMatch(const SurveyedField &field, const char *pattern)
{
    return !field.firstValues.empty()
           && std::ranges::all_of(field.firstValues, [pattern](const std::string &value) {
                  return matches(value, pattern);
              });
}

bool holdsDates(const SurveyedField &field)
{
    return valuesMatch(field,
                       R"((\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ,]+\d\d?:.*)?)"
                       R"(|\d\d?:\d\d(:\d\d.*)?|\d{8}T\d{4}.*)");
}

/// Seconds or their fractions since 1970, or 20260821.
bool mayHoldTimeNumbers(const SurveyedField &field)
{
    return valuesMatch(field, R"([12]\d{9}(\d{3}){0,3}(\.\d+)?|20\d{6}(\d{6})?)");
}

bool isTimeField(const SurveyedField &field)
{
    return holdsDates(field)
           || matches(wordsOfName(field.name),
                      ".+ at|(.* )?(date|time|datetime|timestamp|ts|created|updated|modified)");
}

bool isMeasureField(const SurveyedField &field)
{
    const auto isFraction = [](const std::string &value) {
        return matches(value, R"([-+]?\d*[.,]\d+([eE][-+]?\d+)?)");
    };
    const std::string words = wordsOfName(field.name);
    if (matches(words, "(.* )?(id|key|code|no|number)"))
        return false;
    return matches(words, "(.* )?(price|cost|amount|total|sum|balance|qty|quantity|count|stock|"
                          "weight|length|width|height|size|volume|rate|score|value|salary|revenue|"
                          "age|population|temperature|lat|latitude|lon|lng|longitude)( .*)?")
           || (valuesMatch(field, R"([-+\d.,eE]+)")
               && std::ranges::any_of(field.firstValues, isFraction));
}

bool countsRows(const SurveyedField &field)
{
    if (field.depth > 0 || field.hashes.size() < 2)
        return false;
    std::size_t expected = field.firstValues.front() == "0" ? 0 : 1;
    return std::ranges::all_of(field.hashes, [&expected](std::size_t hash) {
        return hash == std::hash<std::string_view>()(std::to_string(expected++));
    });
}

constexpr const char *rowNumberReason =
    "It counts the rows, so one new row would change all those below it.";

// Ignoring a field loses its changes, so a name alone is never enough: goods have an export date
// and a batch too, but those differ from record to record.
std::string reasonToIgnore(const SurveyedField &field)
{
    constexpr std::size_t fewestToJudge = 3;
    const std::string words = wordsOfName(field.name);
    const bool isConstant = !field.lowest.empty() && field.lowest == field.highest;
    const auto shared =
        std::ranges::mismatch(field.lowest, field.highest).in1 - field.lowest.begin();
    const bool hasDates = holdsDates(field);
    const bool isOneDay = hasDates ? isConstant || shared >= 10
                                   : mayHoldTimeNumbers(field) && (isConstant || shared >= 5)
                                         && (isConstant || field.lowest.front() == '1');
    if (isOneDay
        && matches(words, "(.* )?(export|extract|generat|snapshot|dump|load|ingest|import|sync|"
                          "fetch|retriev|scrap|crawl|report|run|batch|etl|as ?of).*"))
        return "Named like the time of the export, and all its values are from one day.";
    if (isConstant
        && matches(words, "(.* )?(run|batch|job|export|extract|load|sync|etl|snapshot|request|"
                          "trace|correlation) ?(id|uuid|guid|no|number)|run"))
        return "Named like the id of the export's run, and the same in every record.";
    if (matches(words, R"(|#|index|row|row ?(no|num|number)|unnamed \d+|column ?1)")
        && countsRows(field))
        return rowNumberReason;
    if (field.firstValues.size() < fewestToJudge)
        return {};
    // A time on the hour, or just before it, was more likely chosen than read from a clock.
    if (hasDates && shared >= 15 && !valuesMatch(field, R"(.*\d:(00:00|59:59).*|[^:]*:00)")
        && !matches(words, "(.* )?(valid|expir|due|start|end|effective).*"))
        return "Every record has nearly the same time, as if stamped by the export.";
    return {};
}

/// How much a name sounds like a key.
enum class KeySound { Prose, Plain, Part, Code, Id };

KeySound keySoundOf(const SurveyedField &field)
{
    const std::string words = wordsOfName(field.name);
    if (field.depth == 0 && matches(words, "id|key|pk|primary ?key|uuid|guid"))
        return KeySound::Id;
    if (matches(words, "(.* )?(id|key|uuid|guid|code|sku|no|nr|num|number|ref|reference|ident|"
                       "identifier|symbol|isbn|isin|ean|gtin|upc|vin|serial)"))
        return KeySound::Code;
    if (matches(words, "(.* )?(order|invoice|line|item|position|pos|seq|part|product|article|"
                       "customer|account|store|site|warehouse|region|country|language|variant)"))
        return KeySound::Part;
    return matches(words, "(.* )?(description|comments?|notes?|text|remarks?|status|state)")
               ? KeySound::Prose
               : KeySound::Plain;
}

struct KeyCandidate
{
    const SurveyedField *field;
    KeySound sound;
};
using KeyParts = std::vector<KeyCandidate>;

bool tellsRecordsApart(const KeyParts &parts)
{
    std::vector<std::size_t> hashes(parts.front().field->hashes.size());
    for (const KeyCandidate &part : parts) {
        for (std::size_t i = 0; i < hashes.size(); ++i)
            hashes[i] = hashes[i] * 1'000'003 + part.field->hashes[i];
    }
    std::ranges::sort(hashes);
    return std::ranges::adjacent_find(hashes) == hashes.end();
}

/// The first set of so many candidates, each at least that much like a key, that is unique.
KeyParts uniqueSet(std::span<const KeyCandidate> candidates, std::size_t size, KeySound least,
                   const KeyParts &chosen = {})
{
    // Sets are many, and each is a pass over the sample.
    const std::size_t tried = size == 1 && chosen.empty() ? candidates.size() : 8;
    if (chosen.size() == size)
        return tellsRecordsApart(chosen) ? chosen : KeyParts();
    candidates = candidates.first(std::min(tried, candidates.size()));
    for (std::size_t i = 0; i < candidates.size() && candidates[i].sound >= least; ++i) {
        KeyParts longer = chosen;
        longer.push_back(candidates[i]);
        if (KeyParts found = uniqueSet(candidates.subspan(i + 1), size, least, longer);
            !found.empty())
            return found;
    }
    return {};
}

// In a small sample much is unique by chance, so names and places come first.
KeyParts likeliestKey(KeyParts candidates, const SurveyedField &firstField)
{
    if (candidates.empty())
        return {};
    const KeyCandidate leftmost = candidates.front();
    std::ranges::stable_sort(candidates, std::greater(), [](const KeyCandidate &candidate) {
        return std::pair(candidate.sound, -candidate.field->depth);
    });
    const KeyCandidate best = candidates.front();
    if (best.sound == KeySound::Id && tellsRecordsApart({best}))
        return {best};
    KeyParts found = uniqueSet(candidates, 1, KeySound::Code);
    if (found.empty() && leftmost.field == &firstField && tellsRecordsApart({leftmost}))
        return {leftmost};
    for (std::size_t size = 1; size <= 3 && found.empty(); ++size)
        found = uniqueSet(candidates, size, KeySound::Part);
    if (found.empty() && best.sound == KeySound::Id) // A log of updates, most likely.
        return {best};
    for (std::size_t size = 1; size <= 2 && found.empty(); ++size)
        found = uniqueSet(candidates, size, KeySound::Plain);
    std::ranges::sort(found, {}, &KeyCandidate::field);
    return found;
}

/// "No." numbers the rows, whereas "order no" may number orders.
bool isNamedLikeCounter(const SurveyedField &field)
{
    return matches(wordsOfName(field.name),
                   "((s|sr|sl|lfd|line|serial|seq|record) ?)?(no|nr|num|number)|"
                   "n|sn|seq|sequence|serial|line|pos|idx|counter");
}

// A database's ids run from 1 too, so they yield only to what is surely a key: a customer's id
// or a phone number may be unique by chance.
KeyParts keyBeforeCounters(KeyParts candidates, const SurveyedField &firstField)
{
    KeyParts key = likeliestKey(candidates, firstField);
    if (key.size() != 1 || !countsRows(*key.front().field))
        return key;
    const bool isCounter = isNamedLikeCounter(*key.front().field);
    std::erase_if(candidates, [isCounter](const KeyCandidate &candidate) {
        const SurveyedField &field = *candidate.field;
        if (countsRows(field))
            return !isCounter || isNamedLikeCounter(field);
        return !isCounter && candidate.sound != KeySound::Id
               && !matches(wordsOfName(field.name),
                           "code|(sku|article|isbn|isin|ean|gtin|upc|vin|symbol)( .*)?");
    });
    const KeyParts other = likeliestKey(std::move(candidates), firstField);
    return !other.empty() && tellsRecordsApart(other) ? other : key;
}

std::string keyNameOf(const SurveyedField &field)
{
    const bool needsPointer = field.depth > 0 || field.name.empty() || field.name.starts_with('/');
    return needsPointer ? field.pointer : field.name;
}

void explainKey(const KeyParts &key, const FieldSurvey &survey, Proposal &proposal)
{
    const std::string sample = (survey.isWhole ? "the file's " : "the first ")
                               + counted(std::int64_t(survey.records), "record");
    const std::string names = files::listOfNames(proposal.keyFields);
    if (key.empty())
        proposal.whyKey = fmt::format("No field or pair of fields tells {} apart, leaving aside "
                                      "times, measures and fields that are sometimes empty.",
                                      sample);
    else if (proposal.keyRepeats)
        proposal.whyKey = fmt::format("{} is named like a key, but repeats in {}.", names, sample);
    else if (key.size() > 1)
        proposal.whyKey = fmt::format(
            "{} each repeat, but together they are unique and never empty in {}.", names, sample);
    else
        proposal.whyKey = fmt::format(
            "{} is {}unique and never empty in {}.", names,
            key.front().sound >= KeySound::Code ? "named like a key, and " : "", sample);
    if (key.size() == 1 && countsRows(*key.front().field))
        proposal.whyKey += " But it counts the rows: use it only if a record keeps its number.";
}

/// The same feed has another date, number or weekday in its name each day.
QString withoutDates(const QString &name)
{
    static const QRegularExpression separator(R"([-_. ()]+)");
    static const QRegularExpression dated(
        R"(^(day|week|v)?\d+(T\d+Z?)?$|^(mon|tues|wednes|thurs|fri|satur|sun)day$)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression stamp(R"(\d{6,}$)");
    QStringList words = name.split(separator, Qt::SkipEmptyParts);
    words.removeIf([](const QString &word) { return word.contains(dated); });
    return words.join('-').remove(stamp);
}

} // namespace

std::vector<std::string> Proposal::ignored() const
{
    std::vector<std::string> pointers;
    for (const Field &field : fields) {
        if (!field.whyIgnored.empty())
            pointers.push_back(field.pointer);
    }
    return pointers;
}

Result<Proposal> propose(const std::string &path, const files::RecordOptions &options,
                         const std::stop_token &stop)
{
    WEIR_ASSIGN(const FieldSurvey survey, surveyFields(path, options, stop));
    if (survey.fields.empty())
        return fail(ErrorKind::BadInput, "The records of {} have no values.", path);
    Proposal proposal;
    KeyParts candidates;
    for (const SurveyedField &field : survey.fields) {
        proposal.fields.push_back({keyNameOf(field), field.pointer,
                                   field.firstValues.empty() ? "" : field.firstValues.front(),
                                   field.isInArray, reasonToIgnore(field)});
        if (field.hashes.size() == survey.records && proposal.fields.back().whyIgnored.empty()
            && !isTimeField(field) && !isMeasureField(field))
            candidates.push_back({&field, keySoundOf(field)});
    }
    const KeyParts key = keyBeforeCounters(std::move(candidates), survey.fields.front());
    for (const KeyCandidate &part : key)
        proposal.keyFields.push_back(keyNameOf(*part.field));
    proposal.keyRepeats = !key.empty() && !tellsRecordsApart(key);
    explainKey(key, survey, proposal);
    for (std::size_t i = 0; i < survey.fields.size() && !key.empty(); ++i) {
        const SurveyedField &field = survey.fields[i];
        if (&field != key.front().field && countsRows(field) && isNamedLikeCounter(field))
            proposal.fields[i].whyIgnored = rowNumberReason;
    }
    proposal.records = options.records;
    if (options.records.empty() && options.keyFields.empty()) {
        files::RecordOptions keyed = options;
        keyed.keyFields = proposal.keyFields;
        proposal.records = arrayHiddenByKey(path, keyed);
    }
    return proposal;
}

std::string proposeProcess(const std::string &path, const std::vector<std::string> &known)
{
    static const QRegularExpression endings(R"((\.(?!gz$|xz$|zip$)\w+)?(\.(gz|xz|zip))?$)",
                                            QRegularExpression::CaseInsensitiveOption);
    const QFileInfo file(QString::fromStdString(path));
    const QString fileName = file.fileName();
    QString name = withoutDates(fileName.left(fileName.indexOf(endings)));
    if (name.isEmpty() && known.size() == 1) // "tuesday.csv"
        return known.front();
    if (name.isEmpty())
        name = withoutDates(file.absoluteDir().dirName());
    for (const std::string &process : known) {
        if (equalIgnoringCase(process, name.toStdString()))
            return process;
    }
    return name.isEmpty() ? "Feed" : (name.left(1).toUpper() + name.mid(1)).toStdString();
}

} // namespace weir::feeds
