// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QFloat16> // QCOMPARE on JSON values needs the whole type.
#include <QProcess>
#include <QTemporaryDir>

#include <nlohmann/json.hpp>

#include <filesystem>

namespace driftscope::test {

using Words = std::vector<std::string>;

struct Outcome
{
    int status = -1; ///< Stays -1 if a signal ended the program.
    std::string out;
    std::string err;

    nlohmann::json json() const { return nlohmann::json::parse(out); }
    bool says(std::string_view text) const { return (out + err).contains(text); }
};

/// A scratch directory in which the real program runs, without root's right to ignore file permissions.
class Sandbox
{
public:
    Sandbox();
    ~Sandbox();

    static std::string program();
    std::string path(const std::string &name) const;
    void writeFile(const std::string &name, std::string_view content) const;
    std::string readFile(const std::string &name) const;
    /// Sorted, hidden ones included; none if there is no such directory.
    Words namesIn(const std::string &directory) const;
    void setEnvironment(const char *name, const std::string &value);
    /// @p setup runs in each child process before the program, and may call only async-signal-safe functions.
    void setChildSetup(void (*setup)()) { m_childSetup = setup; }

    std::unique_ptr<QProcess> start(const Words &arguments, const std::string &executable = program()) const;
    static Outcome finish(QProcess &process);
    Outcome run(const Words &arguments) const { return finish(*start(arguments)); }
    /// Compares the directories "target" and "bench" with --json, and by default without reports.
    Outcome compare(const Words &more = {"--format", "none"}) const;
    /// Returns when @p directory holds a file whose name starts with @p prefix, or @p process has ended.
    void waitForFile(QProcess &process, const std::string &directory, std::string_view prefix) const;

private:
    QTemporaryDir m_directory;
    QProcessEnvironment m_environment;
    void (*m_childSetup)() = nullptr;
};

/// 0 to @p count - 1.
std::vector<int> numbersBelow(int count);

} // namespace driftscope::test
