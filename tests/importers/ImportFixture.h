// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

namespace driftscope::test {

/// A temporary directory for one dump.
class DumpDirectory
{
public:
    std::string path(const std::string &name = {}) const { return m_directory.path().toStdString() + '/' + name; }
    /// The first dump that is found in the directory.
    Dump read() const;
    Dump read(const DumpWriter &run) const;
    /// A dump.json with these members in "data", and empty files beside it.
    Dump readRecords(const std::string &members, const std::string &task = "statistics") const;

private:
    QTemporaryDir m_directory;
};

/// Throws if there is no such node.
const Node &nodeNamed(const Dump &dump, std::string_view name);
std::string_view getParent(const Dump &dump, std::string_view name);
std::string_view getForward(const Dump &dump, std::string_view name);
std::string_view findOriginal(const Dump &dump, std::string_view name);
/// Node names in order, with spaces between them.
std::string executionOrder(const Dump &dump);
/// Everything that was imported, as text to compare.
std::string describeDump(const Dump &dump);
bool reports(const Diagnostics &diagnostics, Severity severity, std::string_view words);
/// One step of @p layers residual blocks, forward and backward, with stacks and awkward strings.
DumpWriter trainingStep(int layers, DumpOptions options = {});

} // namespace driftscope::test
