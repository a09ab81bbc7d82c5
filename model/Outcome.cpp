// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Outcome.h"

#include <QByteArray>

#include <algorithm>
#include <cmath>

namespace driftscope {

std::string_view getKeyword(OutcomeKind kind)
{
    switch (kind) {
    case OutcomeKind::Loss:
        return "loss";
    case OutcomeKind::Output:
        return "output";
    case OutcomeKind::GradientNorm:
        return "gradient_norm";
    case OutcomeKind::Weights:
        break;
    }
    return "weights";
}

TranslatableMessage describe(OutcomeKind kind)
{
    switch (kind) {
    case OutcomeKind::Loss:
        return TranslatableMessage::tr("Loss");
    case OutcomeKind::Output:
        return TranslatableMessage::tr("Output");
    case OutcomeKind::GradientNorm:
        return TranslatableMessage::tr("Gradient norm");
    case OutcomeKind::Weights:
        break;
    }
    return TranslatableMessage::tr("Weights");
}

Agreement OutcomeTable::getAgreement() const
{
    if (std::ranges::contains(outcomes, Agreement::Differ, &Outcome::agreement))
        return Agreement::Differ;
    const bool isComplete
        = !outcomes.empty() && !std::ranges::contains(outcomes, Agreement::Unknown, &Outcome::agreement);
    return isComplete ? Agreement::Agree : Agreement::Unknown;
}

double OutcomeTable::getMaxError() const
{
    double maxError = 0;
    for (const Outcome &outcome : outcomes)
        maxError = std::fmax(maxError, outcome.relativeError);
    return maxError;
}

TranslatableMessage formatPercentage(double fraction)
{
    if (!std::isfinite(fraction))
        return std::isnan(fraction) ? TranslatableMessage::tr("unknown") : TranslatableMessage::tr("infinite");
    constexpr int maxDecimals = 12;
    const double percent = 100 * fraction;
    const int decimals = percent == 0 ? 0 : 1 - static_cast<int>(std::floor(std::log10(std::abs(percent))));
    QByteArray digits = QByteArray::number(percent, 'f', std::clamp(decimals, 0, maxDecimals));
    while (digits.contains('.') && (digits.endsWith('0') || digits.endsWith('.')))
        digits.chop(1);
    return TranslatableMessage::verbatim(digits.toStdString() + '%');
}

const OutcomeTable &getOutcomes(const std::shared_ptr<const OutcomeTable> &outcomes)
{
    static const OutcomeTable empty;
    return outcomes ? *outcomes : empty;
}

} // namespace driftscope
