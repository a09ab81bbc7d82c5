// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/csv/CsvReader.h"
#include "tests/importers/ImportFixture.h"
#include "tests/support/ErrorMessage.h"

using namespace driftscope;
using namespace driftscope::test;

class CsvReaderTest : public QObject
{
    Q_OBJECT

    static std::string getRows(std::string text)
    {
        CsvReader csv(FileBytes("t.csv", std::move(text)), "Op Name");
        const std::size_t name = csv.requireColumn({"Op Name"});
        const std::size_t value = csv.requireColumn({"Max", "Max Value"});
        std::string rows;
        while (csv.next()) {
            const std::optional<double> number = csv.number(value);
            rows.append(csv.text(name))
                .append("=")
                .append(number ? QByteArray::number(*number).toStdString() : "-")
                .append("|");
        }
        return rows;
    }

private Q_SLOTS:
    void spreadsheetFormsReadTheSame()
    {
        for (const char *text : {
                 "Op Name,Max Value\n\"a,b\",1.5\n层,-inf\nc,\n",
                 "\xEF\xBB\xBFOP NAME,max_value,,\r\n\r\n\"a,b\", 1.5 ,,\r\n,,,\r\n层,-Inf,,\r\nc,null,,",
                 "Run 7\n\nMax Value;Op Name\n1,5;a,b\nMax Value;Op Name\n-INF;层\nN/A;c\n",
                 "Op Name\tMax Value\ra,b\t+1.5E+00\r层\t-Infinity\rc\t\r",
             })
            QCOMPARE(getRows(text), "a,b=1.5|层=-inf|c=-|");
    }

    void rowsSurviveChunkBorders()
    {
        std::string text = "Op Name,Max\n";
        std::string expected;
        for (int row = 0; row < 30000; ++row) {
            text += "\"x\"\"\n" + std::to_string(row) + "\"," + std::to_string(row) + "\r\n";
            expected += "x\"\n" + std::to_string(row) + '=' + std::to_string(row) + '|';
        }
        QVERIFY(getRows(text) == expected);
    }

    void whatCannotBeReadNamesItsCause()
    {
        const auto refusal = [](std::string text) { return captureErrorMessage([&] { getRows(std::move(text)); }); };
        QVERIFY(refusal("Op Name,Max\r\n\r\na,\"1,234\"\r\n").startsWith(u"t.csv: Row 3: \"1,234\" is not a number"));
        QVERIFY(refusal("Op Name,Min\n").contains(u"\"Max\""));
        QVERIFY(refusal("").contains(u"\"Op Name\""));
        QVERIFY(refusal("Op Name,Max\n\xB2\xE3,1\n").contains(u"UTF-8"));
        QVERIFY(refusal(std::string("\xFF\xFEO\0p\0", 6)).contains(u"UTF-8"));
        QVERIFY(refusal("Op Name,Max\n\"" + std::string(17 << 20, 'a')).contains(u"16 MiB"));
    }
};

DRIFTSCOPE_TEST(CsvReaderTest)
#include "CsvReaderTest.moc"
