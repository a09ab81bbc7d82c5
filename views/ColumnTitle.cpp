// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/ColumnTitle.h"

#include <QCoreApplication>

#include <array>

namespace driftscope {

QString formatTitle(const Column &column)
{
    [[maybe_unused]] static constexpr std::array translatedHeaders = {
        QT_TRANSLATE_NOOP("ColumnTitle", "NPU Name"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Bench Name"),
        QT_TRANSLATE_NOOP("ColumnTitle", "NPU Dtype"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Bench Dtype"),
        QT_TRANSLATE_NOOP("ColumnTitle", "NPU Tensor Shape"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Bench Tensor Shape"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Result"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Err_message"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Status"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Relative L2 Error"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Module Path"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Source Line"),
        QT_TRANSLATE_NOOP("ColumnTitle", "NPU NaN Count"),
        QT_TRANSLATE_NOOP("ColumnTitle", "NPU Inf Count"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Bench NaN Count"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Bench Inf Count"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Zero Bench Count"),
        QT_TRANSLATE_NOOP("ColumnTitle", "NPU Overflow Level"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Bench Overflow Level"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Pair Reason"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Pair Confidence"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Micro Step"),
        QT_TRANSLATE_NOOP("ColumnTitle", "Recomputed"),
    };
    return QCoreApplication::translate("ColumnTitle", std::string(column.header).c_str());
}

} // namespace driftscope
