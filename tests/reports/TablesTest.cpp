// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/ReportTable.h"
#include "exporters/Reports.h"
#include "importers/csv/CsvReader.h"
#include "tests/reports/ReportFixture.h"

#include <cmath>
#include <random>

using namespace driftscope;
using namespace driftscope::test;

class TablesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    /// Each sheet as openpyxl reads it.
    static QJsonArray readWorkbook(const std::string &file)
    {
        return askPython(R"py(
import json, sys, openpyxl
def value(cell):
    assert cell.data_type != "f", cell.coordinate
    return cell.value
print(json.dumps([{"name": sheet.title, "frozen": sheet.freeze_panes, "filter": sheet.auto_filter.ref,
                   "rows": [[value(cell) for cell in row] for row in sheet.iter_rows()],
                   "fills": [sorted({cell.fill.fgColor.rgb for cell in row}) for row in sheet.iter_rows()],
                   "links": [cell.hyperlink.location for row in sheet.iter_rows() for cell in row if cell.hyperlink]}
                  for sheet in openpyxl.load_workbook(sys.argv[1])]))
)py",
                         file)
            .array();
    }

    static QString getHeader(const Comparison &comparison)
    {
        QString header;
        for (const Column &column : getColumns(comparison))
            header += toQString(column.header) + u',';
        return header;
    }

private Q_SLOTS:
    void msprobesColumnsComeFirst()
    {
        const QString start = QStringLiteral("NPU Name,Bench Name,NPU Dtype,Bench Dtype,NPU Tensor Shape,Bench Tensor "
                                             "Shape,NPU Requires_grad,Bench Requires_grad,");
        const QString end = QStringLiteral("NPU max,NPU min,NPU mean,NPU l2norm,Bench max,Bench min,Bench mean,Bench "
                                           "l2norm,Requires_grad Consistent,Result,Err_message,NPU_Stack_Info,");
        QVERIFY(getHeader(*awkwardComparison(m_space))
                    .startsWith(start
                                + toQString("Cosine,EucDist,MaxAbsErr,MaxRelativeErr,One Thousandth Err Ratio,"
                                            "Five Thousandths Err Ratio,")
                                + end + toQString("Data_name,Status,")));
        QVERIFY(getHeader(*awkwardComparison(m_space, "statistics"))
                    .startsWith(start
                                + toQString("Max diff,Min diff,Mean diff,L2norm diff,MaxRelativeErr,MinRelativeErr,"
                                            "MeanRelativeErr,NormRelativeErr,")
                                + end + toQString("Status,")));
    }

    void filesAreNamedAsMsprobeNamesThem()
    {
        DumpWriter run;
        run.api("Torch.abs").in({1});
        run.write(m_space.path("named/step3/rank12"));
        QCOMPARE(makeReportFileName(*compareDirectories(m_space.path("named"), ""), "2027", "csv"),
                 "compare_result_step3_rank12_2027.csv");
    }

    void csvReadsBackCellForCell()
    {
        if (!pythonHas("csv"))
            QSKIP("Python is not installed.");
        const auto result = awkwardComparison(m_space);
        writeCsv(*result, m_space.path("a.csv"));
        const QJsonArray lines
            = askPython("import csv, json, sys\n"
                        "print(json.dumps(list(csv.DictReader(open(sys.argv[1], newline='', encoding='utf-8')))))",
                        m_space.path("a.csv"))
                  .array();
        QCOMPARE(std::size_t(lines.size()), result->alignment->rows.size());
        for (const AlignedValueId row : result->alignment->rows.ids()) {
            for (const Column &column : getColumns(*result)) {
                const QString cell = getCell(*result, row, column.header);
                const QString read = lines[row.index()][toQString(column.header)].toString();
                bool isNumber = false;
                const bool isSafe = cell.isEmpty() || !QStringLiteral("=+-@").contains(cell[0])
                    || (std::isfinite(cell.toDouble(&isNumber)) && isNumber);
                QCOMPARE(read, isSafe ? cell : (cell == u"-inf" ? u' ' : u'\'') + cell);
            }
        }
    }

    void noNumberIsRounded()
    {
        std::mt19937_64 random(1);
        std::vector<double> numbers = {0, 1e-9, 5e-324, 1.7976931348623157e308, 0.1, 1e16, -1e-4};
        while (numbers.size() < 1500) {
            if (const auto number = std::bit_cast<double>(random()); std::isfinite(number))
                numbers.push_back(number);
        }
        DumpWriter run;
        for (const double number : numbers)
            run.api("Torch.abs").in({summarized({2}, {number, NAN, {}, 0}, DType::Float64)});
        writeCsv(*m_space.compare(run, run), m_space.path("numbers.csv"));
        CsvReader table(FileBytes(m_space.path("numbers.csv")), "NPU Name");
        for (const double number : numbers) {
            QVERIFY(table.next());
            QVERIFY(table.number(table.requireColumn({"NPU max"})) == number);
        }
        // NaN, absent and zero stay apart.
        QCOMPARE(table.text(table.requireColumn({"NPU min"})), "Nan");
        QCOMPARE(table.text(table.requireColumn({"NPU mean"})), "None");
        QCOMPARE(table.text(table.requireColumn({"NPU l2norm"})), "0.0");
        QVERIFY(!table.next());
    }

    void chosenRowsAreWrittenInTheirOrder()
    {
        const auto result = awkwardComparison(m_space);
        const std::array rows = {rowNamed(*result, "Torch.neg.0.forward.output.0"), AlignedValueId(0)};
        writeCsv(*result, rows, m_space.path("some.csv"));
        CsvReader table(FileBytes(m_space.path("some.csv")), "NPU Name");
        for (const AlignedValueId row : rows) {
            QVERIFY(table.next());
            QCOMPARE(toQString(table.text(0)), getCell(*result, row, "NPU Name"));
        }
        QVERIFY(!table.next());
    }

    void theWorkbookHasItsValuesColoursAndLinks_data()
    {
        QTest::addColumn<QString>("task");
        QTest::addColumn<int>("rowsPerSheet");
        QTest::newRow("tensor") << QStringLiteral("tensor") << int(maxSheetRows);
        QTest::newRow("longer than a sheet") << QStringLiteral("statistics") << 7;
    }

    void theWorkbookHasItsValuesColoursAndLinks()
    {
        QFETCH(QString, task);
        QFETCH(int, rowsPerSheet);
        if (!pythonHas("openpyxl"))
            QSKIP("python3-openpyxl is not installed.");
        const auto result = awkwardComparison(m_space, task.toStdString());
        const std::vector<AlignedValueId> rows = getAllRows(*result);
        writeXlsx(*result, rows, m_space.path("a.xlsx"), {}, rowsPerSheet);
        const QJsonArray sheets = readWorkbook(m_space.path("a.xlsx"));
        QCOMPARE(sheets.size(), (std::ssize(rows) + rowsPerSheet - 1) / rowsPerSheet + 1);

        const std::map<QString, QString> fills = {{QStringLiteral("pass"), QStringLiteral("00000000")},
                                                  {QStringLiteral("warning"), QStringLiteral("FFFFEB9C")},
                                                  {QStringLiteral("error"), QStringLiteral("FFFFB3A7")},
                                                  {QStringLiteral("skipped"), QStringLiteral("FFE3E3E3")},
                                                  {QStringLiteral("unmatched"), QStringLiteral("FFE3E3E3")}};
        std::set<QString> results;
        for (const AlignedValueId row : rows) {
            const QJsonValue sheet = sheets[row.index() / rowsPerSheet];
            const qsizetype line = row.index() % rowsPerSheet + 1;
            QCOMPARE(sheet[u"frozen"].toString(), u"B2");
            QVERIFY(sheet[u"filter"].toString().endsWith(QString::number(sheet[u"rows"].toArray().size())));
            QCOMPARE(sheet[u"fills"][line].toArray(),
                     QJsonArray{fills.at(*results.insert(getCell(*result, row, "Result")).first)});
            qsizetype index = 0;
            for (const Column &column : getColumns(*result)) {
                Cell cell;
                column.read(*result, row, cell);
                QCOMPARE(sheet[u"rows"][0][index].toString(), toQString(column.header));
                const QJsonValue read = sheet[u"rows"][line][index++];
                if (cell.kind != Cell::Kind::Text && std::isfinite(cell.number))
                    QVERIFY(read.isDouble() && read.toDouble() == cell.number);
                else if (cell.text.find_first_of("\x1b&") == std::string_view::npos || cell.kind != Cell::Kind::Text)
                    QCOMPARE(read.toString(), toQString(cell.toString()));
            }
        }
        QCOMPARE(results.size(), fills.size());

        QCOMPARE(sheets.last()[u"name"].toString(), u"Findings");
        QStringList linkedRows;
        for (const auto &address : sheets.last()[u"links"].toArray()) {
            const QStringList link = address.toString().remove(u'\'').split(QStringLiteral("!A"));
            const auto linked = std::find_if(sheets.begin(), sheets.end(),
                                             [&](const QJsonValue &sheet) { return sheet[u"name"] == link.front(); });
            QVERIFY(linked != sheets.end());
            linkedRows += linked->toObject().value(u"rows")[link.back().toInt() - 1][0].toString();
        }
        // The overview's output comes before the finding.
        QCOMPARE(linkedRows.value(0), u"Module.<img src=x>.=Block.forward.0.output.0");
        QVERIFY(linkedRows.contains(u"Torch.tanh.0.forward.output.0"));
    }

    void anEmptyTableAndAnOverlongCellGiveAValidWorkbook()
    {
        if (!pythonHas("openpyxl"))
            QSKIP("python3-openpyxl is not installed.");
        DumpWriter run;
        run.api("Torch.abs").in({std::string(40'000, 'x').c_str()});
        const auto result = m_space.compare(run, run);
        writeXlsx(*result, m_space.path("long.xlsx"));
        qsizetype longest = 0;
        for (const auto &cell : readWorkbook(m_space.path("long.xlsx")).at(0)[u"rows"][1].toArray())
            longest = std::max(longest, cell.toString().size());
        QVERIFY(longest > 100 && longest <= 32767);

        writeXlsx(*result, std::span<const AlignedValueId>(), m_space.path("empty.xlsx"));
        QCOMPARE(readWorkbook(m_space.path("empty.xlsx")).at(0)[u"rows"].toArray().size(), 1);
    }
};

DRIFTSCOPE_TEST(TablesTest)
#include "TablesTest.moc"
