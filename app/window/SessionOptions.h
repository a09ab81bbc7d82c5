// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/CommandLine.h"
#include "app/pipeline/ComparisonOptions.h"

#include <QMap>
#include <QVariant>

namespace driftscope {

/// A comparison as a person states it: paths, and the options of the command line. Files are read only by
/// toRequest(), so a reload sees them as they are then.
struct SessionOptions
{
    QString target;
    QString bench;
    QMap<QString, QString> options; ///< By their names in getComparisonFlags(). A flag has an empty value.
    bool isDemo = false; ///< The paths are set once the demo is unpacked.
    bool isSwapped = false; ///< The options were written for the sides the other way round.

    /// Takes TARGET and BENCH, or msprobe's -tp and -gp. Throws Error.
    static SessionOptions fromCommandLine(const CommandLine &commandLine);
    static SessionOptions fromVariant(const QVariant &stored);
    QVariant toVariant() const;

    bool operator==(const SessionOptions &) const = default;
    bool isEmpty() const { return target.isEmpty() && !isDemo; }
    bool isSavedComparison() const;
    /// "npu ↔ gpu".
    QString title() const;
    SessionOptions swapped() const;
    /// Throws Error.
    ComparisonOptions toComparisonOptions() const;
};

/// The last directories of two paths, as many as it takes to tell them apart.
std::pair<QString, QString> distinctNames(const QString &target, const QString &bench);

/// Newest first. Kept in the user's settings.
QList<SessionOptions> loadRecentSessions();
void saveRecentSession(const SessionOptions &setup);
void clearRecentSessions();

} // namespace driftscope
