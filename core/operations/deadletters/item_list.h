#pragma once

#include "core/operations/deadletters/job.h"

#include <memory>

class QTemporaryFile;

namespace weir::deadletters {

/// The items of a preview, in order. All but the last megabyte of them lie in a temporary file,
/// which copies of the list share. One thread at a time.
class ItemList
{
public:
    class Reader
    {
    public:
        explicit Reader(const ItemList &list) : m_list(list) {}

        /// Gives false after the last.
        Result<bool> next(Item &item);

    private:
        const ItemList &m_list;
        std::size_t m_nextPart = 0;
        std::string m_part;
        std::string_view m_rest;
    };

    ItemList() = default;
    /// The file's name begins with `path`.
    explicit ItemList(std::string path) : m_path(std::move(path)) {}

    /// Keeps all but its new id and its time, which only a job gives it.
    Result<> add(const Item &item);

private:
    struct Part
    {
        std::int64_t offset;
        std::int64_t size;
    };

    Failure problem() const;

    std::string m_path;
    std::shared_ptr<QTemporaryFile> m_file;
    std::vector<Part> m_parts;
    std::string m_lastPart;
};

} // namespace weir::deadletters
