// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/support/TestRegistry.h"

#include <QCoreApplication>

int main(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    return driftscope::test::runRegisteredTests(argc, argv);
}

#ifdef __SANITIZE_THREAD__
extern "C" int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

/// Replaces ThreadSanitizer's clone(), which aborts when QProcess starts a child that shares the test's memory.
extern "C" int startChild(int (*function)(void *), void *stack, int flags, void *argument,
                          int *descriptor) asm("clone");

int startChild(int (*function)(void *), void *stack, int flags, void *argument, int *descriptor)
{
    return __clone(function, stack, flags, argument, descriptor);
}
#endif
