// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <numeric>

#include <linux/capability.h>
#include <sys/prctl.h>

namespace driftscope::test {

Sandbox::Sandbox()
    : m_environment(QProcessEnvironment::systemEnvironment())
{
    setEnvironment("LC_ALL", "C");
    for (const char *name : {"LANGUAGE", "RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"})
        m_environment.remove(QString::fromUtf8(name));
}

Sandbox::~Sandbox()
{
    for (const auto &entry : std::filesystem::recursive_directory_iterator(path(""))) {
        if (!entry.is_symlink())
            std::filesystem::permissions(entry, std::filesystem::perms::owner_all);
    }
}

std::string Sandbox::program()
{
    return DRIFTSCOPE_BINARY_DIR "/bin/driftscope-cli";
}

std::string Sandbox::path(const std::string &name) const
{
    return m_directory.path().toStdString() + '/' + name;
}

void Sandbox::writeFile(const std::string &name, std::string_view content) const
{
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name)) << content;
}

std::string Sandbox::readFile(const std::string &name) const
{
    std::ifstream file(path(name));
    return {std::istreambuf_iterator<char>(file), {}};
}

Words Sandbox::namesIn(const std::string &directory) const
{
    Words names;
    std::error_code error;
    for (const auto &entry : std::filesystem::directory_iterator(path(directory), error))
        names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

void Sandbox::setEnvironment(const char *name, const std::string &value)
{
    m_environment.insert(QString::fromUtf8(name), QString::fromStdString(value));
}

std::unique_ptr<QProcess> Sandbox::start(const Words &arguments, const std::string &executable) const
{
    QStringList list;
    for (const std::string &argument : arguments)
        list.append(QString::fromStdString(argument));
    auto process = std::make_unique<QProcess>();
    process->setWorkingDirectory(m_directory.path());
    process->setProcessEnvironment(m_environment);
    process->setChildProcessModifier([setup = m_childSetup] {
        if (setup)
            setup();
        prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
        std::signal(SIGINT, SIG_DFL); // A shell has its background jobs ignore it.
    });
    process->start(QString::fromStdString(executable), list);
    process->waitForStarted();
    return process;
}

Outcome Sandbox::finish(QProcess &process)
{
    process.waitForFinished(200'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
}

Outcome Sandbox::compare(const Words &more) const
{
    Words arguments = {"compare", "-tp", "target", "-gp", "bench", "--json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run(arguments);
}

void Sandbox::waitForFile(QProcess &process, const std::string &directory, std::string_view prefix) const
{
    const auto isExpected = [&](const std::string &name) { return name.starts_with(prefix); };
    while (process.state() != QProcess::NotRunning && std::ranges::none_of(namesIn(directory), isExpected))
        process.waitForFinished(1);
}

std::vector<int> numbersBelow(int count)
{
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace driftscope::test
