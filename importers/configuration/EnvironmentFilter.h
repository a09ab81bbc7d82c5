// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QJsonObject>
#include <QStringList>

namespace driftscope {

/// Keeps the contents of a recorded environment out of every report, except for the variables on an allow-list.
class EnvironmentFilter
{
public:
    EnvironmentFilter() = default;
    explicit EnvironmentFilter(QJsonObject environment);

    static bool isAllowed(const QString &variable);
    /// Whether a hyperparameter is named like a credential or an unlisted variable, or its text holds a credential.
    bool isConfidential(const QString &key, const QString &text) const;

private:
    QJsonObject m_environment;
    QStringList m_credentials;
};

} // namespace driftscope
