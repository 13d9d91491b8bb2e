#pragma once

#include "core/support/json/node.h"
#include "tests/support/system.h"

namespace weir::testing {

/// weirctl or weir as a child process. It is killed when this object goes.
class Program
{
public:
    struct Setup
    {
        std::string name = "weirctl";
        QStringList environment; ///< "NAME=value"
        /// The largest file that it may write, which is how a disk is made full.
        std::optional<std::uint64_t> fileSizeLimit;
        std::string folder; ///< To work in.
    };

    struct Ending
    {
        int status = 0;
        std::string out;
        std::string err;

        /// The last line of output.
        json::Node json() const;
        std::vector<json::Node> jsonLines() const;
    };

    /// Of one of ours, or a path as it is.
    static std::string pathOf(const std::string &name);

    explicit Program(const std::vector<std::string> &arguments);
    Program(const std::vector<std::string> &arguments, const Setup &setup);
    ~Program() { kill(); }

    /// Its whole standard input.
    Program &feed(std::string_view bytes);
    qint64 id() const { return m_process.processId(); }
    std::string readLine();
    std::string readErrorLine();
    /// It takes in the output meanwhile.
    bool endsWithin(int milliseconds);
    Ending finish();
    Ending terminate();
    /// With SIGKILL.
    void kill();

private:
    QProcess m_process;
};

/// On loopback, for a server that cannot pick its own.
std::uint16_t freePort();

/// The text of the scalar at a path such as "dedupe/new".
std::string at(const json::Node &object, const std::string &path);

} // namespace weir::testing
