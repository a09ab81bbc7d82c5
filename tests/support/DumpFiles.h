// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

namespace driftscope::test {

/// A number as Python's json module writes it.
std::string jsonNumber(double number);
std::string jsonString(const std::string &text);
std::string crc32Text(std::string_view bytes);
/// A whole .npy file. As in MindSpore's dumps, bfloat16 is widened to float32.
std::string npyBytes(const Item &tensor);

/// The text of DumpWriter's files, indented as msprobe indents it.
class DumpFiles
{
public:
    DumpFiles(DumpOptions options, std::string directory);

    void writeRecords(const std::vector<const Call *> &finished) const;
    void writeParents(const std::deque<Call> &started) const;
    void writeStacks(const std::deque<Call> &started) const;

private:
    bool isDumped(const Call &call) const;
    std::string recordJson(const Call &call) const;
    std::string itemJson(const Item &item, const std::string &name, std::size_t depth) const;
    std::string tensorJson(const Item &item, const std::string &name, std::size_t depth) const;

    DumpOptions m_options;
    std::string m_directory;
};

} // namespace driftscope::test
