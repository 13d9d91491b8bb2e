#include "core/support/files/workbook.h"

#include "core/support/files/packed_file.h"
#include "core/support/files/sheet_text.h"
#include "core/support/text.h"

#include <QDir>
#include <QUrl>

#include <map>
#include <set>

namespace weir::files {
namespace {

// Above what Excel allows, or what it can open.
constexpr std::size_t maxWorkbookLinks = 10'000;
constexpr std::size_t maxWorkbookSheets = 1'000;
constexpr std::size_t maxNumberFormats = 4'096;
constexpr std::size_t maxCellStyles = 1 << 20;
constexpr qsizetype maxWorkbookName = 255;

class Workbook
{
public:
    struct Sheet
    {
        std::string name;
        QString part;
        bool isHidden = false;
    };

    Workbook(const std::string &path, const std::vector<std::string> &entries)
        : m_path(path), m_entries(entries)
    {}

    Result<> load()
    {
        QString main = "xl/workbook.xml";
        if (!indexOf(main) && indexOf("_rels/.rels")) {
            WEIR_TRY(readLinks({}));
            main = partOfType("officeDocument");
        }
        if (main.endsWith(".xml") && indexOf(main)) {
            WEIR_TRY(readLinks(main));
            WEIR_TRY(readSheets(main));
        }
        if (m_sheets.empty())
            return fail(ErrorKind::BadInput,
                        "{} is an office document, but not an .xlsx workbook with a sheet. Save it "
                        "as .xlsx or CSV.",
                        m_path);
        return {};
    }

    Result<std::vector<std::string>> namesWithData(bool hidden) const
    {
        std::vector<std::string> names;
        for (const Sheet &sheet : m_sheets) {
            if (sheet.isHidden != hidden)
                continue;
            WEIR_ASSIGN(const auto part, open(sheet.part));
            bool hasData = false;
            while (!hasData && part->nextInside())
                hasData = part->is(u"f")
                          || ((part->is(u"v") || part->is(u"t")) && !part->text().isEmpty());
            if (hasData)
                names.push_back(sheet.name);
            else
                WEIR_TRY(part->finish());
        }
        return names;
    }

    Result<std::unique_ptr<ByteSource>> text(std::string name) const
    {
        if (name.empty()) {
            WEIR_ASSIGN(name, onlyVisibleSheet());
        }
        WEIR_ASSIGN(const Sheet sheet, sheetNamed(name));
        auto tables = std::make_unique<CellTables>();
        tables->from1904 = m_from1904;
        WEIR_TRY(readFormats(*tables));
        WEIR_TRY(readStrings(tables->strings));
        WEIR_ASSIGN(auto part, open(sheet.part));
        return sheetText(m_path, std::move(part), std::move(tables));
    }

private:
    struct Link
    {
        QString type;
        QString part;
    };

    std::optional<std::size_t> indexOf(const QString &part) const
    {
        for (std::size_t i = 0; i < m_entries.size(); ++i) {
            if (part.compare(QString::fromStdString(m_entries[i]), Qt::CaseInsensitive) == 0)
                return i;
        }
        return {};
    }

    Result<std::unique_ptr<XmlPart>> open(const QString &part) const
    {
        const std::optional<std::size_t> index = indexOf(part);
        if (!index)
            return fail(ErrorKind::BadInput, "Cannot read the workbook {}: it lacks '{}'.", m_path,
                        oneLine(part.toStdString(), 100));
        WEIR_ASSIGN(auto source, openZipEntry(m_path, *index));
        return std::make_unique<XmlPart>(m_path, std::move(source));
    }

    Result<> readLinks(const QString &from)
    {
        const QString folder = from.left(from.lastIndexOf('/') + 1);
        WEIR_ASSIGN(const auto part, open(folder + "_rels/" + from.mid(folder.size()) + ".rels"));
        m_links.clear();
        while (part->nextInside()) {
            if (!part->is(u"Relationship"))
                continue;
            const QString target = QUrl::fromPercentEncoding(
                part->attribute(u"Target").left(maxWorkbookName).toUtf8());
            m_links[part->attribute(u"Id").left(maxWorkbookName)] = {
                part->attribute(u"Type").right(maxWorkbookName).section('/', -1),
                QDir::cleanPath(target.startsWith('/') ? target.mid(1) : folder + target)};
            if (m_links.size() > maxWorkbookLinks)
                part->refuse("it has too many parts");
        }
        return part->finish();
    }

    QString partOfType(const QString &type) const
    {
        for (const auto &[id, link] : m_links) {
            if (link.type == type)
                return link.part;
        }
        return {};
    }

    Result<> readSheets(const QString &main)
    {
        WEIR_ASSIGN(const auto part, open(main));
        std::set<QString> used; // Or one large part could be unpacked for every sheet.
        while (part->nextInside()) {
            if (part->is(u"workbookPr")) {
                const QString flag = part->attribute(u"date1904");
                m_from1904 |= flag == "1" || flag == "true";
            } else if (part->is(u"sheet")) {
                const auto link = m_links.find(part->attribute(u"id"));
                if (link == m_links.end() || !used.insert(link->second.part.toLower()).second)
                    part->refuse("one of its sheets is missing");
                else if (m_sheets.size() == maxWorkbookSheets)
                    part->refuse("it has more than 1,000 sheets");
                else if (link->second.type == "worksheet")
                    m_sheets.push_back(
                        {part->attribute(u"name").left(maxWorkbookName).toStdString(),
                         link->second.part,
                         part->attribute(u"state").endsWith("hidden", Qt::CaseInsensitive)});
            }
        }
        return part->finish();
    }

    Result<> readFormats(CellTables &tables) const
    {
        const QString name = partOfType("styles");
        if (name.isEmpty())
            return {};
        WEIR_ASSIGN(const auto part, open(name));
        std::map<int, std::shared_ptr<const CellFormat>> byId;
        while (part->nextInside()) {
            // Conditional and named styles have elements of the same names.
            if (!part->is(u"numFmts") && !part->is(u"cellXfs"))
                continue;
            for (const int depth = part->depth(); part->nextInside(depth);) {
                const int id = part->attribute(u"numFmtId").toInt();
                if (part->is(u"numFmt")) {
                    byId[id] = std::make_shared<CellFormat>(
                        part->attribute(u"formatCode").left(maxWorkbookName).toStdString());
                } else if (part->is(u"xf")) {
                    if (!byId.contains(id))
                        byId[id] = std::make_shared<CellFormat>(builtInFormatCode(id));
                    tables.formats.push_back(byId[id]);
                }
                if (byId.size() > maxNumberFormats || tables.formats.size() > maxCellStyles)
                    part->refuse("it has too many cell formats");
            }
        }
        return part->finish();
    }

    Result<> readStrings(SharedStrings &strings) const
    {
        // Some programs link to the part and write none. A cell that needs it then fails.
        const QString name = partOfType("sharedStrings");
        if (name.isEmpty() || !indexOf(name))
            return {};
        WEIR_ASSIGN(const auto part, open(name));
        while (part->nextInside()) {
            if (part->is(u"si"))
                WEIR_TRY(strings.add(part->richText().toStdString()));
        }
        return part->finish();
    }

    Result<std::string> onlyVisibleSheet() const
    {
        WEIR_ASSIGN(const std::vector<std::string> visible, namesWithData(false));
        if (visible.size() == 1)
            return visible[0];
        if (visible.size() > 1)
            return fail(ErrorKind::BadInput,
                        "{} has several sheets with data: {}. Name one of them with --sheet.",
                        m_path, quotedNames(visible));
        WEIR_ASSIGN(const std::vector<std::string> hidden, namesWithData(true));
        if (hidden.empty())
            return fail(ErrorKind::BadInput, "{} is empty.", m_path);
        return fail(ErrorKind::BadInput,
                    "{} has data only in hidden sheets: {}. Name one of them with --sheet.", m_path,
                    quotedNames(hidden));
    }

    Result<Sheet> sheetNamed(const std::string &name) const
    {
        std::vector<std::string> names;
        for (const Sheet &sheet : m_sheets) {
            if (equalIgnoringCase(sheet.name, name)) // No two differ in case alone.
                return sheet;
            names.push_back(sheet.name);
        }
        return fail(ErrorKind::BadInput, "{} has no sheet '{}'. It has {}.", m_path,
                    oneLine(name, 100), quotedNames(names));
    }

    const std::string &m_path;
    const std::vector<std::string> &m_entries;
    std::map<QString, Link> m_links;
    std::vector<Sheet> m_sheets;
    bool m_from1904 = false;
};

} // namespace

bool isOfficeDocument(const std::vector<std::string> &entries)
{
    const auto has = [&](std::string_view name) {
        return std::find(entries.begin(), entries.end(), name) != entries.end();
    };
    const bool isOpenDocument = has("mimetype") && has("content.xml");
    return has("[Content_Types].xml") || has("xl/workbook.xml") || isOpenDocument;
}

Result<std::vector<std::string>> sheetNames(const std::string &path)
{
    WEIR_ASSIGN(const Packing packing, packingOfFile(path));
    if (packing != Packing::Zip)
        return {};
    WEIR_ASSIGN(const std::vector<std::string> entries, zipEntries(path));
    if (!isOfficeDocument(entries))
        return {};
    Workbook workbook(path, entries);
    WEIR_TRY(workbook.load());
    WEIR_ASSIGN(std::vector<std::string> names, workbook.namesWithData(false));
    WEIR_ASSIGN(const std::vector<std::string> hidden, workbook.namesWithData(true));
    names.insert(names.end(), hidden.begin(), hidden.end());
    return names;
}

Result<std::unique_ptr<ByteSource>>
openSheet(const std::string &path, const std::vector<std::string> &entries, const std::string &name)
{
    Workbook workbook(path, entries);
    WEIR_TRY(workbook.load());
    return workbook.text(name);
}

} // namespace weir::files
