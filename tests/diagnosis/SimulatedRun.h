// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/Status.h"
#include "tests/support/DumpWriter.h"

#include <QTemporaryDir>

#include <functional>
#include <random>

namespace driftscope::test {

using Values = std::vector<double>;

/// A device that computes small networks for real, rounds a little differently for each seed, and records a dump.
class SimulatedRun
{
public:
    struct Device
    {
        std::string task = "tensor";
        DType dtype = DType::Float32;
        unsigned noiseSeed = 0; ///< 0 rounds correctly.
        double noiseInRoundoffs = 1;
        int step = 0;
    };

    explicit SimulatedRun(Device device);

    /// Changes the exact result of the call named @p node, such as "Functional.linear.2.forward".
    void injectFault(const std::string &node, std::function<void(Values &)> fault)
    {
        m_faults[node] = std::move(fault);
    }
    static std::function<void(Values &)> times(double factor);

    Item input(const Dimensions &shape, unsigned seed = 1) const;
    /// Records one API call whose exact result is @p values, with a source line of its own.
    Item call(const std::string &api, std::vector<Item> inputs, const Dimensions &shape, Values values,
              std::optional<DType> dtype = {});
    Item map(const std::string &api, const Item &x, const std::function<double(double)> &function);
    Item linear(const std::string &path, const Item &x, double weightFactor = 1);
    Item layerNorm(const Item &x, double epsilon = 1e-5);
    Item scale(const Item &x, double factor);
    Item add(const Item &left, const Item &right);
    /// Norm, linear, tanh, linear and a residual sum, as the module "blocks.<index>".
    Item block(int index, const Item &x);
    /// Runs @p body inside a module.
    Item module(const std::string &path, const Item &x, const std::function<Item()> &body);

    DumpWriter &dump() { return m_dump; }
    Call &lastCall() { return *m_lastCall; }
    /// Writes the dump, and returns its directory.
    std::string write() const;

private:
    Device m_device;
    DumpWriter m_dump;
    Call *m_lastCall = nullptr;
    int m_line = 0;
    std::mt19937 m_noise;
    std::map<std::string, std::function<void(Values &)>> m_faults;
    QTemporaryDir m_directory;
};

/// The whole pipeline, with default settings unless @p rules is given.
ComparisonPtr compareRuns(const SimulatedRun &target, const SimulatedRun &bench, std::optional<RuleSetKind> rules = {});

/// Every finding with its evidence and advice, and the diagnostics: to search in, and to show when a test fails.
QString formatMessages(const Comparison &comparison);

} // namespace driftscope::test

#define VERIFY_VERDICT(comparison, expected)                                                                           \
    QVERIFY2((comparison)->evaluation->verdict == Verdict::expected, qPrintable(formatMessages(*(comparison))))
#define VERIFY_MESSAGE_CONTAINS(comparison, words)                                                                     \
    QVERIFY2(formatMessages(*(comparison)).contains(QStringLiteral(words)), qPrintable(formatMessages(*(comparison))))
#define VERIFY_FIRST_FINDING(comparison, expectedKind, expectedNode)                                                   \
    QVERIFY2(!(comparison)->evaluation->findings.empty()                                                               \
                 && (comparison)->evaluation->findings[0].kind == FindingKind::expectedKind                            \
                 && (comparison)->evaluation->findings[0].node == (expectedNode),                                      \
             qPrintable(formatMessages(*(comparison))))
