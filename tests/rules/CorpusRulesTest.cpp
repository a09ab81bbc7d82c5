// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/csv/CsvReader.h"
#include "tests/support/Comparing.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// One comparison of the corpus: msprobe's table, stepped through beside ours.
class RecordedRun
{
public:
    RecordedRun(const QDir &directory, const QJsonObject &run, RuleSetKind rules)
        : m_directory(directory)
        , m_run(run)
        , m_ours(compareDirectories(path("target"), path("bench"), {.rules = rules}))
        , m_columns(getColumns(*m_ours))
        , m_table(FileBytes(path("expected")), "NPU Name")
    {
        for (const AlignedValueId row : m_ours->alignment->rows.ids()) {
            m_row = row;
            ++m_rows.try_emplace(ours("NPU Name") + u' ' + ours("Bench Name"), row, 0).first->second.second;
        }
    }

    std::string path(const char *key) const
    {
        return m_directory.filePath(m_run[QLatin1String(key)].toString()).toStdString();
    }
    const Comparison &comparison() const { return *m_ours; }

    /// Moves to the next row that both programs paired alike, and whose name is unique.
    bool next()
    {
        while (m_table.next()) {
            const auto found = m_rows.find(theirs("NPU Name") + u' ' + theirs("Bench Name"));
            if (found != m_rows.end() && found->second.second == 1 && theirs("Bench Name") != u"N/A") {
                m_row = found->second.first;
                return true;
            }
        }
        return false;
    }

    QString theirs(std::string_view header) const
    {
        const std::optional<std::size_t> column = m_table.findColumn({header});
        return column ? toQString(m_table.text(*column)) : QString();
    }

    QString ours(std::string_view header) const
    {
        Cell cell;
        std::ranges::find(m_columns, header, &Column::header)->read(*m_ours, m_row, cell);
        return toQString(cell.toString());
    }

    /// The accuracy check has a column of its own, and colours nothing in msprobe.
    QString ourColour() const
    {
        Status worst = Status::Identical;
        for (const Note *note : m_ours->evaluation->getNotes(m_row))
            worst = note->text.toQString().contains(u"accuracy check") ? worst : std::max(worst, note->level);
        return QString::fromLatin1(worst == Status::Origin ? "red" : worst == Status::Inherited ? "yellow" : "");
    }

    const Node &node() const { return m_ours->alignment->getPrimaryNode(m_ours->alignment->rows[m_row].pair); }
    QByteArray place() const { return (m_directory.dirName() + u' ' + theirs("NPU Name")).toUtf8(); }

private:
    QDir m_directory;
    QJsonObject m_run;
    ComparisonPtr m_ours;
    std::vector<Column> m_columns;
    CsvReader m_table;
    std::map<QString, std::pair<AlignedValueId, int>> m_rows;
    AlignedValueId m_row;
};

/// Whether one of msprobe's known defects explains why its Result is not ours. docs/from-msprobe.md lists them.
bool isKnownDefect(const RecordedRun &run)
{
    const QString theirs = run.theirs("Result");
    const QString ours = run.ours("Result");
    const QString reasons = run.ours("Err_message");
    if (ours == u"skipped")
        return theirs == u"pass"; // It passes what it could not compare.
    if (ours == u"pass" && theirs == u"warning") // It has no noise floor.
        return run.theirs("NormRelativeErr").chopped(1).toDouble() < 0.01;
    if (ours == u"pass") // It takes MindSpore's spelling of a dtype for another dtype.
        return run.comparison().target().framework != run.comparison().bench().framework || reasons.contains(u"size-1");
    if (theirs == u"error")
        return false;
    if (reasons.contains(u"below 0.6")) // Its code says 0.1, its manual and its message 0.6.
        return run.theirs("One Thousandth Err Ratio").toDouble() >= 0.1;
    return reasons.contains(u"regardless of") || reasons.contains(u"maximum, minimum or mean")
        || reasons.contains(u"NaN or infinity")
        || (reasons.contains(u"non-tensor") && run.ours("NPU Name").contains(u".output."));
}

bool isKnownDifferenceInColour(const RecordedRun &run, const QString &release)
{
    if (release < u"1.2") // These releases divide by at least 0.01.
        return std::abs(run.theirs("Bench max").toDouble()) < 0.01;
    // 8.3.3 sorts a module's output before its parameters, and then takes the wrong rows for its inputs.
    return release == u"8.3.3" && run.node().kind == NodeKind::Module && run.ourColour() == u"red";
}

} // namespace

class CorpusRulesTest : public QObject
{
    Q_OBJECT

    static std::vector<std::pair<QDir, QJsonObject>> getRuns(const char *kind)
    {
        std::vector<std::pair<QDir, QJsonObject>> runs;
        for (const QFileInfo &entry :
             QDir(toQString(parityCorpus())).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            if (entry.fileName().startsWith(u"large"))
                continue;
            const auto facts = QJsonDocument::fromJson(
                QByteArray::fromStdString(readFile(entry.filePath().toStdString() + "/case.json")));
            for (const auto &run : facts[QLatin1String(kind)].toArray())
                runs.emplace_back(entry.filePath(), run.toObject());
        }
        return runs;
    }

private Q_SLOTS:
    void initTestCase()
    {
        if (parityCorpus().empty())
            QSKIP("DRIFTSCOPE_PARITY does not name the unpacked corpus.");
    }

    void resultsAgreeWithMsprobe()
    {
        std::map<QString, int> agreeing;
        for (const auto &[directory, facts] : getRuns("runs")) {
            if (!facts[u"args"].toArray().empty() || facts[u"expected"].isNull())
                continue;
            for (RecordedRun run(directory, facts, RuleSetKind::Msprobe); run.next();) {
                if (run.theirs("Result") == run.ours("Result"))
                    ++agreeing[run.ours("Result")];
                else
                    QVERIFY2(isKnownDefect(run), run.place().constData());
            }
        }
        for (const char *result : {"pass", "warning", "error"})
            QVERIFY(agreeing[QLatin1String(result)] > 100);
    }

    void highlightsAndAccuracyAgreeWithTheOldReleases()
    {
        int coloured = 0;
        for (const auto &[directory, facts] : getRuns("release_runs")) {
            const QString release = facts[u"msprobe"].toString();
            RecordedRun run(directory, facts, RuleSetKind::MsprobeClassic);
            std::map<QString, QString> colours;
            for (CsvReader table(FileBytes(run.path("highlight")), "colour"); table.next();)
                colours[toQString(table.text(1))] = toQString(table.text(2));
            while (run.next()) {
                const QString colour = colours[run.theirs("NPU Name")];
                coloured += colour.isEmpty() ? 0 : 1;
                QVERIFY2(colour == run.ourColour() || (colour.isEmpty() && isKnownDifferenceInColour(run, release)),
                         run.place().constData());

                const QString ours = run.ours("Accuracy Reached or Not");
                if (const QString theirs = run.theirs("Accuracy Reached or Not"); !theirs.isEmpty())
                    QVERIFY2(theirs == ours || run.ours("NPU Tensor Shape") == u"[]", run.place().constData());
                else if (release != u"8.3.3") // It takes the absolute value after the maximum.
                    QVERIFY2((run.theirs("Result") == u"Warning") == (ours == u"No"), run.place().constData());
            }
            // Later releases do not list their rows in execution order, so their first failing row is another.
            if (release < u"1.2") {
                const QString suspect
                    = getCell(run.comparison(), run.comparison().evaluation->findings.at(0).row, "NPU Name");
                QVERIFY(
                    toQString(readFile(run.path("advisor"))).contains(toQString("Suspect Nodes: ") + suspect + u'\n'));
            }
        }
        QVERIFY(coloured > 100);
    }
};

DRIFTSCOPE_TEST(CorpusRulesTest)
#include "CorpusRulesTest.moc"
