// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Launch.h"
#include "base/Platform.h"
#include "base/TranslatableMessage.h"
#include "exporters/Escaping.h"

#include <iostream>

int main(int argc, char **argv)
{
    using namespace driftscope;
    platform::initializeProcess();
    try {
        return launch(argc, argv);
    } catch (const std::exception &error) {
        std::println(std::cerr, "{}",
                     escapeTerminalText(TranslatableMessage::tr("Error: %1").arg(error.what()).toUtf8()));
        return 2;
    }
}
