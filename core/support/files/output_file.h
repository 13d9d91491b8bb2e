#pragma once

#include "core/support/os/files.h"
#include "core/support/result.h"

#include <memory>
#include <vector>

namespace weir::files {

/// A file that takes the place of an older one only once it is whole.
class OutputFile
{
public:
    static Result<std::unique_ptr<OutputFile>> create(const std::string &path);

    /// Its name ends in .csv.
    bool isTable() const;
    // A failure shows in `finish`.
    void write(std::string_view bytes);
    /// CSV as spreadsheets open it. A cell that one could take for a formula gets an apostrophe.
    void writeRow(const std::vector<std::string> &cells);
    Result<> finish();

private:
    explicit OutputFile(const std::string &path) : m_file(QString::fromStdString(path)) {}
    Failure failure() const;

    os::ReplacingFile m_file;
};

} // namespace weir::files
