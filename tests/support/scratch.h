#pragma once

#include <QTemporaryDir>

#include <string>

namespace weir::testing {

/// A folder that goes away with this object.
class Scratch
{
public:
    std::string path(const std::string &name = {}) const
    {
        return m_folder.path().toStdString() + '/' + name;
    }
    /// Gives the file's path.
    std::string write(const std::string &name, std::string_view bytes) const;
    std::string read(const std::string &name) const;

private:
    QTemporaryDir m_folder;
};

/// From now on it takes the data, settings and log of this process and of those that it starts.
struct ScratchHome : Scratch
{
    ScratchHome();
};

} // namespace weir::testing
