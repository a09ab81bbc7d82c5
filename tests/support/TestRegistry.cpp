// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/TestRegistry.h"

#include <clocale>

namespace driftscope::test {

std::map<std::string, TestFactory> &registeredTests()
{
    static std::map<std::string, TestFactory> tests;
    return tests;
}

int runRegisteredTests(int argc, char **argv)
try {
    std::setlocale(LC_NUMERIC, "C");
    if (argc > 1 && registeredTests().contains(argv[1]))
        return QTest::qExec(registeredTests().at(argv[1])().get(), argc - 1, argv + 1);
    int failures = registeredTests().empty() ? 1 : 0;
    for (const auto &[name, create] : registeredTests())
        failures += QTest::qExec(create().get(), argc, argv);
    return failures == 0 ? 0 : 1;
} catch (const std::exception &error) {
    // Qt Test rethrows, and its crash handler can then print stack traces without end.
    qWarning("%s", error.what());
    return 1;
}

} // namespace driftscope::test
