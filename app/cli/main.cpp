// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/Commands.h"
#include "base/Platform.h"

#include <QCoreApplication>

#include <clocale>

using namespace driftscope;

int main(int argc, char **argv)
{
    platform::initializeProcess();
    Console console;
    const QCoreApplication application(argc, argv);
    std::setlocale(LC_NUMERIC, "C"); // Qt adopts the user's locale, whose decimal comma would reach the reports.
    TranslatableMessage cause;
    try {
        return static_cast<int>(runCommand(QCoreApplication::arguments(), console));
    } catch (const CancelledError &) {
        console.dieBySignal();
    } catch (const std::bad_alloc &) {
        cause = TranslatableMessage::tr(
            "Out of memory. Set DRIFTSCOPE_THREADS to a lower thread count to reduce memory use.");
    } catch (const std::exception &error) {
        cause = TranslatableMessage::verbatim(error.what());
    }
    console.endProgress();
    printNotice(TranslatableMessage::tr("Error: %1").arg(cause));
    return static_cast<int>(ExitStatus::CouldNotRun);
}
