// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QObject>
#include <QTest>

#include <map>
#include <memory>

namespace driftscope::test {

using TestFactory = std::unique_ptr<QObject> (*)();

/// The test classes of this executable, by name. One executable per directory keeps linking and linting quick.
std::map<std::string, TestFactory> &registeredTests();

/// Runs the class named by the first argument with Qt Test's usual options, or else every class.
int runRegisteredTests(int argc, char **argv);

} // namespace driftscope::test

#define DRIFTSCOPE_TEST(Class)                                                                                         \
    [[maybe_unused]] static const bool registered##Class                                                               \
        = driftscope::test::registeredTests()                                                                          \
              .emplace(#Class, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); })                 \
              .second;
